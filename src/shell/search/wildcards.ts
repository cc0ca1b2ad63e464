import { Minimatch } from 'minimatch';
import { isComputed } from '../word';

export type Matcher = (text: string) => boolean;

export interface GlobOptions {
  readonly ignoreCase?: boolean;
  /** `{a,b}` is either, and `{a}` is `a`. */
  readonly braces?: boolean;
  /** A wildcard matches `/` too. */
  readonly crossesFolders?: boolean;
}

const MAX_LENGTH = 1024;
const MAX_ALTERNATIVES = 256;
/** With each further star, a long name takes many times as long to match. */
const MAX_STARS = 4;
const OPTIONS = { dot: true, nobrace: true, noext: true, nonegate: true, nocomment: true, platform: 'linux' } as const;

/** A test for a program's own glob. Undefined if the glob is computed or too large, so that nothing is known of it. */
export function wildcard(glob: string, options: GlobOptions = {}): Matcher | undefined {
  if (isComputed(glob) || glob.length > MAX_LENGTH) return undefined;
  const globs = options.braces ? alternatives(glob) : [glob];
  if (!globs || globs.some((each) => starsIn(each, options) > MAX_STARS)) return undefined;
  // Minimatch gives `/` and `..` meanings of their own, so characters that no name has stand in for them.
  const spell = (text: string): string => {
    const cased = options.ignoreCase ? text.toLowerCase() : text;
    return options.crossesFolders ? cased.replaceAll('/', '\0') : cased.replace(/(?<=^|\/)\.\.(?=\/)/g, '\0');
  };
  const tests = globs.map((each) => plainMatcher(spell(each)));
  return (text) => {
    const spelled = spell(text);
    return tests.some((test) => test(spelled));
  };
}

/** The most that one name has. */
function starsIn(glob: string, { crossesFolders }: GlobOptions): number {
  return Math.max(...(crossesFolders ? [glob] : glob.split('/')).map((name) => name.match(/\*+/g)?.length ?? 0));
}

function alternatives(glob: string): string[] | undefined {
  const [open, done]: [string[], string[]] = [[glob], []];
  for (let next = open.pop(); next !== undefined; next = open.pop()) {
    const [, before, choices, after = ''] = /^(.*?)(?<!\\)\{([^{}]*)\}(.*)$/s.exec(next) ?? [];
    if (choices === undefined) done.push(next);
    else open.push(...choices.split(',').map((choice) => `${before ?? ''}${choice}${after}`));
    if (open.length + done.length > MAX_ALTERNATIVES) return undefined;
  }
  return done;
}

/** Most texts lack the glob's plain end or start, and then it need not be compiled. */
function plainMatcher(glob: string): Matcher {
  const pieces = glob.split(/[*?[\]\\/]/);
  const [start = '', end = ''] = [pieces[0], pieces.at(-1)];
  let matcher: Minimatch | undefined;
  return (text) =>
    text.endsWith(end) && text.startsWith(start) && (matcher ??= new Minimatch(glob, OPTIONS)).match(text);
}

/** A line of a .gitignore file, or a `--glob` of ripgrep. */
export interface PathRule {
  /** Written with `!`. */
  readonly negated: boolean;
  /** It has a slash, so it starts at the folder of its file. */
  readonly anchored: boolean;
  /** Undefined if nothing is known of it. */
  readonly matches?: (path: string, name: string, isFolder: boolean) => boolean;
}

/** Without comments and blank lines. */
export function pathRules(lines: readonly string[], options: GlobOptions): PathRule[] {
  return lines.filter((line) => line.trim() !== '' && !line.startsWith('#')).map((line) => pathRule(line, options));
}

function pathRule(line: string, options: GlobOptions): PathRule {
  let glob = line.endsWith('\\ ') ? line : line.replace(/(?<! ) +$/, '');
  const [negated, onlyFolders] = [glob.startsWith('!'), glob.endsWith('/')];
  glob = glob.slice(negated ? 1 : 0, onlyFolders ? -1 : undefined);
  const anchored = glob.includes('/');
  const test = wildcard(glob.replace(/^\//, ''), options);
  const matches: PathRule['matches'] =
    test && ((path, name, isFolder) => (isFolder || !onlyFolders) && test(anchored ? path : name));
  return { negated, anchored, matches };
}
