import { groupBy } from '../../common/collections';
import { count, escapeControls } from '../../common/text';
import { pathOf } from '../../undo/store/name';
import { changedFiles, extentOf, type Undoable } from '../../undo/store/undoables';
import { escapedJson, localTime, print } from '../output';
import { say, styled } from '../text';

const LISTED = 50;
const EXTENT_WIDTH = 17;

export function printAsJson(undoables: readonly Undoable[]): void {
  for (const { places, files, ...rest } of undoables.toReversed()) {
    const paths = places.flatMap(({ folder, changes }) => changedFiles(changes).map((name) => pathOf(folder, name)));
    print(escapedJson({ ...rest, files: files ? paths : null }));
  }
}

function cut(text: string, width: number): string {
  const characters = Array.from(text);
  return characters.length > width ? `${characters.slice(0, width - 1).join('')}…` : text;
}

/** Prints the latest runs, the newest last as in the log. */
export function printList(undoables: readonly Undoable[], short: (id: string) => string): void {
  const runs = groupBy(undoables.slice(0, LISTED), ({ run }) => run);
  for (const newestFirst of [...runs.values()].reverse()) {
    const actions = newestFirst.toReversed();
    const [{ time, agent, kind }] = actions as [Undoable];
    say(`${localTime(time)}  ${kind === 'undo' ? 'You' : `A run of ${agent}`}`, '', 'bold');
    for (const action of actions) {
      const id = escapeControls(short(action.id));
      const rest = `${extentOf(action).padEnd(EXTENT_WIDTH)} ${escapeControls(action.subject)}`;
      print(`  ${styled('cyan', id)}  ${cut(rest, Math.max(process.stdout.columns || 80, 60) - id.length - 4)}`);
    }
  }
  print('');
  if (undoables.length > LISTED) say(`The latest ${LISTED} of ${count(undoables.length, 'action')}; --json lists all.`);
  say('countersign undo ID takes one back, and with --run its whole run.');
}
