import { posix } from 'node:path';
import { type Arguments, has, valuesOf } from '../flags';
import { type Program, RUNS, type Scene, typeOf } from '../program';
import { adding, addSearch, depthOf, type Ignoring, printed, REPOSITORY } from '../search';
import { wildcard } from '../wildcards';
import { isComputed } from '../word';
import { revisionsAndPaths } from './git-queries';

const WILDCARD = /[*?[\\]/;

export const GIT_GREP: Program = {
  readOnly: true,
  operands: 'text',
  only: `-a|--text -i|--ignore-case -I -w|--word-regexp -v|--invert-match -h -H -E|--extended-regexp -G|--basic-regexp
    -P|--perl-regexp -F|--fixed-strings -n|--line-number -l|--files-with-matches|--name-only -L|--files-without-match
    -c|--count -z|--null -r|--recursive --no-recursive -o|--only-matching -p|--show-function -W|--function-context
    -q|--quiet --cached --untracked --no-index --exclude-standard --no-exclude-standard --column --color --no-color
    --heading --break --full-name --and --or --not --all-match --recurse-submodules --no-textconv`,
  values: '-e -A|--after-context -B|--before-context -C|--context -m|--max-count --max-depth --threads',
  attached: '-O',
  reads: '-f',
  risky: { '-O|--open-files-in-pager --textconv': RUNS },
  inspect: inspectGitGrep,
};

interface Pathspec {
  readonly excludes: boolean;
  /** The folder that holds all that it matches. */
  readonly root: string;
  /** For a path from the working folder, or from `REPOSITORY`. */
  readonly covers: (path: string) => boolean;
}

function inspectGitGrep(args: Arguments, scene: Scene): void {
  const skipped = has(args, '-e', '-f') ? 0 : 1;
  const operands = args.operands.slice(skipped);
  // A `--` before the pattern only ends the flags.
  const dashes = args.dashes === undefined || args.dashes < skipped ? undefined : args.dashes - skipped;
  revisionsAndPaths({ ...args, operands, dashes }, scene, true);

  const isPath = (word: string, at: number): boolean =>
    dashes === undefined ? /^:|[*?[]/.test(word) || typeOf(scene, word) !== undefined : at >= dashes;
  const paths = operands.filter(isPath);
  const literal = has(scene.part.calls.at(-1) ?? args, '--literal-pathspecs');
  const specs = paths.map((path) => pathspec(literal ? `:(literal)${path}` : path, scene));
  const included = specs.filter(({ excludes }) => !excludes);
  const walks = has(args, '--untracked', '--no-index');
  const cached = has(args, '--cached') || paths.length < operands.length;
  const hasWildcard = paths.some((path) => WILDCARD.test(path)) || has(args, '-r');
  addSearch(scene, {
    roots: included.length > 0 ? [...new Set(included.map(({ root }) => root))] : ['.'],
    depth: hasWildcard ? undefined : depthOf(valuesOf(args, '--max-depth').at(-1), 1),
    filter(entry) {
      if (entry.isFolder) return entry.name === '.git' ? false : undefined;
      const path = posix.normalize(printed(entry));
      const covering = specs.filter(({ covers }) => covers(path));
      const isTaken = covering.length > 0 ? covering.every(({ excludes }) => !excludes) : included.length === 0;
      return isTaken ? undefined : false;
    },
    ignoring: walks ? ignoring(args) : undefined,
    tracked: has(args, '--no-index')
      ? undefined
      : { cached, submodules: has(args, '--recurse-submodules'), untracked: walks },
    advice: adding("':!/*%'", "':!/*%/*'"),
  });
}

function ignoring(args: Arguments): Ignoring | undefined {
  const said = args.flags.findLast(({ name }) => name.endsWith('-exclude-standard'))?.name;
  const indexless = has(args, '--no-index');
  if (said === undefined ? indexless : said !== '--exclude-standard') return undefined;
  return { reader: 'git', names: ['.gitignore', '.git/info/exclude'], parents: !indexless, needsRepository: !indexless };
}

function pathspec(word: string, scene: Scene): Pathspec {
  const [, long = '', short = '', written = word] = /^:(?:\(([^)]*)\)|([/!^]*):?)(.*)$/s.exec(word) ?? [];
  const magic = long.split(',');
  const excludes = magic.includes('exclude') || /[!^]/.test(short);
  const fromTop = magic.includes('top') || short.includes('/');
  const ignoreCase = magic.includes('icase');
  // An attribute narrows it to files that are not known.
  if (isComputed(word) || (excludes && long.includes('attr:'))) return { excludes, root: '.', covers: () => !excludes };

  const pattern = posix.normalize((fromTop ? REPOSITORY : '') + written).replace(/(?<=.)\/$/, '');
  const names = pattern.split('/');
  const open = names.findIndex((name) => WILDCARD.test(name) || (ignoreCase && !/^(?:\.\.?|:|)$/.test(name)));
  const isFolder = open < 0 && (fromTop ? written === '' : typeOf(scene, pattern) === 'folder');
  const folder = names.slice(0, isFolder ? undefined : open).join('/');
  const root = fromTop ? REPOSITORY : folder || (pattern.startsWith('/') ? '/' : '.');

  const spell = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
  const habits = { ignoreCase, crossesFolders: !magic.includes('glob') };
  // From the top, a leading star covers whatever folders come first.
  const anywhere = fromTop && written.startsWith('*') && habits.crossesFolders;
  const test = magic.includes('literal') ? () => false : wildcard(anywhere ? written : pattern, habits);
  const startOf = (path: string): string => /^(?::?\/|(?:\.\.\/)*)/.exec(`${path}/`)?.[0] ?? '';
  const covers = (path: string): boolean => {
    // Paths that start in different places cannot be compared. Each included one has a root of its own.
    if (!anywhere && startOf(path) !== startOf(pattern)) return false;
    if (anywhere && !excludes && !path.startsWith(REPOSITORY)) return false;
    return pattern === '.' || spell(`${path}/`).startsWith(spell(`${pattern}/`)) || (test?.(path) ?? !excludes);
  };
  return { excludes, root, covers };
}
