import { count } from '../../common/text';
import { messageOf } from '../../common/errors';
import { groupBy } from '../../common/collections';
import { containsPath, realPath } from '../../common/paths';
import { forEachYielding } from '../../common/yielding';
import { shortPath, nameOf, rawPathOf, statOf } from '../store/name';
import type { Action } from '../../policy/action';
import type { Effects, Write } from '../../policy/commands/effects';
import type { RiskView } from '../../views/card';
import { canLoseWork, gitCallOf, lossOf } from './git-command';
import { storeOf, type SnapshotHost } from '../host';
import { wouldIgnore } from '../record/ignore';
import { maxReplacementBytes, omissionNotes, omissionRulesOf, type Uncovered } from '../record/omissions';
import { folderFinder, affectedPathsOf, targetOf, type AffectedPaths } from '../record/affected-paths';
import { repositoryOf } from '../store/repository';
import { MAX_WALKED, walk, workAt, workLost, type Search, type Work } from './uncommitted';

const MAX_LISTED = 50;
const UNKNOWN = 'Which files this would destroy, if any, is not fully known until it runs.';

/** Snapshots hold a folder that only the global ignore list ignores, but maybe not all of it, so its files are listed. */
async function withStoredFoldersOpened(host: SnapshotHost, work: readonly Work[], search: Search): Promise<Work[]> {
  const folders = new Set(work.filter(({ path, state }) => state === 'ignored' && statOf(path)?.isDirectory()));
  const omitted = await omissions(host, [...folders]);
  const all: Work[][] = [];
  for (const each of work) {
    all.push(folders.has(each) && !omitted.has(each.path) ? await walk(each.path, 'ignored', search) : [each]);
  }
  return all.flat();
}

/** The files that may be overwritten with one that is too large to store. Undo would then leave them alone. */
function outgrown(host: SnapshotHost, { parts }: AffectedPaths): string[] {
  const isHuge = (path: string): boolean => (statOf(path)?.size ?? 0) > maxReplacementBytes(host);
  return parts.flatMap(({ reads, writes }) => {
    const targets = (how: Write['how']): string[] => writes.filter((each) => each.how === how).flatMap(targetOf);
    return [...reads.map(realPath), ...targets('remove')].some(isHuge) ? targets('overwrite') : [];
  });
}

/** `known` is false when the command may destroy more. */
async function workOf(
  host: SnapshotHost,
  { parts, complete }: AffectedPaths,
  signal: AbortSignal,
): Promise<{ work: Work[]; moved: Work[]; known: boolean }> {
  const search = { home: host.context().home, signal };
  const found: Work[][] = [];
  const writes: Write[] = [];
  const sources: Write[] = [];
  let known = complete;
  for (const part of parts) {
    const call = gitCallOf(part);
    if (call && canLoseWork(call)) {
      const loss = lossOf(call);
      const cwd = call.cwd === null ? undefined : realPath(call.cwd);
      const repository = cwd !== undefined && statOf(cwd) ? repositoryOf(cwd) : undefined;
      if (loss && cwd && repository) found.push(await workLost(repository, cwd, loss, search));
      if (call.computed || (loss && cwd === undefined)) known = false;
    } else {
      // What is moved is not destroyed; what it lands on is.
      const moves = /(^|[/\\])(mv|mi|move|move-item|ren|rni|rename|rename-item)$/i.test(
        call?.subcommand ?? part.words[0] ?? '',
      );
      writes.push(...part.writes.filter(({ how }) => how === 'overwrite' || (how === 'remove' && !moves)));
      sources.push(...part.writes.filter(({ how }) => how === 'remove' && moves));
    }
  }
  const targets = [...new Set(writes.flatMap(targetOf))];
  found.push(await workAt(targets, search));
  const saved = await withStoredFoldersOpened(host, found.flat(), search);
  const places = [...targets, ...saved.map(({ path }) => path)];
  const unsaved = host.buffers
    .unsavedPaths()
    .filter((path) => places.some((place) => containsPath(place, path)))
    .map((path): Work => ({ path, state: 'unsaved' }));
  const work = [...new Map([...saved, ...unsaved].map((each) => [each.path, each])).values()];
  const moved = await workAt([...new Set(sources.flatMap(targetOf))], search);
  return { work, moved, known: known && writes.every(({ path }) => path !== null) };
}

