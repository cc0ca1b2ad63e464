import { braceExpand, Minimatch } from 'minimatch';
import { getOrSet } from '../../common/collections';
import type { Layer, PerLayer } from '../policy';
import { movedTo } from './overrides';
import { below } from './path';
import type { PathForm, PathResolver } from './resolver';

/** One name of a glob. */
type Step = '**' | ((name: string) => boolean);

/** A path glob without braces, split into the folder where it starts and the steps from there. */
export interface Glob {
  /** As the setting has it. */
  readonly text: string;
  /** Relative to the workspace folder, absolute, or from `~`. Undefined for a glob that matches anywhere. */
  readonly base: string | undefined;
  readonly steps: readonly Step[];
  /** For a path that has been through `fold`. */
  readonly foldedSteps: readonly Step[];
  /** Text that every match has, once folded. Looking for it rules out most paths quickly. */
  readonly foldedText: string;
}

export interface GlobList {
  readonly globs: readonly Glob[];
  /** Those written with `!`. */
  readonly exceptions: readonly Glob[];
}

const MAGIC = /[*?[]|[+@!]\(/;
const OUTSIDE = /^(?:[/~]|\.\.|[a-z]:)/i;

/** A test for a glob. It is compiled when it is first used. */
export function nameMatcher(glob: string, options: { dot: boolean; nobrace?: boolean }): (name: string) => boolean {
  let matcher: Minimatch | undefined;
  return (name) =>
    (matcher ??= new Minimatch(glob, { ...options, nonegate: true, nocomment: true, platform: 'linux' })).match(name);
}

/** On macOS, names that differ in case or in how an accent is encoded are one file. */
export function fold(text: string): string {
  return (/[^ -~]/.test(text) ? text.normalize('NFC') : text).toLowerCase();
}

function stepOf(glob: string): Step {
  if (glob === '**') return glob;
  if (!MAGIC.test(glob)) return (name) => name === glob;
  const test = nameMatcher(glob, { dot: true, nobrace: true });
  // `app/[id]` is a real folder in many projects, so a name also matches itself.
  return (name) => name === glob || test(name);
}

function compileOne(text: string, glob: string, coversContents: boolean): Glob {
  const names = glob.split('/');
  const isFolder = names.length > 1 && names.at(-1) === '';
  if (isFolder) names.pop();
  const magicAt = names.findIndex((name) => MAGIC.test(name));
  const start = names.splice(0, magicAt < 0 ? names.length : magicAt);
  const base = start.length === 0 && names[0] === '**' ? undefined : start.map((name) => `${name}/`).join('');
  if (isFolder || (coversContents && !MAGIC.test(names.at(-1) ?? ''))) names.push('**');
  const folded = names.map(fold);
  const literals = folded.flatMap((name) => (/[[(]/.test(name) ? [] : name.split(/[*?]/)));
  const foldedText = literals.find((each) => each !== '') ?? '';
  return { text, base, steps: names.map(stepOf), foldedSteps: folded.map(stepOf), foldedText };
}

export function compile(text: string, coversContents = true): Glob[] {
  const glob = text.trim().replaceAll('\\', '/');
  return glob === '' ? [] : braceExpand(glob).map((each) => compileOne(text, each, coversContents));
}

/** The glob that matches just this path. None can for a name with a backslash, or with braces that would expand. */
export function literalGlob(path: string): string | undefined {
  const escaped = path.replace(/[*?[]|(?<=[+@!])\(|\s$/g, '[$&]');
  // At the start, these would make an exception, lead to the home folder or be trimmed.
  const glob = /^[!~\s]/.test(escaped) ? `./${escaped}` : escaped;
  return glob.includes('\\') || braceExpand(glob)[0] !== glob ? undefined : glob;
}

const lists = new WeakMap<readonly string[], GlobList>();

export function globList(texts: readonly string[]): GlobList {
  return getOrSet(lists, texts, () => {
    const trimmed = texts.map((text) => text.trim());
    return {
      globs: trimmed.flatMap((text) => (text.startsWith('!') ? [] : compile(text))),
      exceptions: trimmed.flatMap((text) => (text.startsWith('!') ? compile(text.slice(1)) : [])),
    };
  });
}

/** `**` takes as few names as it can, and one more whenever what follows it fails. */
function walk(steps: readonly Step[], names: readonly string[]): boolean {
  let step = 0;
  let at = 0;
  let star = -1;
  let starAt = 0;
  while (at < names.length) {
    const test = steps[step];
    if (test === '**') {
      star = step++;
      starAt = at;
    } else if (test?.(names[at] ?? '')) {
      step++;
      at++;
    } else if (star >= 0) {
      step = star + 1;
      at = ++starAt;
    } else return false;
  }
  while (steps[step] === '**') step++;
  return step === steps.length;
}

function namesOf(path: string): string[] {
  return path.split('/').filter((name) => name !== '');
}

/** The part of a path that a `**` glob is matched against: folders above the workspace do not count. */
function tailOf({ path, owner }: PathForm): string {
  return path.slice(owner?.root.length ?? 0);
}

export function baseOf(glob: Glob, root: string | null, resolver: PathResolver): string | undefined {
  return glob.base === undefined ? undefined : resolver.resolve(resolver.expandHome(glob.base), root);
}

/** With `folded`, the base and the path have both been through `fold`. */
export function matchesFrom(glob: Glob, base: string, path: string, folded: boolean): boolean {
  const rest = below(base, path, false);
  return rest !== undefined && walk(folded ? glob.foldedSteps : glob.steps, namesOf(rest));
}

/** The first glob that covers a path. With `restricts`, it ignores case, and follows links and overrides at its base. */
export function firstMatch(
  globs: readonly Glob[],
  form: PathForm,
  resolver: PathResolver,
  restricts: boolean,
): Glob | undefined {
  const folded = restricts || resolver.windows;
  const spell = (path: string): string => (folded ? fold(path) : path);
  const path = spell(form.path);
  const names = namesOf(spell(tailOf(form)));
  return globs.find((glob) => {
    if (folded && !path.includes(glob.foldedText)) return false;
    if (glob.base === undefined) return walk(folded ? glob.foldedSteps : glob.steps, names);
    const base = baseOf(glob, form.owner?.root ?? resolver.folder, resolver);
    if (base === undefined) return false;
    const followsLinks = restricts || OUTSIDE.test(glob.base);
    const startsAt = (place: string): boolean =>
      matchesFrom(glob, spell(place), path, folded) ||
      (followsLinks && matchesFrom(glob, spell(resolver.realPlace(place)), path, folded));
    return startsAt(base) || (restricts && movedTo(base, resolver).some(startsAt));
  });
}

/** The glob of a setting that covers a path, unless one of the setting's exceptions does. */
export function findGlob(
  texts: readonly string[],
  form: PathForm,
  resolver: PathResolver,
  restricts: boolean,
): Glob | undefined {
  const { globs, exceptions } = globList(texts);
  const found = firstMatch(globs, form, resolver, restricts);
  return found && !firstMatch(exceptions, form, resolver, !restricts) ? found : undefined;
}

const unanchored = new WeakMap<readonly string[], readonly string[]>();

function belowAnyFolder(text: string): string {
  const [, mark = '', glob = ''] = /^(!?)(?:\.[/\\])*(.*)$/s.exec(text.trim()) ?? [];
  return OUTSIDE.test(glob) || glob.startsWith('**/') ? mark + glob : `${mark}**/${glob}`;
}

/** The glob of a setting that covers a path, and the layer that has it. */
export interface Restriction {
  readonly glob: string;
  readonly layer: Layer;
}

/**
 * `findGlob` for the lists of a setting that restricts. The organisation's relative globs start in any folder, also
 * above the workspace, or opening another folder would lift them.
 */
export function findRestriction(
  lists: PerLayer<readonly string[]>,
  form: PathForm,
  resolver: PathResolver,
): Restriction | undefined {
  for (const { value, layer } of lists) {
    let found = findGlob(value, form, resolver, true);
    if (!found && layer === 'organisation') {
      const texts = getOrSet(unanchored, value, () => value.map(belowAnyFolder));
      found = findGlob(texts, { path: form.path, owner: undefined }, resolver, true);
    }
    if (found) return { glob: found.text, layer };
  }
  return undefined;
}
