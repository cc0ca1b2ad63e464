// Fits a page into the terminal, between the status line and the keys.
import { count } from '../../common/text';
import type { PanelState } from '../../views/panel';
import { MODES, SANDBOX_STATES } from '../../views/wording';
import { warningsIn } from './overview';
import type { Page } from './page';
import { bold, clip, dim, styled, widthOf, wrap, type Span, type Style } from './text';

const MIN_WIDTH = 38;
const MIN_BODY_ROWS = 2;
const GAP = '  ';

export type KeyHint = readonly [key: string, label: string];

/** The groups share a row only if all of them fit. Keys that are not `ready` are dim, and lack the mark before them. */
export function keyRows(groups: readonly (readonly KeyHint[])[], width: number, ready: boolean): string[] {
  const draw = ([key, label]: KeyHint): Span[] =>
    ready ? [GAP, styled(key, 'bold', 'cyan'), ` ${label}`] : [GAP, dim(`${key} ${label}`)];
  const rows: Span[][] = [];
  for (const group of widthOf(groups.flat().flatMap(draw)) <= width ? [groups.flat()] : groups) {
    group.map(draw).forEach((hint, index) => {
      const last = rows.at(-1);
      if (last && index > 0 && widthOf([...last, ...hint]) <= width) last.push(...hint);
      else rows.push(hint);
    });
  }
  if (ready) rows[0]?.splice(0, 1, styled('❯ ', 'bold', 'cyan'));
  return rows.map((row) => clip(row, width));
}

function statusRow({ mode, sandbox: { status } }: PanelState, folder: string, width: number): string {
  const tone: Style = status === 'on' ? 'green' : status === 'unavailable' ? 'yellow' : 'dim';
  const sandbox = status === 'unavailable' ? status : SANDBOX_STATES[status].toLowerCase();
  const facts = [
    styled(MODES[mode], mode === 'autoAll' ? 'yellow' : 'dim'),
    dim(' · '),
    styled(`Sandbox ${sandbox}`, tone),
  ];
  const title = [bold('Countersign '), folder];
  return widthOf(facts) + MIN_WIDTH / 2 > width ? clip(title, width) : clip(title, width, facts);
}

function rule(left: string, right: string, width: number): string {
  const label = (text: string): Span => styled(text && ` ${text} `, 'bold', 'yellow');
  return clip([dim('─'), label(left)], width, [label(right), dim('─')], '─');
}

export interface FrameParts {
  readonly state: PanelState;
  readonly folder: string;
  /** Where the page stands among what waits. */
  readonly position: string;
  readonly page: Page;
  /** The first row of the body that the person wants to see. */
  readonly top: number;
  readonly foot: readonly string[];
}

export interface Frame {
  readonly rows: string[];
  /** The part of the body that is in view. Absent if the terminal is too small to show the page. */
  readonly view?: { readonly top: number; readonly height: number; readonly below: number };
}

export function frameOf(parts: FrameParts, width: number, height: number): Frame {
  const { state, folder, position, page, foot } = parts;
  const warnings = warningsIn(state).length;
  const above = [
    statusRow(state, folder, width),
    rule(position, warnings > 0 ? count(warnings, 'warning') : '', width),
    ...page.head,
    ...(page.head.length > 0 ? [''] : []),
  ];
  const room = height - above.length - foot.length - 1;
  if (width < MIN_WIDTH || room < MIN_BODY_ROWS)
    return { rows: wrap(`${position && `${position}. `}Make this terminal larger.`, width).slice(0, height) };
  const top = Math.max(0, Math.min(parts.top, page.body.length - room));
  const below = Math.max(0, page.body.length - top - room);
  const hidden = [top > 0 && `↑ ${count(top, 'line')} above`, below > 0 && `↓ ${count(below, 'more line')}`];
  const body = Array.from({ length: room }, (_, row) => page.body[top + row] ?? '');
  return {
    rows: [...above, ...body, rule(hidden.filter(Boolean).join('  '), '', width), ...foot],
    view: { top, height: room, below },
  };
}