/** Why the snapshot before the action would not hold each path, for those that it would not. */
async function omissions(host: SnapshotHost, work: readonly Work[]): Promise<Map<string, Uncovered>> {
  const folderOf = folderFinder(host);
  const found = new Map<string, Uncovered>();
  for (const [folder, all] of groupBy(work, ({ path }) => folderOf(path))) {
    if (folder === undefined) {
      for (const { path } of all) found.set(path, 'outside');
      continue;
    }
    const rules = omissionRulesOf(host, folder);
    // What the folder's own repository tracks is kept whatever ignores it.
    const isTracked = ({ path, state }: Work): boolean =>
      (state === 'modified' || state === 'staged') && repositoryOf(path)?.top === repositoryOf(folder)?.top;
    const untracked = all.filter((each) => !isTracked(each) && each.path !== folder);
    const names = untracked.map(({ path }) => nameOf(folder, path));
    const ignored = await wouldIgnore(folder, names);
    await forEachYielding(all, ({ path, state }) => {
      const name = nameOf(folder, path);
      const why =
        state === 'repository' || state === 'unsaved' ? state : rules.omissionOf(name, statOf(rawPathOf(folder, name)));
      if (why ?? ignored.has(name)) found.set(path, why ?? 'ignored');
    });
  }
  return found;
}

function undoSummary(total: number, kept: number): string {
  if (kept === total) return `Undo can bring ${total === 1 ? 'it' : 'them'} back.`;
  return kept
    ? `Undo can bring back ${kept} of these ${total}.`
    : `Undo cannot bring ${total === 1 ? 'it' : 'them'} back.`;
}

async function riskOfCommand(
  host: SnapshotHost,
  affected: AffectedPaths,
  shown: (path: string) => string,
  signal: AbortSignal,
): Promise<RiskView> {
  const { work, moved, known } = await workOf(host, affected, signal);
  const noSnapshot = host.preferences().enabled
    ? [...affected.folders.keys()].map((folder) => storeOf(host, folder).lastFailure).find(Boolean)
    : 'The setting countersign.snapshots is off.';
  const omitted = noSnapshot ? new Map<string, Uncovered>() : await omissions(host, [...work, ...moved]);
  for (const path of outgrown(host, affected)) if (statOf(path) && !omitted.has(path)) omitted.set(path, 'outgrown');
  // `affected` has already named what is outside.
  const inside = [...omitted].filter(([, why]) => why !== 'outside');
  const notes = [...omissionNotes(inside, shown), ...affected.notes];
  if (!known) notes.push(UNKNOWN);
  if (work.length >= MAX_WALKED) notes.push(`There may be more: counting stops at ${count(MAX_WALKED, 'file')}.`);
  if (!work.length) return { files: [], more: 0, notes };

  const files = work
    .map(({ path, state }) => ({ path: shown(path), state, undoable: !noSnapshot && !omitted.has(path) }))
    .sort(
      (a, b) =>
        Number(a.state === 'ignored') - Number(b.state === 'ignored') || Number(a.undoable) - Number(b.undoable),
    );
  const first = [undoSummary(files.length, files.filter(({ undoable }) => undoable).length), noSnapshot]
    .join(' ')
    .trim();
  return { files: files.slice(0, MAX_LISTED), more: Math.max(0, files.length - MAX_LISTED), notes: [first, ...notes] };
}

function riskOfEdit(host: SnapshotHost, { folders, notes }: AffectedPaths, shown: (path: string) => string): RiskView {
  const omitted = [...folders].flatMap(([folder, paths]) => {
    const rules = omissionRulesOf(host, folder);
    return paths.flatMap((path) => {
      const why = rules.omissionOf(nameOf(folder, path), statOf(path));
      return why ? [[shown(path), why] as const] : [];
    });
  });
  return { files: [], more: 0, notes: host.preferences().enabled ? [...notes, ...omissionNotes(omitted)] : [] };
}

/** Undefined when there is nothing to say. An error becomes a note. */
export async function riskOf(
  host: SnapshotHost,
  action: Action,
  folder: string | undefined,
  signal: AbortSignal,
  effects?: Effects,
): Promise<RiskView | undefined> {
  const base = folder === undefined ? undefined : realPath(folder);
  const shown = (path: string): string => shortPath(base, path);
  try {
    const affected = affectedPathsOf(host, action, folder, effects);
    if (!affected) return undefined;
    const risk =
      action.kind === 'command'
        ? await riskOfCommand(host, affected, shown, signal)
        : riskOfEdit(host, affected, shown);
    return risk.notes.length ? risk : undefined;
  } catch (error) {
    if (signal.aborted) return undefined;
    return { files: [], more: 0, notes: [`Countersign could not check what work is at risk. ${messageOf(error)}`] };
  }
}
