import type { Filter } from '../../history/search';
import { select } from '../../history/selection';
import { Summary } from '../../history/summary';
import { StoredSnapshots } from '../../runtime/stored-snapshots';
import { pathOf } from '../../undo/store/name';
import { changedFiles } from '../../undo/store/undoables';
import { print, warn } from '../output';
import { currentProject, withRuntime } from '../runtime';
import { latestSession } from './sessions';

export async function printSummary(log: string, filter: Filter): Promise<number> {
  const project = currentProject();
  const session = filter.session ?? (project && (await latestSession(log, filter, project)));
  if (session === undefined) throw new Error('No session in the log matches here. Name one with --session ID.');
  const selection = await select(log, { ...filter, session });
  if (selection.matching === 0) throw new Error(`No entry of a session "${session}" matches.`);

  const snapshots = await withRuntime(project, (runtime) => StoredSnapshots.open(runtime));
  const undoables = new Map(snapshots.undoables.map((each) => [each.id, each]));
  const summary = new Summary();
  for await (const entry of selection.entries()) {
    const { places, files, undone = false } = undoables.get(entry.id) ?? {};
    const paths = places?.flatMap(({ folder, changes }) => changedFiles(changes).map((name) => pathOf(folder, name)));
    summary.add(entry, files && paths && { paths, undone });
  }
  print(summary.markdown());
  for (const notice of [selection.skipped, ...snapshots.problems]) if (notice) warn(notice);
  return 0;
}
