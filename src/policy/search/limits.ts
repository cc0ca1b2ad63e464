// The limit on searches: one that would open a denied file asks, and says how to do without that file.
import { posix } from 'node:path';
import { groupBy } from '../../common/collections';
import { quoteSh } from '../../common/text';
import { analyze } from '../../shell/analyze';
import type { Part } from '../../shell/part';
import { getsArgumentsFromInput, NARROW_THE_SEARCH, REPOSITORY } from '../../shell/search/search';
import type { Advice, Search } from '../../shell/search/search';
import { ENVIRONMENT, isComputed, knownStart, SOMEWHERE, UNKNOWN } from '../../shell/word';
import type { Scan } from '../action';
import { reasonFor } from '../reason';
import { type Findings, MAX_NAMES, Walker } from './walk';
import type { PathResolver } from '../paths/resolver';
import type { Reason } from '../verdict';
import { machineViewOf } from '../commands/machine-view';

/** With more names to exclude than this, the advice is to search a smaller folder. */
const MAX_EXCLUSIONS = 12;
/** Bounds the work, since each listing is checked against each search that may receive it. */
const MAX_FED_SEARCHES = 16;

/** Gives the limits on the searches of each part of a command. */
export function searchLimiter(parts: readonly Part[], resolver: PathResolver): (part: Part) => Reason[] {
  const walker = new Walker(resolver);
  let usesOfListing: ReturnType<typeof listingUses> | undefined;
  let hasListing: boolean | undefined;
  return (part) =>
    part.searches.flatMap((written) => {
      // What a listing supplies is checked with that listing.
      const isFed = getsArgumentsFromInput(part) && (hasListing ??= parts.some(pipesListing));
      const isListed = (root: string): boolean => isHandedTo(part, root) || (isFed && isComputedByCommand(root));
      const roots = written.roots.filter((root) => written.listsAs ?? !isListed(root));
      const search = withKnownRoots({ ...written, roots }, parts[0]?.cwd, resolver);
      if (!search.listsAs) return reasonsOf(walker.follow(search), search.advice, resolver);
      const { opens, searches } = (usesOfListing ??= listingUses(parts))(part, search.listsAs);
      return opens ? listingLimits(search, searches, walker, resolver) : [];
    });
}

const pipesListing = ({ isPiped, searches }: Part): boolean => isPiped && searches.some(({ listsAs }) => listsAs);

/** A folder that is not known until the command runs may be the workspace, or the one where the command starts. */
function withKnownRoots(search: Search, start: string | null | undefined, resolver: PathResolver): Search {
  if (search.cwd !== null && !search.roots.some(isComputed)) return search;
  const guesses = [...new Set([search.cwd, start, resolver.folder])].filter((each) => typeof each === 'string');
  const roots = search.roots.flatMap((root) => {
    const startsUnknown = root.startsWith(UNKNOWN);
    const path = isComputed(root) ? knownStart(startsUnknown ? root.replace(/^[^/]+/, '.') : root) : root;
    const isUnknown = startsUnknown || (search.cwd === null && root !== REPOSITORY);
    return isUnknown ? guesses.flatMap((folder) => resolver.resolve(path, folder) ?? []) : path;
  });
  return { ...search, roots, cwd: search.cwd ?? guesses.at(-1) ?? null };
}

/** The limits on the search that a tool makes. */
export function scanLimits(scan: Scan, cwd: string | null, resolver: PathResolver): Reason[] {
  const folders = scan.everyFolder ? (resolver.context.policies ?? []).flatMap(({ folder }) => folder ?? []) : [];
  const commands = scan.commands.flatMap(({ words, folder = '.' }) => {
    if (folders.length < 2) return [{ words, start: resolver.resolve(folder, cwd) ?? null }];
    // Among several workspace folders, a glob may start with the name of one.
    return folders
      .map((each) => resolver.resolve(each, null) ?? each)
      .map((each) => ({ words: [...words, '--', posix.basename(each)], start: resolver.resolve('..', each) ?? null }));
  });
  const { exclusion } = scan;
  const advice: Advice = ({ files, folders }) => {
    const names = [...files, ...folders];
    return exclusion?.replace('%', names.length > 1 ? `{${names.join()}}` : names.join()) ?? NARROW_THE_SEARCH;
  };
  const walker = new Walker(resolver);
  const found = commands.flatMap(({ words, start }) => {
    const line = words.map(quoteSh).join(' ');
    const searches = analyze(line, 'bash', start, machineViewOf(resolver)).parts.flatMap((part) => part.searches);
    return searches.length > 0 ? searches.map((search) => walker.follow(search)) : [undefined];
  });
  if (found.every((each) => each !== undefined)) return reasonsOf(mergeFindings(found), advice, resolver);
  return [reasonFor('denied-search', 'Countersign cannot tell which files this search would open.')];
}

