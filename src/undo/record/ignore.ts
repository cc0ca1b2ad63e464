import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { minimatch } from 'minimatch';
import { asInput, fields } from '../store/git';
import { statOf, type RelativePath } from '../store/name';
import { readOnlyGit, readIfThere, repositoryOf } from '../store/repository';
import { Store } from '../store/store';

function matches(name: string, glob: string): boolean {
  return minimatch(name, glob, { dot: true, nobrace: true, noext: true, nonegate: true, nocomment: true });
}

/** Rewrites patterns to apply inside a subfolder. None if they ignore all of it, since it still needs snapshots. */
function descend(patterns: readonly string[], child: string): string[] {
  const below: string[] = [];
  let ignored = false;
  for (const pattern of patterns) {
    const [, not = '', body = '', slash = ''] = /^(!?)(.*?)(\/?)$/s.exec(pattern) ?? [];
    const parts = (body.includes('/') ? body.replace(/^\//, '') : `**/${body}`).split('/');
    const anywhere = parts[0] === '**' && parts.length > 1;
    if (anywhere) below.push(pattern);
    const [first = '', ...rest] = parts.slice(anywhere ? 1 : 0);
    if (!matches(child, first)) continue;
    if (rest.length) below.push(`${not}/${rest.join('/')}${slash}`);
    else ignored = !not;
  }
  return ignored ? [] : below;
}

function patternsIn(path: string): string[] {
  return readIfThere(path)
    .split(/\r?\n/)
    .filter((line) => line && !line.startsWith('#'));
}

/** What the folder's repository ignores from above it: `info/exclude`, and each .gitignore on the way down. */
function inheritedPatterns(folder: string): string[] {
  const repository = repositoryOf(folder);
  if (!repository) return [];
  const common = resolve(repository.gitFolder, readIfThere(join(repository.gitFolder, 'commondir')).trim());
  let patterns = patternsIn(join(common, 'info', 'exclude'));
  let above = repository.top;
  for (const child of relative(above, folder).split(sep).filter(Boolean)) {
    patterns = descend([...patterns, ...patternsIn(join(above, '.gitignore'))], child);
    above = join(above, child);
  }
  return patterns;
}

/** Those of the names that a pattern ignores. The store must exist. */
export async function ignoredAmong(store: Store, names: readonly RelativePath[]): Promise<Set<RelativePath>> {
  if (!names.length) return new Set();
  const exclude = join(store.path, 'info', 'exclude');
  const inherited = inheritedPatterns(store.folder).join('\n');
  if (inherited !== readIfThere(exclude)) await writeFile(exclude, inherited);
  // Without "./", a name that starts with a colon would be read as pathspec magic.
  const input = asInput(names.map((name) => `./${name}`));
  const output = await store.git(['check-ignore', '--no-index', '-z', '--stdin'], { input, mayFindNothing: true });
  return new Set(fields(output).map((name) => name.slice(2)));
}

/** The same answer from a throwaway store, which neither waits for the real one nor changes it. */
export async function wouldIgnore(folder: string, names: readonly RelativePath[]): Promise<Set<RelativePath>> {
  const scratch = await mkdtemp(join(tmpdir(), 'countersign-'));
  try {
    const store = new Store(join(scratch, 'store'), folder);
    return await store.locked(() => ignoredAmong(store, names));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Changes whenever `trackedThoughIgnored` could. */
export function trackingStamp(folder: string): string {
  const repository = repositoryOf(folder);
  if (!repository) return '';
  const files = [join(repository.gitFolder, 'index'), join(repository.top, '.gitignore')];
  return files.map((file) => `${dirname(file)} ${statOf(file)?.ctimeMs ?? 0}`).join(' ');
}

export async function trackedThoughIgnored(folder: string): Promise<RelativePath[]> {
  const repository = repositoryOf(folder);
  if (!repository || !statOf(folder)) return [];
  const read = await readOnlyGit(repository, folder);
  return read(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']);
}
