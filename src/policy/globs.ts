import { braceExpand, makeRe } from 'minimatch';
import { below } from './path';
import type { Form, Site } from './site';

/** A path glob without braces, split into the folder where it starts and the pattern for the rest. */
export interface Glob {
  /** As the setting has it. */
  readonly text: string;
  /** Relative to the workspace folder, absolute, or from `~`. Undefined for a glob that matches anywhere. */
  readonly base: string | undefined;
  readonly exact: RegExp;
  readonly anyCase: RegExp;
}

export interface GlobList {
  readonly globs: readonly Glob[];
  /** Those written with `!`. */
  readonly exceptions: readonly Glob[];
}

const MAGIC = /[*?[]|[+@!]\(/;
const OUTSIDE = /^(?:[/~]|\.\.|[a-z]:)/i;
const MAX_ALTERNATIVES = 1000;

/** The source of a regular expression for a glob that has no slash. Dot files match. */
export function nameSource(name: string): string {
  const regex = makeRe(name, { dot: true, nonegate: true, nocomment: true, nobrace: true, platform: 'linux' });
  return regex ? regex.source.slice(1, -1) : '(?!)';
}

/** `app/[id]` is a real folder in many projects, so a name also matches itself. */
function segmentSource(name: string): string {
  if (name === '**') return '(?:/[^/]+)*';
  const itself = name.replace(/[^\w\s]/g, '\\$&');
  return MAGIC.test(name) ? `/(?:${nameSource(name)}|${itself})` : `/${itself}`;
}

/** The patterns match a path that starts with a slash, or '' for the base itself. */
function compileOne(text: string, glob: string, coversContents: boolean): Glob {
  const names = glob.replace(/^(?:\.\/)+(?=.)/, '').split('/');
  const isFolder = names.length > 1 && names.at(-1) === '';
  if (isFolder) names.pop();
  const magicAt = names.findIndex((name) => MAGIC.test(name));
  const anywhere = names[0] === '**' && !glob.startsWith('./');
  const rest = magicAt < 0 ? [] : names.slice(anywhere ? 1 : magicAt);
  const open = isFolder || (coversContents && !MAGIC.test(names.at(-1) ?? '')) || names.at(-1) === '**';
  while (rest.at(-1) === '**') rest.pop();
  const source = `${anywhere ? '' : '^'}${rest.map(segmentSource).join('')}${open ? '(?:/|$)' : '$'}`;
  const base = (magicAt < 0 ? names : names.slice(0, magicAt)).map((name) => `${name}/`).join('');
  return { text, base: anywhere ? undefined : base, exact: new RegExp(source), anyCase: new RegExp(source, 'i') };
}

export function compile(text: string, coversContents = true): Glob[] {
  const glob = text.trim().replaceAll('\\', '/');
  if (glob === '') return [];
  return braceExpand(glob, { braceExpandMax: MAX_ALTERNATIVES }).map((each) => compileOne(text, each, coversContents));
}

const lists = new WeakMap<readonly string[], GlobList>();

export function globList(texts: readonly string[]): GlobList {
  let list = lists.get(texts);
  if (!list) {
    const trimmed = texts.map((text) => text.trim());
    list = {
      globs: trimmed.flatMap((text) => (text.startsWith('!') ? [] : compile(text))),
      exceptions: trimmed.flatMap((text) => (text.startsWith('!') ? compile(text.slice(1)) : [])),
    };
    lists.set(texts, list);
  }
  return list;
}

/** What a glob that matches anywhere is tried on: the folders above the workspace take no part. */
export function tailOf({ path, owner }: Form): string {
  if (!owner) return path;
  return owner.root.endsWith('/') ? path.slice(owner.root.length - 1) : path.slice(owner.root.length);
}

export function baseOf(glob: Glob, root: string | null, site: Site): string | undefined {
  return glob.base === undefined ? undefined : site.resolve(site.expandHome(glob.base), root);
}

/** A glob that restricts ignores case and follows a link at its base. One that permits does neither needlessly. */
export function matches(glob: Glob, form: Form, site: Site, restricts: boolean): boolean {
  const ignoreCase = restricts || site.windows;
  const regex = ignoreCase ? glob.anyCase : glob.exact;
  if (glob.base === undefined) return regex.test(tailOf(form));
  const base = baseOf(glob, form.owner?.root ?? site.folder, site);
  if (base === undefined) return false;
  const from = (folder: string): boolean => {
    const rest = below(folder, form.path, ignoreCase);
    return rest !== undefined && regex.test(rest && `/${rest}`);
  };
  return from(base) || ((restricts || OUTSIDE.test(glob.base)) && from(site.settledReal(base)));
}

/** The glob of a list that covers a path, unless one of the list's exceptions does. */
export function findGlob(texts: readonly string[], form: Form, site: Site, restricts: boolean): Glob | undefined {
  const { globs, exceptions } = globList(texts);
  const found = globs.find((glob) => matches(glob, form, site, restricts));
  return found && !exceptions.some((glob) => matches(glob, form, site, !restricts)) ? found : undefined;
}

/** One test for many globs that match anywhere, to pass over the usual path quickly. */
export function anyOf(globs: readonly Glob[]): RegExp {
  return new RegExp(globs.map(({ anyCase }) => anyCase.source).join('|'), 'i');
}
