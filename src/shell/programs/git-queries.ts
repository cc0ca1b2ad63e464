import { type Arguments, has } from '../flags';
import { type Program, RUNS, type Scene, type Table, typeOf, use } from '../program';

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

export const history = (showsContents: boolean): Program => ({
  readOnly: true,
  operands: 'text',
  only: `${DIFF_FLAGS} ${LOG_FLAGS}`,
  attached: '-U|--unified -M|--find-renames -C|--find-copies -B -l',
  values: `-n|--max-count -S -G -L -I --skip --since --after --until --before --author --committer --grep --date
    --diff-filter --exclude --glob`,
  reads: '-O',
  writes: '--output',
  risky: { '--ext-diff': RUNS },
  inspect: (args, scene) => revisionsAndPaths(args, scene, showsContents),
});

const query = (more?: Program): Program => ({ readOnly: true, operands: 'text', ...more });

/** git's subcommands that only report. Those that report or change by their arguments are in git.ts. */
export const GIT_QUERIES: Table = {
  'diff show': history(true),
  'log whatchanged rev-list diff-tree diff-index diff-files range-diff': history(false),
  'status rev-parse merge-base describe name-rev show-ref show-branch for-each-ref cherry count-objects': query(),
  'ls-tree check-ignore check-attr check-ref-format version': query(),
  'ls-files': query({ reads: '-X|--exclude-from', flags: '--exclude' }),
  shortlog: query({ writes: '--output' }),
  'blame annotate': query({
    values: '-L --since --date --ignore-rev',
    reads: '--contents -S --ignore-revs-file',
    writes: '--output',
    inspect: (args, scene) => revisionsAndPaths(args, scene, true),
  }),
  'cat-file': query({
    only: '-p -t -s -e --batch-check --batch-all-objects',
    risky: { '--textconv --filters': RUNS },
    inspect: (args, scene) => revisionsAndPaths(args, scene, true),
  }),
  'ls-remote': query({
    network: true,
    only: '-h|--heads --branches -t|--tags --refs -q|--quiet --symref --exit-code --get-url',
    risky: { '--upload-pack|--exec|-u': RUNS },
    // A remote's name is a query. An address could carry anything away.
    readOnly: ({ operands: [remote = ''] }) => !remote.includes(':'),
  }),
};

/** An operand is a revision, a path, or both as in `HEAD:.env`. */
export function revisionsAndPaths(args: Arguments, scene: Scene, byDefault: boolean): void {
  const onlyNames = has(args, '--stat', '--name-only', '--name-status', '--numstat', '--shortstat', '--quiet', '-s');
  const showsContents =
    has(args, '-p', '-U', '-c', '--cc', '--patch-with-stat', '--word-diff', '-G', '-S') || (byDefault && !onlyNames);
  for (const { name, value } of args.flags) {
    if (name === '-L' && value?.includes(':')) use(scene, value.slice(value.lastIndexOf(':') + 1), 'read');
  }
  for (const [index, word] of args.operands.entries()) {
    if (/^:(?:[!^]|\(exclude)/.test(word)) continue;
    const inRevision = /^(?::\d|[^:]*):(?:\([^)]*\)|\/)?(.*)$/s.exec(word)?.[1];
    if (inRevision !== undefined && !/^[a-z]:[/\\]/i.test(word)) use(scene, inRevision, 'read');
    else if (showsContents && (index >= (args.dashes ?? Infinity) || looksLikePath(word, scene))) {
      use(scene, word.replaceAll('*', ''), 'read');
    }
  }
}

/** Before `--`, git takes a word for a path only if it exists or is a glob. */
function looksLikePath(word: string, scene: Scene): boolean {
  return word.includes('*') || /^\.[^.]|^\//.test(word) || typeOf(scene, word) !== undefined;
}
