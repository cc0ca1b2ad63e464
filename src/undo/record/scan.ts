import { readdirSync, type Stats } from 'node:fs';
import { attempt } from '../../common/errors';
import { forEachYielding } from '../../common/yielding';
import { statInside, blockingParent, hasChanged, rawPathOf, parentsOf, statOf, type RelativePath } from '../store/name';
import type { Latest, Omission, Snapshot } from '../store/format';
import { fields, rawDiff } from '../store/git';
import { ignoredAmong } from './ignore';
import type { OmissionRules } from './omissions';
import type { Store } from '../store/store';

const MAX_NEW_FILES = 250_000;

export interface IndexChanges {
  readonly add: Map<RelativePath, Stats>;
  readonly remove: Set<RelativePath>;
}

/** How the folder differs from the store's index. */
export interface Scan extends IndexChanges {
  readonly folders: RelativePath[];
  readonly omitted: Snapshot['omitted'];
}

/** A build that is running can remove a folder at any moment. */
function childrenOf(path: string | Buffer): RelativePath[] {
  try {
    return readdirSync(path, 'latin1');
  } catch (error) {
    if (statOf(path)?.isDirectory()) throw error;
    return [];
  }
}

/**
 * Git checks the files in its index. New folders are walked here, since git would stop at a nested repository. The
 * search for new files takes longest, so `apply` gets the changes to known files while it runs, and the rest after it.
 */
export async function scan(
  store: Store,
  rules: OmissionRules,
  index: string,
  latest: Latest | undefined,
  tracked: Promise<readonly RelativePath[]>,
  apply: (changes: IndexChanges) => Promise<void>,
): Promise<Scan> {
  const forced = tracked.then((names) => new Set(names.flatMap((name) => [name, ...parentsOf(name)])));
  const found: Scan = { add: new Map(), remove: new Set(), folders: [], omitted: [] };
  const seen = new Set<RelativePath>();
  const omittedAs = (reason: Omission): RelativePath[] =>
    latest?.snapshot.omitted.flatMap(([name, why]) => (why === reason ? name : [])) ?? [];
  // Git never lists a `.git`, so each is remembered from the walk that first met it.
  const repositories = new Set(['.git', ...omittedAs('repository')]);

  /** Returns what a folder holds. */
  function visit(name: RelativePath, ignored: boolean): RelativePath[] {
    const path = rawPathOf(store.folder, name);
    const stats = statOf(path);
    if (!stats || seen.has(name) || name === rules.stores) return [];
    seen.add(name);
    const omission = ignored ? 'ignored' : rules.omissionOf(name, stats);
    if (omission) found.omitted.push([name, omission, stats.isDirectory() ? 0 : stats.ctimeMs]);
    else if (!stats.isDirectory()) found.add.set(name, stats);
    else {
      found.folders.push(name);
      const children = childrenOf(path);
      if (children.includes('.git')) repositories.add(`${name}/.git`);
      return children.filter((child) => child.toLowerCase() !== '.git').map((child) => `${name}/${child}`);
    }
    return [];
  }

  async function walk(names: readonly RelativePath[], ignored: ReadonlySet<RelativePath>): Promise<void> {
    const next: RelativePath[][] = [];
    const kept = await forced;
    await forEachYielding(names, (name) => next.push(visit(name, ignored.has(name) && !kept.has(name))));
    const below = next.flat();
    if (seen.size + below.length > MAX_NEW_FILES) {
      throw new Error(`The folder has over ${MAX_NEW_FILES.toLocaleString('en')} files that git does not ignore.`);
    }
    if (below.length) await walk(below, await ignoredAmong(store, below));
  }

  async function unknown(): Promise<[RelativePath[], Set<RelativePath>]> {
    const listing = store.git(['ls-files', '--others', '--directory', '-z'], { index });
    // Most of what git will list was ignored last time, so those names are checked again meanwhile.
    // `check-ignore` fails on a name beyond a link.
    const likely = omittedAs('ignored').filter((name) => attempt(() => statInside(store.folder, name)));
    const [listed, ignored] = await Promise.all([listing, ignoredAmong(store, likely)]);
    const names = fields(listed).map((name) => name.replace(/\/$/, ''));
    const rest = names.filter((name) => !ignored.has(name));
    return [names, new Set([...ignored, ...(await ignoredAmong(store, rest))])];
  }

  async function applyKnown(): Promise<void> {
    // Unlike `status`, `diff-files` reports every file that was touched, which a change of permissions needs.
    const touched = new Set(rawDiff(await store.git(['diff-files', '--raw', '-z'], { index })).map(({ name }) => name));
    await forEachYielding(latest?.fresh ?? [], ([name, ctime]) => {
      // Git sees no change in these, and would not read them again unless they left the index first.
      if (!touched.has(name) && hasChanged(rawPathOf(store.folder, name), ctime)) found.remove.add(name);
    });
    if (latest && latest.rules !== rules.fingerprint) {
      await forEachYielding(fields(await store.git(['ls-files', '-z'], { index })), (name) => {
        if (rules.isDenied(name)) found.remove.add(name);
      });
    }
    const known = [...touched, ...found.remove].filter((name) => !blockingParent(store.folder, name));
    await walk(known, new Set());
    for (const name of touched) if (!found.add.has(name)) found.remove.add(name);
    await apply(found);
  }

  const [[others, ignored]] = await Promise.all([unknown(), applyKnown(), forced]);
  const applied = found.add.size;
  await walk(others, ignored);
  await apply({ add: new Map([...found.add].slice(applied)), remove: new Set() });
  // A folder that lost its last file is not in the tree any more, though it may still be there.
  await forEachYielding(new Set([...found.remove].flatMap(parentsOf)), (name) => {
    if (statInside(store.folder, name)?.isDirectory()) found.folders.push(name);
  });
  for (const name of repositories)
    if (!hasChanged(rawPathOf(store.folder, name))) found.omitted.push([name, 'repository', 0]);
  return found;
}
