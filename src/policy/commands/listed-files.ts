// Limits for a command in which one part lists files and another opens or removes them.
import { type FileUse, isWrite, type Part } from '../../shell/part';
import { isComputed, knownStart, lastName, UNKNOWN } from '../../shell/word';
import { formsOf } from './paths';
import { denialOf } from '../paths/denied';
import { reasonFor } from '../reason';
import type { PathResolver } from '../paths/resolver';
import type { Reason } from '../verdict';

export function listedFileLimits(parts: readonly Part[], resolver: PathResolver): Reason[] {
  const isUnknown = ({ how, path }: FileUse): boolean => how !== 'name' && isComputed(path);
  if (!parts.some(({ files }) => files.some(isUnknown))) return [];
  const unknown = parts.flatMap(({ files }) => files.filter(isUnknown));
  return [...opensListed(unknown, parts, resolver), ...destroysListed(unknown, parts, resolver)];
}

/** As in `find . -name .env | xargs cat`. */
function opensListed(unknown: readonly FileUse[], parts: readonly Part[], resolver: PathResolver): Reason[] {
  if (!unknown.some(({ path }) => path.startsWith(UNKNOWN))) return [];
  const listed = parts.flatMap(({ files }) =>
    files.flatMap((file) => (file.how === 'name' ? formsOf(file, resolver) : [])),
  );
  for (const form of listed) {
    const layer = denialOf(form, resolver)?.layer;
    if (layer === undefined) continue;
    const message = `It lists ${resolver.show(form.path)}, a denied path, and opens files that are not known until it runs.`;
    return [reasonFor('denied-argument', message, { setting: 'pathDeny', layer })];
  }
  return [];
}

/** As in `find ~ -type f | xargs rm` and `rm $(ls ~)`. */
function destroysListed(unknown: readonly FileUse[], parts: readonly Part[], resolver: PathResolver): Reason[] {
  const destroyed = unknown.filter(({ how, redirect }) => how === 'remove' || (how === 'overwrite' && !redirect));
  const feeders = destroyed.length > 0 ? producersIn(parts) : [];
  if (feeders.length === 0) return [];
  const starts = destroyed.map(({ path, cwd }) => ({ path: knownStart(path), cwd }));
  for (const { path, cwd } of [...starts, ...feeders.flatMap(foldersListedBy)]) {
    const forms = resolver.writtenAndReal(knownStart(path), cwd);
    const outside = forms.find((form) => !resolver.isInside(form) && resolver.isFolder(form.path));
    if (!outside) continue;
    const message = `It removes or overwrites the files that it finds in ${resolver.show(outside.path)}, outside the workspace.`;
    return [reasonFor('unresolved-path', message)];
  }
  return [];
}

/** The parts whose output goes on to another: through a pipe or a substitution, or in a file that one reads. */
function producersIn(parts: readonly Part[]): Part[] {
  const read = new Set(
    parts.flatMap(({ files }) => files.flatMap(({ how, path }) => (how === 'read' ? lastName(path) : []))),
  );
  const isList = (file: FileUse): boolean => file.redirect === true && isWrite(file) && read.has(lastName(file.path));
  return parts.filter(({ isPiped, files }) => isPiped || files.some(isList));
}

/** The folders whose files a part may print. */
function foldersListedBy(part: Part): Pick<FileUse, 'path' | 'cwd'>[] {
  const { files, searches, mentions, globs, folders, cwd } = part;
  return [
    ...files,
    ...searches.flatMap((each) => each.roots.map((path) => ({ path, cwd: each.cwd }))),
    ...mentions.flatMap((each) => each.words.map((path) => ({ path, cwd: each.cwd }))),
    ...globs.map((glob) => ({ path: glob.replace(/[*?[]/, UNKNOWN), cwd })),
    ...[cwd, ...folders].map((folder) => ({ path: '.', cwd: folder })),
  ];
}
