import { risk, runScript, typeOf, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { online, query, reporter, runsValueOf } from '../../table/rows';
import { lastName } from '../../word';
import { remove, transfer, unpackInto } from '../files/writers';
import { inspectConfig } from './config';
import { switchTo } from './current-branch';
import { gitNeedsOutside } from './outside';
import { GIT_PUSH, isForced } from './push';
import { GIT_QUERIES, isRemoteName, logOrDiff } from './queries';

const LOSES_COMMITS = 'can lose commits';
const LIST_FILTERS = '--contains --no-contains --merged --no-merged --points-at';

const discardsIfForced: Program = { risky: { '-f|--force': WHY.DISCARDS } };
const fetches: Program = { network: true, values: '--upload-pack', risky: { '--upload-pack': WHY.RUNS } };

/** With operands it makes something, unless a flag says to list. */
const lists = (args: Arguments): boolean => args.operands.length === 0 || has(args, '-l', ...LIST_FILTERS.split(' '));

const SUBCOMMANDS: Table = {
  ...GIT_QUERIES,
  branch: {
    readOnly: (args) => lists(args) && !has(args, '-d'),
    operands: 'text',
    safeFlags: `-l|--list -a|--all -r|--remotes -v|--verbose -i --show-current --color --no-color --column --no-column
      --abbrev ${LIST_FILTERS}`,
    values: '--sort --format',
    flags: '-d|--delete',
    risky: { '-D -M -C -f|--force': LOSES_COMMITS },
    inspect: (args, context) => {
      if (has(args, '-d') && has(args, '-f')) risk(context, 'git branch -D', LOSES_COMMITS);
      const [name, other] = args.operands;
      if (has(args, '-m', '-M', '--move') && name !== undefined && other === undefined) switchTo(name, context);
    },
  },
  tag: {
    readOnly: lists,
    operands: 'text',
    safeFlags: `-l|--list -i --column --color ${LIST_FILTERS}`,
    attached: '-n',
    values: '--sort --format -m|--message',
    reads: '-F|--file',
    risky: { '-d|--delete -f|--force': 'deletes or moves a tag' },
  },
  remote: reporter({
    flags: '-v|--verbose',
    sub: {
      'get-url': reporter({ flags: '--push --all' }),
      show: reporter({ flags: '-n', network: true, readOnly: ({ operands }) => operands.every(isRemoteName) }),
      'update prune': online,
    },
  }),
  config: {
    operands: 'text',
    safeFlags: `--get --get-all --get-regexp -l|--list --global --local --system --worktree --show-origin --show-scope
      --name-only --bool --int -z`,
    reads: '-f|--file',
    readOnly: (args) =>
      has(args, '--get', '--get-all', '--get-regexp', '-l') ||
      /^(?:get|list)$/.test(args.operands[0] ?? '') ||
      (args.operands.length === 1 && args.operands.join().includes('.')),
    inspect: inspectConfig,
  },
  stash: {
    values: '-m|--message',
    sub: { 'list show': logOrDiff(false), 'drop clear': { risk: 'deletes stashed work' } },
  },
  reflog: {
    ...logOrDiff(false),
    sub: {
      'expire delete drop': { risk: 'deletes the record that lost commits are found by' },
      'show HEAD list': logOrDiff(false),
    },
  },
  worktree: {
    sub: {
      list: reporter({ flags: '--porcelain -v|--verbose -z' }),
      add: { operands: ['change', 'text'], values: '-b -B --reason' },
      remove: { operands: 'change', ...discardsIfForced },
    },
  },
  submodule: {
    sub: {
      'status summary': reporter({ flags: '--cached --files --recursive' }),
      'update sync': { network: true, ...discardsIfForced },
      add: { ...discardsIfForced, network: true, values: '-b|--branch --name --depth', inspect: cloneInto },
      deinit: discardsIfForced,
      foreach: {
        ordered: true,
        risk: WHY.RUNS,
        inspect: ({ operands }, context) => runScript(context, operands.join(' ')),
      },
    },
  },
  'symbolic-ref': reporter({ safeFlags: '--short -q|--quiet', readOnly: ({ operands }) => operands.length === 1 }),
  notes: { sub: { 'list show': query } },
  commit: {
    operands: 'read',
    values: '-m|--message --author --date -C -c',
    reads: '-F|--file -t|--template',
    flags: '-n|--no-verify -a|--all',
  },
  push: GIT_PUSH,
  'fetch pull': {
    ...fetches,
    flags: '--prune|-p',
    risky: { ...fetches.risky, '--prune-tags|-P': 'deletes the tags that the remote lacks' },
    inspect: (args, context) => {
      const movesBranch = (word: string): boolean =>
        /^[^:/]*(?:refs\/[^:]*)?:(?!refs\/remotes\/)[^/]/.test(word) && (isForced(word) || has(args, '-f', '--force'));
      if (args.operands.slice(1).some(movesBranch)) risk(context, 'git fetch --force', LOSES_COMMITS);
    },
  },
  clone: {
    ...fetches,
    operands: 'text',
    inspect: cloneInto,
    values: '-b|--branch --depth -o|--origin -c|--config --filter -j --reference --upload-pack|-u --template',
    risky: { '--upload-pack -c --template': WHY.RUNS },
  },
  init: {
    operands: 'change',
    values: '-b|--initial-branch --template --separate-git-dir',
    risky: { '--template': WHY.RUNS, '--separate-git-dir': "moves git's own folder" },
  },
  subtree: {
    values: '-P|--prefix -m|--message -b|--branch',
    inspect: ({ operands: [verb, ...rest] }, _, commands) => {
      if (verb === 'push') commands.push(['git', 'push', ...rest]);
    },
  },
  'svn send-email': online,
  lfs: {
    sub: {
      'ls-files status': reporter({ flags: '-a|--all -l|--long -n|--name-only -s|--size --json --porcelain' }),
      'track untrack install': {},
      migrate: { sub: { 'import export': { risk: 'rewrites history' } } },
      '*': online,
    },
  },
  apply: {
    operands: 'read',
    safeFlags: '--check --stat --numstat --summary -v|--verbose -R|--reverse',
    values: '-p',
    readOnly: (args) => has(args, '--check', '--stat', '--numstat', '--summary'),
  },
  clean: {
    values: '-e|--exclude',
    safeFlags: '-n|--dry-run -f|--force -d -x -X -q',
    readOnly: (args) => has(args, '-n'),
    inspect: (args, context) => {
      if (has(args, '-n') && !args.hasUnknownFlag) return;
      risk(context, has(args, '-f') ? 'git clean -f' : 'git clean', 'deletes untracked files');
      if (has(args, '-x', '-X')) risk(context, 'git clean -x', 'deletes ignored files too');
    },
  },
  checkout: {
    operands: 'text',
    values: '-b -B --orphan --conflict',
    risky: { '-f|--force --ours --theirs -p|--patch --pathspec-from-file': WHY.DISCARDS, '-B': LOSES_COMMITS },
    inspect: checkout,
  },
  switch: {
    values: '-c|--create -C --orphan',
    inspect: changeBranch,
    risky: { '-f|--force|--discard-changes': WHY.DISCARDS, '-C|--force-create': LOSES_COMMITS },
  },
  restore: {
    risk: WHY.DISCARDS,
    values: '-s|--source',
    flags: '-S|--staged -W|--worktree',
    inspect: (args, context) => {
      if (has(args, '-S') && !has(args, '-W')) return;
      if (has(args, '-S')) risk(context, 'git restore --worktree', WHY.DISCARDS);
      for (const path of args.operands) unpackInto(context, path, 'overwrite');
    },
  },
  reset: { risky: { '--hard --merge': WHY.DISCARDS } },
  rm: {
    operands: 'text',
    flags: '--cached -n|--dry-run -r',
    ...discardsIfForced,
    inspect: (args, context) => {
      if (has(args, '--cached', '-n')) return;
      if (has(args, '-r')) risk(context, 'git rm -r', 'deletes folders');
      remove(args.operands, has(args, '-r'), context);
    },
  },
  mv: {
    ...discardsIfForced,
    inspect: ({ operands }, context) => transfer('move', operands.slice(0, -1), operands.at(-1), context),
  },
  rebase: {
    values: '-x --onto',
    risky: { '-x|--exec': WHY.RUNS, '--skip': LOSES_COMMITS, '--abort': WHY.DISCARDS },
    inspect: runsValueOf('-x'),
  },
  'merge cherry-pick revert am': { values: '-m|--message', risky: { '--abort --skip': WHY.DISCARDS } },
  bisect: { sub: { run: { runs: 'wrapper', risk: WHY.RUNS }, log: query } },
  'difftool mergetool': { risk: WHY.RUNS },
  'filter-branch filter-repo': { risk: 'rewrites history' },
  'update-ref prune': { risk: LOSES_COMMITS },
  gc: { risky: { '--prune': LOSES_COMMITS } },
  'read-tree checkout-index': { risky: { '-u --reset -f|--force': WHY.DISCARDS } },
  'archive format-patch': { writes: '-o|--output|--output-directory' },
};

export const GIT: Table = {
  git: {
    style: 'exact',
    readOnly: (args) => has(args, '--version'),
    safeFlags: '-P|--no-pager --version --no-optional-locks --literal-pathspecs --no-replace-objects --bare',
    values: '-c --config-env --namespace --attr-source --git-dir',
    chdir: '-C --work-tree',
    risky: { '-c --config-env --exec-path --git-dir': WHY.GIT_RUNS },
    sub: SUBCOMMANDS,
    neutral: { values: '-C', flags: '-P --no-pager --no-optional-locks --literal-pathspecs --no-advice' },
    dangers: { 'git-reset-hard': (call) => call.operands[0] === 'reset' && has(call, '--hard') },
    outside: gitNeedsOutside,
    runsAnything: 'bisect run, submodule foreach, filter-branch',
    hasManyCommands: true,
    neverSuggest: /^ (?:checkout(?! -b)|remote(?! -v)|clone|update-ref|reflog|gc|am|submodule|credential) /,
  },
  svn: { network: true, outside: /^ (?:commit|ci|update|up|checkout|co|log) /, hasManyCommands: true },
  hg: { outside: /^ (?:push|pull) /, hasManyCommands: true },
};

/** Without a folder, a clone goes into one with the repository's name. */
export function cloneInto({ operands: [address, folder] }: Arguments, context: ProgramContext): void {
  if (address !== undefined) unpackInto(context, folder ?? lastName(address).replace(/^.*:|\.git$/g, ''), 'change');
}

/** Switching branches keeps changes. Naming files discards them. */
function checkout(args: Arguments, context: ProgramContext): void {
  const { operands, dashes } = args;
  const isPath = (word: string, index: number): boolean => {
    if (dashes !== undefined) return index >= dashes;
    // `1.x` is a usual end of a branch's name.
    return index > 0 || /^[.:]|\*|\.(?!x$)[a-z]{1,4}$|\/$/i.test(word) || !!typeOf(context, word);
  };
  const paths = has(args, '-b', '-B', '--orphan') ? [] : operands.filter(isPath);
  if (paths.length > 0 || dashes !== undefined) risk(context, 'git checkout --', WHY.DISCARDS);
  for (const path of paths) unpackInto(context, path, 'overwrite');
  if (paths.length === 0 && !has(args, '-p', '--pathspec-from-file')) changeBranch(args, context);
}

/** With `--track origin/main`, the new branch is `main`. */
function changeBranch(args: Arguments, context: ProgramContext): void {
  const [given] = args.operands;
  const tracked = has(args, '-t', '--track') ? given?.replace(/^(?:(?:refs\/)?remotes\/)?[^/]+\//, '') : given;
  const [branch = tracked] = valuesOf(args, '-b', '-B', '-c', '-C', '--orphan');
  if (branch !== undefined) switchTo(branch, context);
}