/** For a listing whose files are opened. A search that receives the list also enters the folders in it. */
function listingLimits(listing: Search, fed: readonly Search[], walker: Walker, resolver: PathResolver): Reason[] {
  const found = walker.follow(listing, fed.length > 0);
  if (fed.length > MAX_FED_SEARCHES) found.truncated = found.exposed = true;
  const further = (found.truncated ? [] : fed).map((search) => ({
    search,
    found: walker.follow({ ...search, roots: found.listed }),
  }));
  if (!further.some((each) => each.found.first ?? each.found.truncated))
    return reasonsOf(found, listing.advice, resolver);
  return reasonsOf(mergeFindings([found, ...further.map((each) => each.found)]), undefined, resolver);
}

/** Whether a path stands for what `find -exec` hands to this part. */
function isHandedTo(part: Part | undefined, path: string): boolean {
  if (!part) return false;
  return part.searches.some(({ listsAs }) => listsAs?.includes(path)) || isHandedTo(part.parent, path);
}

/** A path that the command computes, and that may therefore come from any listing in it. */
function isComputedByCommand(path: string): boolean {
  return (isComputed(path) && !path.includes(ENVIRONMENT)) || path.includes(SOMEWHERE);
}

/** What is done with the names in a listing: whether they are opened, and which searches start at them. */
type Uses = { readonly opens: boolean; readonly searches: readonly Search[] };

/** Tells what a command does with the names that one of its parts lists. */
function listingUses(parts: readonly Part[]): (part: Part, listsAs: readonly string[]) => Uses {
  const children = groupBy(parts, ({ parent }) => parent);
  const isUnknown = (path: string): boolean => isComputedByCommand(path) && !path.includes(SOMEWHERE);
  const ofAnyListing = usesOf(parts, isUnknown, getsArgumentsFromInput);
  return (part, listsAs) => {
    const family = [part];
    for (const each of family) family.push(...(children.get(each) ?? []));
    const isListed = (path: string): boolean => listsAs.includes(path);
    const own = usesOf(family, isListed, () => true);
    return { opens: own.opens || ofAnyListing.opens, searches: [...own.searches, ...ofAnyListing.searches] };
  };
}

/** An argument of a program that the table does not know counts as opened only in a part that `isGiven` a list. */
function usesOf(parts: readonly Part[], isListed: (path: string) => boolean, isGiven: (part: Part) => boolean): Uses {
  const opens = parts.some(
    (part) =>
      part.files.some(({ how, path }) => how !== 'name' && how !== 'remove' && isListed(path)) ||
      (isGiven(part) && part.mentions.some(({ words }) => words.some(isListed))),
  );
  const searches = parts.flatMap((part) => part.searches.filter((each) => !each.listsAs && each.roots.some(isListed)));
  return { opens, searches: searches.slice(0, MAX_FED_SEARCHES + 1) };
}

function mergeFindings(all: readonly Findings[]): Findings {
  return {
    first: all.find(({ first }) => first)?.first,
    files: new Set(all.flatMap(({ files }) => [...files])),
    folders: new Set(all.flatMap(({ folders }) => [...folders])),
    listed: [],
    truncated: all.some(({ truncated }) => truncated),
    exposed: all.some(({ exposed }) => exposed),
  };
}

const hiddenBySandbox = new WeakSet<Reason>();

/** Whether the reason is a limit on a search that can open no denied file while it is confined. */
export function isHiddenBySandbox(reason: Reason): boolean {
  return hiddenBySandbox.has(reason);
}

function reasonsOf(found: Findings, advice: Advice | undefined, resolver: PathResolver): Reason[] {
  if (!found.first && !found.truncated) return [];
  const reason = reasonOf(found, advice, resolver);
  if (!found.exposed) hiddenBySandbox.add(reason);
  return [reason];
}

function reasonOf(found: Findings, advice: Advice | undefined, resolver: PathResolver): Reason {
  const { first, truncated } = found;
  if (!first) {
    const limit = `the limit is ${MAX_NAMES.toLocaleString('en-US')} names, and fewer for a complex search`;
    const message = `It is too large to check for denied files: ${limit}. Search a smaller folder.`;
    return reasonFor('denied-search', message);
  }
  const [files, folders] = [globsFor(found.files), globsFor(found.folders)];
  const how =
    !advice || truncated || files.length + folders.length > MAX_EXCLUSIONS
      ? NARROW_THE_SEARCH
      : advice({ files, folders });
  const name = resolver.show(first.path);
  const message =
    found.files.size + found.folders.size > 1
      ? `It would open ${name} and other denied files. To leave them out, ${how}.`
      : `It would open ${name}, a denied file. To leave it out, ${how}.`;
  return reasonFor('denied-search', message, { setting: 'pathDeny', layer: first.layer });
}

/** Globs that cover the names and need no escapes. Many of one kind, as of `*.pem`, become one. */
function globsFor(names: ReadonlySet<string>): string[] {
  const globs = [...names].map((name) => name.replace(/[^\w.@+-]+/g, '*'));
  const kinds = groupBy(globs, (glob) => (glob.startsWith('.env') ? '.env*' : glob.replace(/^.+(?=\.\w+$)/, '*')));
  return [...new Set([...kinds].flatMap(([kind, same]) => (same.length > 4 ? [kind] : same)))];
}
