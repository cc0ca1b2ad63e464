import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { count } from '../../../common/text';
import type { DiffLine, Hunk } from '../../../edits/edit';
import type { FileView } from '../../../views/card';
import { LongText, Text } from '../../common/text';
import { markHidden } from '../../../common/hidden-characters';

export interface HunkSelection {
  readonly unticked: ReadonlySet<number>;
  readonly onTick: (hunk: number, ticked: boolean) => void;
}

// Lines are drawn as the person scrolls towards them, so a diff of any length appears at once.
const FIRST_LINES = 80;
const MORE_LINES = 400;
const LONG_LINE = 1000;
const SIGNS = { same: ' ', removed: '−', added: '+' } as const;

function lineText({ text, marks = [] }: DiffLine): VNode | VNode[] {
  if (text.length > LONG_LINE) return <LongText value={text} room={LONG_LINE} />;
  const cuts = [0, ...marks.flat(), text.length];
  return cuts.slice(1).map((end, index) => {
    const words = <Text value={text.slice(cuts[index], end)} />;
    return index % 2 === 1 ? <mark>{words}</mark> : words;
  });
}

function Lines({ hunk, shown, digits }: { hunk: Hunk; shown: number; digits: number }): VNode {
  return useMemo(() => {
    let before = hunk.oldStart;
    let after = hunk.newStart;
    const rows = hunk.lines.slice(0, shown).map((line) => {
      const old = line.type === 'added' ? '' : String(before++);
      const next = line.type === 'removed' ? '' : String(after++);
      return (
        <div class={`line ${line.type}`}>
          <span
            class="numbers"
            aria-hidden="true"
            data-old={old.padStart(digits)}
            data-new={next.padStart(digits)}
            data-one={(next || old).padStart(digits)}
          />
          <span class="sign">{SIGNS[line.type]}</span>
          <span class="grow">{lineText(line)}</span>
        </div>
      );
    });
    return <>{rows}</>;
  }, [hunk, shown, digits]);
}

/** The number, in the file as it is now, of the first line after the hunk. */
function endOf(hunk: Hunk | undefined): number {
  return hunk ? hunk.oldStart + hunk.lines.filter(({ type }) => type !== 'added').length : 1;
}

export function Diff({ file: { hunks, path }, ticks }: { file: FileView; ticks?: HunkSelection }): VNode {
  const [shown, setShown] = useState(FIRST_LINES);
  const last = hunks.at(-1);
  const digits = String(last ? Math.max(last.oldStart, last.newStart) + last.lines.length - 1 : 0).length;
  const left = hunks.reduce((sum, { lines }) => sum + lines.length, 0) - shown;
  const showMore = (): void => setShown(shown + MORE_LINES);
  const scrolled = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement): void => {
    if (left > 0 && scrollHeight - scrollTop < 2 * clientHeight) showMore();
  };

  let room = shown;
  const drawn = hunks.map((hunk, index) => {
    if (room <= 0) return null;
    const fits = Math.min(room, hunk.lines.length);
    room -= fits;
    const folded = hunk.oldStart - endOf(hunks[index - 1]);
    const unticked = ticks?.unticked.has(index) ?? false;
    return (
      <div class={unticked ? 'hunk unticked' : 'hunk'}>
        {(ticks ?? folded > 0) && (
          <div class="fold">
            {ticks && (
              <label>
                <input
                  type="checkbox"
                  aria-label={`Hunk ${index + 1} of ${markHidden(path)}`}
                  checked={!unticked}
                  onChange={(event) => ticks.onTick(index, event.currentTarget.checked)}
                />
                Hunk {index + 1}
              </label>
            )}
            <span class="muted">{unticked ? 'left out' : folded > 0 && `⋯ ${count(folded, 'unchanged line')}`}</span>
          </div>
        )}
        <Lines hunk={hunk} shown={fits} digits={digits} />
      </div>
    );
  });

  return (
    <>
      <div
        class="diff code"
        role="group"
        aria-label={`Changes to ${markHidden(path)}`}
        tabIndex={0}
        onScroll={(event) => scrolled(event.currentTarget)}
      >
        {drawn}
      </div>
      {left > 0 && <div class="fold muted">Scroll for {count(left, 'more line')}</div>}
    </>
  );
}
