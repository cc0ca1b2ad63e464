// Paths as the shells of Windows take them.
import { posix } from 'node:path';
import { tooLarge } from '../../analysis-state';
import { type FileAccess, type FileUse, nativePath } from '../../part';
import type { NameFilter } from '../../search/search';
import { risk, use, WHY } from '../../table/effects';
import type { ProgramContext } from '../../table/program';
import { windowsWildcard } from '../../windows/wildcards';
import { isComputed, UNKNOWN } from '../../word';

const FILE_SYSTEM = /^(?:[\w.]+\\)?filesystem::/i;
const VARIABLES = /^(?:env|variable):|environment::|variable::/i;
/** A drive such as `HKLM:` or `Function:`, or another provider. */
const OTHER_DRIVE = /^[^:/\\.]{2,}:|^[^:]*::(?!\$)/;
/** Also a device's path, such as `\\?\GLOBALROOT\…`, which can lead to a share unless it stays on a drive. */
const SHARE = /^(?:[\\/]{2}|[\\/]\?\?[\\/])(?!(?:[.?][\\/])?[a-z]:(?!.*\.\.))/i;

export const slashed = (path: string): string => path.replaceAll('\\', '/');

export function expandHome(word: string, { dialect, position }: ProgramContext): string {
  return dialect === 'powershell' ? word.replace(/^~(?=$|[/\\])/, () => position.analysis.machine.home) : word;
}

/** The files that a path with wildcards matches now, or else the path itself. */
export function matchesOf(path: string, { part, position, dialect, cwd }: ProgramContext): readonly string[] {
  if (!(dialect === 'cmd' ? /[*?<>]/ : /[*?[]/).test(path) || isComputed(path) || SHARE.test(path)) return [path];
  const { machine } = position.analysis;
  const pattern = slashed(nativePath(path, dialect, machine));
  part.globs.push(pattern);
  // These shells ignore case on every system.
  const anyCase = (name: string): string =>
    /^[^[]*[*?][^[]*$/.test(name) ? name.replace(/[a-z]/gi, (c) => `[${c.toLowerCase()}${c.toUpperCase()}]`) : name;
  const glob = (text: string): readonly string[] | undefined =>
    machine.glob(machine.windows ? text : text.split('/').map(anyCase).join('/'), cwd, true);
  const last = pattern.slice(pattern.lastIndexOf('/') + 1);
  const test = dialect === 'cmd' && /[*?<>]/.test(last) ? windowsWildcard(last) : undefined;
  const found = test
    ? glob(`${pattern.slice(0, -last.length)}*`)?.filter((file) => test(posix.basename(file)))
    : glob(pattern);
  if (!found) tooLarge(part);
  return found?.length ? [...found, ...(path.includes('[') ? [path] : [])] : [path];
}

export function checkShare(path: string, context: ProgramContext): void {
  if (SHARE.test(path)) risk(context, '\\\\HOST', WHY.CONNECTS);
}

/** The files that a path stands for. It may be on another machine, or on a drive of variables, settings or keys. */
export function filesOf(written: string, context: ProgramContext): readonly string[] {
  const path = expandHome(written.replace(FILE_SYSTEM, ''), context);
  if (VARIABLES.test(path)) {
    risk(context, 'env:', WHY.SHOWS_ENVIRONMENT);
    return [];
  }
  checkShare(path, context);
  const drive = context.dialect === 'powershell' && !isComputed(path) ? OTHER_DRIVE.exec(path)?.[0] : undefined;
  if (drive !== undefined) risk(context, drive.toLowerCase(), 'is not a drive that Countersign can look into');
  if (context.dialect !== 'powershell') return [path];
  // A backtick escapes a wildcard, and is dropped.
  return [...new Set([path, path.replace(/`(.)/g, '$1')])].flatMap((each) => matchesOf(each, context));
}

export function usePath(context: ProgramContext, path: string, how: FileAccess, more?: Partial<FileUse>): void {
  const isTree = more?.recursive === true && OTHER_DRIVE.test(path.replace(FILE_SYSTEM, '')) && !VARIABLES.test(path);
  if (isTree) use(context, UNKNOWN, how, more);
  // To these shells, `-` is a file's name.
  for (const file of filesOf(path, context)) use(context, file === '-' && how !== 'name' ? './-' : file, how, more);
}

/** The part's globs count too, since expanding them found only the matches in the working folder. */
export function nameFilter(patterns: readonly string[], { part }: ProgramContext): NameFilter | undefined {
  if (patterns.length === 0 || patterns.some(isComputed)) return undefined;
  const tests = [...patterns, ...part.globs]
    .map((pattern) => posix.basename(slashed(pattern)))
    // In `-Include`, a backtick is an escape.
    .flatMap((name) => [...new Set([name, name.replace(/`(.)/g, '$1')])].map(windowsWildcard));
  return ({ name, isFolder }) => (isFolder || tests.some((test) => test(name)) ? undefined : false);
}
