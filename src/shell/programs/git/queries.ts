import { addSearch, depthOf, type IgnoreFiles } from '../../search/search';
import { risk, typeOf, use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { reporter } from '../../table/rows';
import { isComputed, UNKNOWN } from '../../word';
import { comparesFolders, IGNORED_BY_GIT, listsFiles, pathspecSearch, WILDCARD } from './pathspecs';

const DIFF_FLAGS = `-p|-u|--patch -s|--no-patch -w|--ignore-all-space -b|--ignore-space-change -a|--text -z -R -r -t -m -c
  -W|--function-context -D --cc --raw --stat --numstat --shortstat --dirstat --summary --compact-summary --name-only
  --name-status --patch-with-stat --cached --staged --merge-base --no-index --check --quiet --exit-code --color
  --no-color --color-words --color-moved --word-diff --word-diff-regex --no-renames --find-copies-harder --minimal
  --patience --histogram --diff-algorithm --ignore-blank-lines --ignore-space-at-eol --ignore-cr-at-eol --binary
  --full-index --abbrev --no-abbrev --relative --no-prefix --src-prefix --dst-prefix --submodule --ignore-submodules
  --no-ext-diff --no-textconv --pickaxe-regex --pickaxe-all --stat-width --stat-name-width --inter-hunk-context
  --no-commit-id --root --diff-merges --ours --theirs --base`;

const LOG_FLAGS = `--oneline --graph --all --branches --tags --remotes --decorate --no-decorate --source --pretty --format
  --abbrev-commit --reverse --merges --no-merges --first-parent --follow --full-history --simplify-by-decoration
  --ancestry-path --topo-order --date-order --author-date-order --left-right --left-only --right-only --cherry
  --cherry-pick --cherry-mark --boundary --parents --children --no-walk --not --count --objects --reflog --all-match
  --invert-grep --relative-date --notes --no-notes --max-parents --min-parents --use-mailmap --full-diff --merge
  -g|--walk-reflogs -i|--regexp-ignore-case -E|--extended-regexp -F|--fixed-strings -P|--perl-regexp -q`;

const SHOWS_LINES = `-p -U -c --cc --patch-with-stat --word-diff --word-diff-regex --color-words --binary --check
  --diff-merges -G -S`.split(/\s+/);

/** A subcommand that takes the flags of `git log` and `git diff`. */
export const logOrDiff = (showsContents: boolean): Program =>
  reporter({
    safeFlags: `${DIFF_FLAGS} ${LOG_FLAGS}`,
    attached: '-U|--unified -M|--find-renames -C|--find-copies -B -l',
    values: `-n|--max-count -S -G -L -I --skip --since --after --until --before --author --committer --grep --date
    --diff-filter --exclude --glob`,
    reads: '-O',
    writes: '--output',
    risky: { '--ext-diff --textconv --show-signature': WHY.RUNS },
    inspect: (args, context) => revisions(args, context, showsContents),
  });

/** git's subcommands that only report. Those that report or change by their arguments are in git.ts. */
export const GIT_QUERIES: Table = {
  'diff show range-diff': logOrDiff(true),
  'log whatchanged rev-list diff-tree diff-index diff-files': logOrDiff(false),
  status: reporter({
    flags: `-s|--short -b|--branch -v|--verbose -z --porcelain --long --show-stash --ignored --ignore-submodules --column
      --no-column --ahead-behind --no-ahead-behind --renames --no-renames --find-renames`,
    attached: '-u|--untracked-files',
  }),
  'rev-parse': reporter({
    flags: `-q|--quiet --verify --short --abbrev-ref --symbolic --symbolic-full-name --all --branches --tags --remotes --glob
      --exclude --not --sq --revs-only --no-revs --flags --no-flags --default --prefix --disambiguate --since --until
      --git-dir --git-common-dir --absolute-git-dir --git-path --path-format --show-toplevel --show-cdup --show-prefix
      --show-superproject-working-tree --show-object-format --show-ref-format --is-inside-git-dir --is-inside-work-tree
      --is-bare-repository --is-shallow-repository --local-env-vars --end-of-options`,
  }),
  'merge-base': reporter({ flags: '-a|--all --octopus --independent --is-ancestor --fork-point' }),
  'describe name-rev': reporter({
    flags: `--all --tags --contains --abbrev --always --long --dirty --broken --exact-match --first-parent --name-only
      --no-undefined --annotate-stdin --stdin`,
    values: '--match --exclude --candidates --refs',
  }),
  'show-ref': reporter({
    flags: '--head --heads --branches --tags --verify --exists --abbrev -d|--dereference -q|--quiet',
    attached: '-s|--hash',
  }),
  'show-branch': reporter({
    flags: `-a|--all -r|--remotes -g|--reflog --current --topo-order --date-order --sparse --more --list --merge-base
      --independent --no-name --sha1-name --topics --color --no-color`,
  }),
  'for-each-ref': reporter({
    flags:
      '--color --merged --no-merged --contains --no-contains --ignore-case --omit-empty --shell --include-root-refs',
    values: '--count --sort --format --points-at --exclude',
  }),
  'cherry count-objects version': reporter({ flags: '-v|--verbose -H|--human-readable --abbrev --build-options' }),
  'ls-tree': reporter({
    flags: '-d -r -t -z -l|--long --name-only --name-status --object-only --abbrev --full-name --full-tree',
    values: '--format',
  }),
  'check-ignore check-attr': reporter({
    flags: '-a|--all -n|--non-matching -q|--quiet -v|--verbose -z --stdin --no-index --cached',
  }),
  'check-ref-format': reporter({
    flags: '--branch --normalize --allow-onelevel --no-allow-onelevel --refspec-pattern',
  }),
  'ls-files': reporter({
    flags: `-c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored -s|--stage -u|--unmerged -k|--killed -z -t -v -f
      --directory --no-empty-directory --deduplicate --exclude-standard --error-unmatch --full-name --recurse-submodules
      --abbrev --debug --eol --sparse`,
    values: '-x|--exclude --with-tree --format',
    reads: '-X|--exclude-from --exclude-per-directory',
    inspect: listsFiles,
  }),
  shortlog: reporter({
    flags: `${LOG_FLAGS} -n|--numbered -s|--summary -e|--email -c|--committer`,
    values: '--group --since --after --until --before --author --grep --max-count --date',
    attached: '-w',
    writes: '--output',
  }),
  'blame annotate': reporter({
    flags: `-b -c -l -s -t -w -e|--show-email -f|--show-name -n|--show-number -p|--porcelain --line-porcelain --incremental
      --root --show-stats --reverse --first-parent --abbrev --color-lines --color-by-age --progress --no-progress --minimal`,
    values: '-L --since --date --ignore-rev --encoding',
    attached: '-M -C',
    reads: '--contents -S --ignore-revs-file',
    writes: '--output',
    // Its -s hides the authors, not the lines.
    inspect: (args, context) =>
      revisions({ ...args, flags: args.flags.filter(({ name }) => name !== '-s') }, context, true),
  }),
  grep: reporter({
    safeFlags: `-a|--text -i|--ignore-case -I -w|--word-regexp -v|--invert-match -h -H -E|--extended-regexp -G|--basic-regexp
      -P|--perl-regexp -F|--fixed-strings -n|--line-number -l|--files-with-matches|--name-only -L|--files-without-match
      -c|--count -z|--null -r|--recursive --no-recursive -o|--only-matching -p|--show-function -W|--function-context
      -q|--quiet --cached --untracked --no-index --exclude-standard --no-exclude-standard --column --color --no-color
      --heading --break --full-name --and --or --not --all-match --recurse-submodules --no-textconv`,
    values: '-e -A|--after-context -B|--before-context -C|--context -m|--max-count --max-depth --threads',
    attached: '-O',
    reads: '-f',
    risky: { '-O|--open-files-in-pager --textconv': WHY.RUNS },
    inspect: inspectGitGrep,
  }),
  'cat-file': reporter({
    safeFlags: '-p -t -s -e --batch-check --batch-all-objects',
    risky: { '--textconv --filters': WHY.RUNS },
    inspect: (args, context) => revisionsAndPaths(args, context, true),
  }),
  'ls-remote': reporter({
    network: true,
    safeFlags: '-h|--heads --branches -t|--tags --refs -q|--quiet --symref --exit-code --get-url',
    risky: { '--upload-pack|--exec|-u': WHY.RUNS },
    readOnly: ({ operands: [remote = ''] }) => isRemoteName(remote),
  }),
};

/** Asking a remote by its name is read-only. An address is not, since data could be sent out in it. */
export function isRemoteName(word: string): boolean {
  return !/:|^[/\\]{2}/.test(word) && !isComputed(word);
}

function revisions(args: Arguments, context: ProgramContext, showsContents: boolean): void {
  // Not every subcommand has each flag that takes a value, and git opens its output before it refuses one.
  for (const { value } of args.flags) {
    if (!value?.startsWith('--output')) continue;
    risk(context, 'git --output', WHY.WRITES);
    use(context, /=(.*)/s.exec(value)?.[1] ?? UNKNOWN, 'overwrite');
  }
  revisionsAndPaths(args, context, showsContents);
  if (showsContents) comparesFolders(args, context);
}

/** An operand is a revision, a path, or both as in `HEAD:.env`. */
function revisionsAndPaths(args: Arguments, context: ProgramContext, byDefault: boolean): void {
  const onlyNames = has(args, '--stat', '--name-only', '--name-status', '--numstat', '--shortstat', '--quiet', '-s');
  const showsContents = has(args, ...SHOWS_LINES) || (byDefault && !onlyNames);
  for (const { name, value } of args.flags) {
    if (name === '-L' && value?.includes(':')) use(context, value.slice(value.lastIndexOf(':') + 1), 'read');
  }
  for (const [index, word] of args.operands.entries()) {
    if (/^:(?:[!^]|\(exclude)/.test(word)) continue;
    const inRevision = /^(?::\d|[^:]*):(?:\([^)]*\)|\/)?(.*)$/s.exec(word)?.[1];
    if (inRevision !== undefined && !/^[a-z]:[/\\]/i.test(word)) use(context, inRevision, 'read');
    else if (showsContents && (index >= (args.dashes ?? Infinity) || looksLikePath(word, context))) {
      use(context, word.replaceAll('*', ''), 'read');
    }
  }
}

/** Before `--`, git takes a word for a path only if it exists or is a glob. */
function looksLikePath(word: string, context: ProgramContext): boolean {
  return word.includes('*') || /^\.[^.]|^\//.test(word) || typeOf(context, word) !== undefined;
}

function inspectGitGrep(args: Arguments, context: ProgramContext): void {
  const skipped = has(args, '-e', '-f') ? 0 : 1;
  const operands = args.operands.slice(skipped);
  // A `--` before the pattern only ends the flags.
  const dashes = args.dashes === undefined || args.dashes < skipped ? undefined : args.dashes - skipped;
  revisionsAndPaths({ ...args, operands, dashes }, context, true);

  const isPath = (word: string, at: number): boolean =>
    dashes === undefined ? /^:|[*?[]/.test(word) || typeOf(context, word) !== undefined : at >= dashes;
  const paths = operands.filter(isPath);
  const hasWildcard = paths.some((path) => WILDCARD.test(path) && !/^:[!^]/.test(path)) || has(args, '-r');
  const tracked = { submodules: has(args, '--recurse-submodules'), untracked: has(args, '--untracked') };
  addSearch(context, {
    ...pathspecSearch(paths, context),
    depth: hasWildcard ? undefined : depthOf(valuesOf(args, '--max-depth').at(-1), 1),
    ignoring: ignoredByGrep(args),
    tracked: has(args, '--no-index') ? undefined : tracked,
  });
}

function ignoredByGrep(args: Arguments): IgnoreFiles | undefined {
  const said = args.flags.findLast(({ name }) => name.endsWith('-exclude-standard'))?.name;
  if (!has(args, '--no-index')) return said === '--no-exclude-standard' ? undefined : IGNORED_BY_GIT;
  return said === '--exclude-standard' ? { ...IGNORED_BY_GIT, parents: false, needsRepository: false } : undefined;
}
