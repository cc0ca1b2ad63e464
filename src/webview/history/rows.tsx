import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { groupBy } from '../../common/collections';
import { RESULTS, type CallResult } from '../../common/results';
import type { HistoryRow } from '../../views/history';
import { Icon, KIND_ICONS } from '../common/icon';
import { Text } from '../common/text';
import { markHidden } from '../../common/hidden-characters';
import { Details } from './details';
import { KIND_LABELS } from './filters';
import { send } from './host';

const longDate = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' });
const clock = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', second: '2-digit' });

/** More than a row can show at any width. */
const SUBJECT_LENGTH = 240;

const RESULT_ICONS = {
  allowed: 'check',
  automatic: 'check',
  passed: 'check',
  left: 'arrow-right',
  denied: 'close',
  blocked: 'circle-slash',
  stopped: 'debug-stop',
  withdrawn: 'dash',
} as const satisfies Record<CallResult, string>;

/** A path in the workspace is shown from there. */
function shortSubject({ subject, folder, action }: HistoryRow): string {
  if (!('paths' in action) || folder === undefined || action.paths.length === 0) return subject;
  const isInside = (path: string): boolean => path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length));
  return action.paths.map((path) => (isInside(path) ? path.slice(folder.length + 1) : path)).join(', ');
}

interface RowProps {
  row: HistoryRow;
  canUndo: boolean;
  isTabStop: boolean;
  onFocus: () => void;
}

function Row({ row, canUndo, isTabStop, onFocus }: RowProps): VNode {
  const [open, setOpen] = useState(false);
  const { word, tone } = RESULTS[row.result];
  const subject = shortSubject(row).slice(0, SUBJECT_LENGTH);
  const tabIndex = isTabStop ? 0 : -1;
  return (
    <li class={open ? 'entry open' : 'entry'} onFocusIn={onFocus}>
      <div class="line">
        <button
          class="plain summary"
          aria-expanded={open}
          tabIndex={tabIndex}
          onClick={() => setOpen(!open)}
          onKeyDown={({ key }) => /^Arrow(Left|Right)$/.test(key) && setOpen(key === 'ArrowRight')}
        >
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          <span class="time muted">{clock.format(row.time)}</span>
          <span class="result row">
            <Icon name={RESULT_ICONS[row.result]} tone={tone} />
            {word}
          </span>
          <Icon name={KIND_ICONS[row.action.kind]} label={KIND_LABELS[row.action.kind]} />
          <Text class="subject code clip grow" value={subject.replaceAll('\n', ' ⏎ ')} />
          {row.sandboxed && (
            <span class="tag" title="It ran in the sandbox">
              confined
            </span>
          )}
          <Text class="agent muted clip" value={row.agent} />
        </button>
        {canUndo && (
          <button
            class="tool"
            title="Undo"
            aria-label={`Undo ${markHidden(subject)}`}
            tabIndex={tabIndex}
            onClick={() => send({ type: 'undo', id: row.id })}
          >
            <Icon name="discard" />
          </button>
        )}
      </div>
      {open && <Details row={row} />}
    </li>
  );
}

/** The list is one tab stop, and the arrow keys move in it, as in the editor's own lists. */
function moveFocus(event: KeyboardEvent): void {
  const all = [...document.querySelectorAll<HTMLElement>('.summary')];
  const at = all.indexOf(event.target as HTMLElement);
  const moves: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: 10,
    PageUp: -10,
    Home: -at,
    End: all.length,
  };
  const move = moves[event.key];
  if (at < 0 || move === undefined) return;
  event.preventDefault();
  all[Math.max(0, Math.min(all.length - 1, at + move))]?.focus();
}

export function Rows({ rows, undoable }: { rows: readonly HistoryRow[]; undoable: readonly string[] }): VNode {
  const [focused, setFocused] = useState<string>();
  const tabStop = rows.find(({ id }) => id === focused) ?? rows[0];
  const days = groupBy(rows, (row) => longDate.format(row.time));
  return (
    <section aria-label="Entries" onKeyDown={moveFocus}>
      {[...days].map(([day, entries]) => (
        <div key={day}>
          <h2 class="heading">{day}</h2>
          <ul>
            {entries.map((row) => (
              <Row
                key={row.id}
                row={row}
                canUndo={undoable.includes(row.id)}
                isTabStop={row === tabStop}
                onFocus={() => setFocused(row.id)}
              />
            ))}
          </ul>
        </div>
      ))}
    </section>
  );
}
