// Finds a path in the table of credentials. Entries are looked up by their last name, which rules out most paths at once.
import { braceExpand } from 'minimatch';
import { getOrSet, groupBy } from '../../common/collections';
import { escapeRegex } from '../../common/text';
import { CREDENTIALS } from './credentials';
import { fold } from './globs';
import { type MovedPath, movedPaths, movedTo } from './overrides';
import { below, childOf, native } from './path';
import type { PathForm, PathResolver } from './resolver';

interface Entry {
  /** As `pathDeny` would write it. */
  readonly glob: string;
  /** From a home folder. */
  readonly path: string;
  /** The same, folded and with a slash before it. */
  readonly ending: string;
  readonly anywhere: boolean;
  /** Set for a file that is denied only while its text matches. */
  readonly secret: RegExp | undefined;
  /** The absolute path, where a variable has moved it. */
  readonly moved?: string;
}

interface Index {
  readonly entries: readonly Entry[];
  readonly byName: ReadonlyMap<string, readonly Entry[]>;
  /** Finds those names in a folded path. */
  readonly names: RegExp;
}

/** Anybody's home folder, also as WSL shows those of Windows. */
const HOME = /^(?:\/root|(?:\/var)?\/home\/[^/]+|(?:[a-z]:|(?:\/mnt)?\/[a-z])?\/users\/[^/]+)$/;

/** What editors, tools and people add to the name of a copy. */
const BACKUP = /(?:~|[.-](?:bak|backup|old|orig|save)(?:[.-]?\d[\d.-]{0,30})?)$/;

let table: Index | undefined;
const movedIndexes = new WeakMap<readonly MovedPath[], Index>();

/** The last name without a leading dot, because a dotfiles repository often links `.npmrc` to `npmrc`. */
function keyOf(foldedPath: string): string {
  return foldedPath.slice(foldedPath.lastIndexOf('/') + 1).replace(/^\./, '');
}

function indexOf(entries: readonly Entry[]): Index {
  const byName = groupBy(entries, ({ moved, ending }) => keyOf(moved === undefined ? ending : fold(moved)));
  const keys = [...byName.keys()].map(escapeRegex);
  return { entries, byName, names: new RegExp(`/\\.?(?:${keys.join('|')})(?=/|$)`, 'g') };
}

function entriesOf(texts: readonly string[] = [], secret?: RegExp): Entry[] {
  return texts
    .flatMap((text) => braceExpand(text))
    .map((text) => {
      const anywhere = !text.startsWith('~/');
      const path = anywhere ? text : text.slice(2);
      return { glob: anywhere ? `**/${text}` : text, path, ending: `/${fold(path)}`, anywhere, secret };
    });
}

function builtIn(): Index {
  return (table ??= indexOf(
    Object.values(CREDENTIALS).flatMap(({ paths, mixed }) => [
      ...entriesOf(paths),
      ...entriesOf(mixed?.paths, mixed?.secret),
    ]),
  ));
}

function movedIndex(resolver: PathResolver): Index | undefined {
  const places = movedPaths(resolver);
  if (places.length === 0) return undefined;
  const movedEntries = (entry: Entry): Entry[] =>
    movedTo(childOf(resolver.home, entry.path), resolver).map((moved) => ({ ...entry, moved }));
  return getOrSet(movedIndexes, places, () => indexOf(builtIn().entries.flatMap(movedEntries)));
}

function placeOf(entry: Entry, resolver: PathResolver): string {
  return entry.moved ?? childOf(resolver.home, entry.path);
}

/** `start` is the folded path of the form, up to the name that the entry was found by. */
function isAt(entry: Entry, start: string, form: PathForm, resolver: PathResolver): boolean {
  if (entry.moved === undefined && start.endsWith(entry.ending)) {
    if (entry.anywhere || (!form.owner && HOME.test(start.slice(0, -entry.ending.length)))) return true;
  }
  const place = placeOf(entry, resolver);
  return fold(place) === start || fold(resolver.realPlace(place)) === start;
}

function holdsSecret({ secret }: Entry, { path }: PathForm, resolver: PathResolver): boolean {
  return !secret || resolver.context.files.contains?.(native(path, resolver.windows), secret) === true;
}

function find({ byName, names }: Index, path: string, form: PathForm, resolver: PathResolver): Entry | undefined {
  if (path.search(names) < 0) return undefined;
  for (const { 0: name, index } of path.matchAll(names)) {
    const start = path.slice(0, index + name.length);
    const entries = byName.get(keyOf(name));
    const found = entries?.find((entry) => isAt(entry, start, form, resolver) && holdsSecret(entry, form, resolver));
    if (found) return found;
  }
  return undefined;
}

/** The entry of the table that covers a path, as a glob. */
export function credentialGlob(form: PathForm, resolver: PathResolver): string | undefined {
  const path = fold(form.path).replace(BACKUP, '');
  const moved = movedIndex(resolver);
  const found = find(builtIn(), path, form, resolver) ?? (moved && find(moved, path, form, resolver));
  return found?.moved === undefined ? found?.glob : resolver.show(found.moved);
}

/** Whether these last names of a path, whose folder is unknown, are those of an entry, as in `$CODEX_HOME/auth.json`. */
export function endsLikeCredential(names: string): boolean {
  const ending = `/${fold(names)}`;
  const entries = builtIn().byName.get(keyOf(ending)) ?? [];
  return entries.some((entry) => !entry.secret && entry.ending.endsWith(ending));
}

/** The usual and the moved places of the entries in a folder, whether or not they exist. */
export function credentialPathsIn({ path }: PathForm, resolver: PathResolver): string[] {
  const nearHome = below(path, resolver.home, true) !== undefined || below(resolver.home, path, true) !== undefined;
  const entries = [...(nearHome ? builtIn().entries : []), ...(movedIndex(resolver)?.entries ?? [])];
  return entries.map((entry) => placeOf(entry, resolver)).filter((place) => below(path, place, true) !== undefined);
}
