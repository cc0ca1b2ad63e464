import { addSearch, adviseFlags, afterProgram, depthOf, type IgnoreFiles } from '../../search/search';
import { pathRules } from '../../search/wildcards';
import { WHY } from '../../table/effects';
import { type Arguments, has, parseArguments, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { isComputed, UNKNOWN } from '../../word';

const fd: Program = {
  readOnly: true,
  operands: ['text', 'name'],
  style: 'exact',
  safeFlags: `-H|--hidden --no-hidden -I|--no-ignore --ignore --no-ignore-vcs --ignore-vcs --no-ignore-parent --no-require-git
    --require-git --no-global-ignore-file -u|--unrestricted -s|--case-sensitive -i|--ignore-case -g|--glob --regex
    -F|--fixed-strings -a|--absolute-path --relative-path -L|--follow --no-follow -p|--full-path -0|--print0 -1
    -l|--list-details --prune -q|--quiet|--has-results --show-errors --strip-cwd-prefix --one-file-system|--mount|--xdev
    --hyperlink -h|--help -V|--version`,
  values: `-e|--extension -t|--type -d|--max-depth|--maxdepth --min-depth --exact-depth -E|--exclude -S|--size -c|--color
    --max-results --changed-within|--changed-after|--newer --changed-before|--older -o|--owner --and --format
    -j|--threads --batch-size --path-separator --search-path --ignore-contain`,
  reads: '--ignore-file',
  chdir: '-C|--base-directory',
  risky: { '-x|--exec|-X|--exec-batch': WHY.RUNS },
  inspect: ({ words }, context, commands) => addListing(parseArguments(ownWords(words, commands), fd), context),
};

export const FD: Table = { 'fd|fdfind': fd };

const FOUND = `./${UNKNOWN}`;
const EXECUTES = /^(?:(-[HIusigFaLp01]*)[xX]|--exec(?:-batch)?(?:=|$))(.*)$/s;

/** fd's own arguments. Each command, from its -x to a `;`, goes to `commands` instead. */
function ownWords(words: readonly string[], commands: (readonly string[])[]): string[] {
  const own: string[] = [];
  let command: string[] | undefined;
  for (const word of words) {
    const [flag, cluster = '-', program] = (command ? undefined : EXECUTES.exec(word)) ?? [];
    if (flag !== undefined) {
      if (cluster !== '-') own.push(cluster);
      commands.push((command = program ? [program, FOUND] : [FOUND]));
    } else if (!command) own.push(word);
    else if (word === ';') command = undefined;
    else if (word !== '{}') command.splice(-1, 0, word);
  }
  return own;
}

function addListing(args: Arguments, context: ProgramContext): void {
  const [pattern = '', ...given] = args.operands;
  const roots = [...given, ...valuesOf(args, '--search-path')];
  // The pattern narrows the listing only if it is a plain word or a plain ending.
  const plain = has(args, '-p') ? undefined : /^(?:\*|\\)?(\.?[\w-]+)\$?$/.exec(pattern)?.[1];
  const word = (pattern.startsWith('.') || /^\\\w/.test(pattern) ? '' : (plain ?? '')).toLowerCase();
  const endings = valuesOf(args, '-e').map((ending) => (isComputed(ending) ? '' : ending.toLowerCase()));
  const isWanted = (name: string): boolean =>
    name.includes(word) && (endings.length === 0 || endings.some((ending) => name.endsWith(ending)));
  const types = valuesOf(args, '-t');
  const takes = (type: string): boolean =>
    types.length === 0 || types.some((each) => each[0] === type || !/^[fdl]/.test(each));
  const excluded = pathRules(valuesOf(args, '-E'), { braces: true }).filter((rule) => !rule.anchored && !rule.negated);
  addSearch(context, {
    roots: roots.length > 0 ? roots : ['.'],
    depth: has(args, '--exact-depth') ? undefined : depthOf(valuesOf(args, '-d').at(-1)),
    followsLinks: has(args, '-L'),
    filter({ name, isFolder, isLink }) {
      if (excluded.some(({ matches }) => matches?.(name, name, isFolder))) return false;
      return isFolder || (isWanted(name.toLowerCase()) && takes(isLink ? 'l' : 'f')) ? undefined : false;
    },
    ignoring: ignoring(args),
    skipsHidden: !has(args, '-H', '-u'),
    listsAs: [FOUND],
    listsLinks: true,
    listsFolder: ({ name, below }) => below !== '' && takes('d') && isWanted(name.toLowerCase()),
    advice: adviseFlags('-E %', '-E %', afterProgram(context)),
  });
}

function ignoring(args: Arguments): IgnoreFiles {
  const names = ['.fdignore', '.ignore', ...(has(args, '--no-ignore-vcs') ? [] : ['.gitignore', '.git/info/exclude'])];
  return {
    reader: 'rg',
    names: has(args, '-I', '-u') || args.hasUnknownFlag ? [] : names,
    parents: !has(args, '--no-ignore-parent'),
    needsRepository: true,
    more: valuesOf(args, '--ignore-file'),
  };
}
