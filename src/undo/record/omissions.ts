import { accessSync, constants, type Stats } from 'node:fs';
import { containsPath, realPath } from '../../common/paths';
import { CREDENTIALS } from '../../policy/paths/credentials';
import { BUILT_IN_DENIED, isDeniedPath } from '../../policy/paths/denied';
import type { Omission } from '../store/format';
import type { SnapshotHost } from '../host';
import { nameOf, rawPathOf, pathOf, type RelativePath } from '../store/name';
import { digest } from '../store/store';

const MAX_FILE_MEBIBYTES = 20;

/** Why Undo cannot bring something back. */
export type Uncovered = Omission | 'outgrown' | 'outside' | 'unsaved';

/** Each ends the sentence "Undo does not cover what is …". */
const OMISSIONS: Record<Uncovered, string> = {
  denied: 'a denied path',
  ignored: 'ignored by git',
  oversized: `over ${MAX_FILE_MEBIBYTES} MiB`,
  repository: "a repository's history",
  reserved: 'named as git does not allow',
  unreadable: 'not a readable file',
  outgrown: 'replaced by a file too large to keep',
  outside: 'outside the workspace',
  unsaved: 'typed but not saved',
};

/** What a folder's snapshots leave out, besides what is ignored. */
export interface OmissionRules {
  /** Changes when the denied paths do. */
  readonly fingerprint: string;
  /** The stores themselves, if the folder holds them, as a home folder does. */
  readonly stores: RelativePath | undefined;
  isDenied(name: RelativePath): boolean;
  omissionOf(name: RelativePath, stats: Stats | undefined): Omission | undefined;
}

/** The largest file that is stored because an action put it in place of one that Undo must bring back. */
export function maxReplacementBytes(host: SnapshotHost): number {
  return Math.max(MAX_FILE_MEBIBYTES, host.preferences().megabytes / 4) * 2 ** 20;
}

function isReadable(path: string | Buffer, stats: Stats): boolean {
  if (stats.isSymbolicLink()) return true;
  try {
    accessSync(path, stats.isDirectory() ? constants.R_OK | constants.X_OK : constants.R_OK);
    return stats.isFile() || stats.isDirectory();
  } catch {
    return false;
  }
}

export function omissionRulesOf(host: SnapshotHost, folder: string): OmissionRules {
  const policy = host.policyAt(host.folders().find((open) => realPath(open) === folder) ?? folder);
  const context = host.context();
  const stores = realPath(host.stores);
  const isDenied = (name: RelativePath): boolean =>
    name.split('/').includes('.git') || isDeniedPath(pathOf(folder, name), policy, context);
  const lists = [policy, ...(context.policies ?? [])].map(({ pathDeny }) => pathDeny);
  return {
    fingerprint: digest(JSON.stringify([lists, BUILT_IN_DENIED, CREDENTIALS, context.pathOverrides])),
    stores: containsPath(folder, stores) ? nameOf(folder, stores) : undefined,
    isDenied,
    omissionOf(name, stats) {
      // A denied folder can hold an exception, so only files are judged.
      if (!stats?.isDirectory() && isDenied(name)) return 'denied';
      if (/(^|\/)\.git(\/|$)/i.test(name) || (stats?.isSymbolicLink() && /(^|\/)\.gitmodules(\/|$)/i.test(name)))
        return 'reserved';
      if (stats?.isFile() && stats.size > MAX_FILE_MEBIBYTES * 2 ** 20) return 'oversized';
      return stats && !isReadable(rawPathOf(folder, name), stats) ? 'unreadable' : undefined;
    },
  };
}

const MAX_NAMED = 3;

export function shortList(names: readonly string[]): string {
  const shown = names.slice(0, MAX_NAMED).join(', ');
  return names.length > MAX_NAMED ? `${shown} and ${names.length - MAX_NAMED} more` : shown;
}

/** One sentence for each reason why paths are not in the snapshots. */
export function omissionNotes(paths: Iterable<readonly [string, Uncovered]>, show = (path: string) => path): string[] {
  const all = [...paths];
  return Object.entries(OMISSIONS).flatMap(([omission, phrase]) => {
    const names = all.filter(([, why]) => why === omission).map(([path]) => show(path));
    return names.length ? [`Undo does not cover what is ${phrase}: ${shortList(names)}.`] : [];
  });
}
