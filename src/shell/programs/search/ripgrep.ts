import { addSearch, adviseFlags, depthOf, hasInput, printedPath } from '../../search/search';
import type { IgnoreFiles, NameFilter } from '../../search/search';
import { pathRules } from '../../search/wildcards';
import { use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { ProgramContext, Table } from '../../table/program';
import { reporter } from '../../table/rows';
import { UNKNOWN } from '../../word';
import { isOfType, typeMatcher } from './file-types';
import { readPaths, whereToAddFlags } from './grep-diff';

/** Each of these has a second form, with or without `no-`, that undoes it. */
const UNDONE = `binary block-buffered byte-offset column crlf fixed-strings follow glob-case-insensitive heading hidden
  ignore ignore-dot ignore-exclude ignore-files ignore-global ignore-messages ignore-parent ignore-vcs include-zero
  ignore-file-case-insensitive invert-match json line-buffered max-columns-preview messages mmap multiline
  multiline-dotall one-file-system pcre2 pcre2-unicode auto-hybrid-regex require-git sort-files stats text trim unicode`;

const ripgrep = reporter({
  style: 'exact',
  safeFlags: `${UNDONE.replace(/\S+/g, '--$& --no-$&')} -a|--text -b|--byte-offset -c|--count --count-matches
      -F|--fixed-strings -H|--with-filename -h|--help -I|--no-filename -i|--ignore-case -L|--follow
      -l|--files-with-matches --files-without-match -N|--no-line-number -n|--line-number -o|--only-matching -P|--pcre2
      -p|--pretty -q|--quiet -S|--smart-case -s|--case-sensitive -U|--multiline -u|--unrestricted -V|--version
      -v|--invert-match -w|--word-regexp -x|--line-regexp -0|--null -.|--hidden --files --no-config --null-data
      --passthru|--passthrough --type-list --vimgrep --debug --trace --pcre2-version --stop-on-nonmatch --no-encoding
      --no-context-separator --no-pre --no-search-zip`,
  values: `-e|--regexp -A|--after-context -B|--before-context -C|--context -d|--max-depth|--maxdepth -E|--encoding
      -g|--glob -G|--glob-not --iglob -j|--threads -M|--max-columns -m|--max-count -r|--replace -T|--type-not -t|--type
      --type-add --type-clear --color --colors --engine --max-bytes --max-filesize --sort --sortr --context-separator
      --field-context-separator --field-match-separator --path-separator --dfa-size-limit --regex-size-limit
      --hyperlink-format --generate --pre --pre-glob --hostname-bin`,
  reads: '-f|--file --ignore-file --in|--in0',
  risky: { '--pre --hostname-bin -z|--search-zip': WHY.RUNS, '--in': WHY.READS_LISTED },
  inspect: inspectRipgrep,
});

/** rga is ripgrep with converters, which it runs on what it finds. */
export const RIPGREP: Table = { rg: ripgrep, rga: { ...ripgrep, readOnly: false } };

/** Of flags that undo each other, the last counts. */
function isOn({ flags }: Pick<Arguments, 'flags'>, on: string, off: string): boolean {
  return flags.findLast(({ name }) => name === on || name === off)?.name === on;
}

function inspectRipgrep(args: Arguments, context: ProgramContext): void {
  if (has(args, '-h', '-V', '--type-list', '--pcre2-version', '--generate')) return;
  const lists = has(args, '--files');
  const given = args.operands.slice(lists || has(args, '-e', '-f') ? 0 : 1);
  const readsInput = !lists && hasInput(context) && !valuesOf(args, '-f').includes('-');
  const roots = has(args, '--in') ? [...given, UNKNOWN] : given.length > 0 || readsInput ? given : ['.'];
  if (lists) for (const path of given) use(context, path, 'name');
  else readPaths(args, context, roots, valuesOf(args, '-g', '--iglob'));

  // The first -u is --no-ignore, and the second --hidden.
  let unrestricted = 0;
  const flags = args.flags.map((flag) =>
    flag.name === '-u' ? { name: unrestricted++ === 0 ? '--no-ignore' : '-.' } : flag,
  );
  const exclude = has(args, '--iglob') ? "--iglob '!%'" : "-g '!%'";
  addSearch(context, {
    roots,
    depth: depthOf(valuesOf(args, '-d').at(-1)),
    followsLinks: isOn(args, '-L', '--no-follow'),
    filter: globFilter(args, context),
    ignoring: ignoring({ ...args, flags }),
    types: typeFilter(args),
    skipsHidden: !isOn({ flags }, '-.', '--no-hidden'),
    listsAs: lists ? [] : undefined,
    advice: adviseFlags(exclude, exclude, whereToAddFlags(args)),
  });
}

function ignoring(args: Arguments): IgnoreFiles {
  const follows = (kind: string): boolean =>
    !isOn(args, '--no-ignore', '--ignore') && !isOn(args, `--no-ignore-${kind}`, `--ignore-${kind}`);
  const names = follows('dot') ? ['.rgignore', '.ignore'] : [];
  if (follows('vcs')) names.push('.gitignore', ...(follows('exclude') ? ['.git/info/exclude'] : []));
  return {
    reader: 'rg',
    names,
    parents: follows('parent'),
    needsRepository: !isOn(args, '--no-require-git', '--require-git'),
    more: isOn(args, '--no-ignore-files', '--ignore-files') ? [] : valuesOf(args, '--ignore-file'),
  };
}

/** The last glob that matches decides, even for a hidden or ignored file. Each --iglob counts after every --glob. */
function globFilter(args: Arguments, { cwd }: ProgramContext): NameFilter {
  const ignoreCase = isOn(args, '--glob-case-insensitive', '--no-glob-case-insensitive');
  const globs = args.flags.flatMap(({ name, value = '' }) =>
    name === '-g' ? value : name === '-G' ? `!${value}` : [],
  );
  const rules = [
    ...pathRules(globs, { braces: true, ignoreCase }),
    ...pathRules(valuesOf(args, '--iglob'), { braces: true, ignoreCase: true }),
  ];
  const selects = rules.some(({ negated }) => !negated);
  return (entry) => {
    const whole = printedPath(entry).replace(/^\.\//, '');
    const path = cwd !== null && whole.startsWith(`${cwd}/`) ? whole.slice(cwd.length + 1) : whole;
    const last = rules.findLast(({ matches, negated }) => matches?.(path, entry.name, entry.isFolder) ?? !negated);
    if (last) return !last.negated;
    return selects && !entry.isFolder ? false : undefined;
  };
}

function typeFilter(args: Arguments): NameFilter | undefined {
  if (!has(args, '-t', '-T')) return undefined;
  const changed = valuesOf(args, '--type-add', '--type-clear').map((definition) => definition.split(':', 1).join(''));
  const known = (type: string): string => (changed.includes(type) ? UNKNOWN : type);
  const choices = args.flags
    .filter(({ name }) => name === '-t' || name === '-T')
    .map(({ name, value = '' }) => ({ takes: name === '-t', type: known(value), mayBe: typeMatcher([known(value)]) }));
  return ({ name, isFolder }) => {
    if (isFolder) return undefined;
    const last = choices.findLast(({ takes, type, mayBe }) => (takes ? mayBe(name) : isOfType(name, type)));
    return last?.takes ?? (has(args, '-t') ? false : undefined);
  };
}
