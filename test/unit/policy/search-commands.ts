// Generates small projects, and searches to run in them.
import fc from 'fast-check';

const FOLDERS = ['', '', 'src/', 'src/', 'src/deep/', '.hidden/', 'secrets/', 'src/secrets/', 'node_modules/lib/'];
const NAMES = ['a.ts', 'b.json', 'c.md', '.rc', '.env', '.env.local', 'prod.env', 'credentials.json', 'my key.env'];
const IGNORE_FILES = ['.gitignore', '.gitignore', 'src/.gitignore', '.ignore', '.git/info/exclude'];
const IGNORE_LINES =
  `.env .env* *.env /.env /prod.env secrets secrets/ /secrets/ src/secrets src/*.env **/secrets/** *.json
  !.env !*.env !secrets/ !credentials.json src/deep/ node_modules/ #.env .* * !*/ *.{env,json} [cp]r*`.split(/\s+/);

export const project = fc.record({
  files: fc.uniqueArray(
    fc.tuple(fc.constantFrom(...FOLDERS), fc.constantFrom(...NAMES)).map((names) => names.join('')),
    { minLength: 2, maxLength: 6 },
  ),
  ignores: fc.array(
    fc.tuple(fc.constantFrom(...IGNORE_FILES), fc.array(fc.constantFrom(...IGNORE_LINES), { maxLength: 4 })),
    { maxLength: 3 },
  ),
  lineEnd: fc.constantFrom('\n', '\r\n'),
  /** What is given to `git add`. Without it, there is no repository. */
  added: fc.constantFrom(undefined, ['.'], ['.'], ['-f', '.'], ['src']),
  links: fc.subarray([
    ['src/file-link', '../../outside/.env'],
    ['folder-link', '../outside'],
    ['src/circle', '..'],
  ]),
});

/** Choices are separated by commas. */
const oneOf = (choices: string) => fc.constantFrom(...choices.split(/,\s+/).map((each) => each.replace(/^∅$/, '')));
const someOf = (choices: string) => fc.array(oneOf(choices), { maxLength: 3 }).map((words) => words.join(' '));
const line = (...pieces: (string | fc.Arbitrary<string>)[]) =>
  fc
    .tuple(...pieces.map((piece) => (typeof piece === 'string' ? fc.constant(piece) : piece)))
    .map((words) => words.filter((word) => word !== '').join(' '));

const start = oneOf('∅, ∅, ∅, cd src &&');
const root = oneOf('∅, ∅, ., ./, src, ./src/, "$PWD", ..');

/** Each prints the lines that hold `line` in the files that it opens. */
export const SEARCHES: Record<string, fc.Arbitrary<string>> = {
  grep: line(
    start,
    oneOf('grep -r, grep -Rn, egrep -r, grep -d recurse, grep --recursive, grep -s, rgrep'),
    someOf(`--include='*.ts', --include='*.json', --include='[a-p]*', --exclude='.*', --exclude='*.env', --exclude=.env,
      --exclude-dir=secrets, --exclude-dir=.git, --exclude-dir='.*[a-z]', --exclude-dir={deep,secrets/}`),
    'line',
    root,
  ),
  rg: line(
    start,
    'rg',
    someOf(`--hidden, --hidden, -u, -uu, -L, --no-ignore-vcs, --no-ignore-dot, --no-ignore-parent, --no-require-git,
      --no-hidden, --max-depth 1, --max-depth 2, -g '*.json', -g '*', -g 'src/**', -g '!secrets', -g '!*.{env,json}',
      -g '!src/deep/**', -g '!/secrets/', --iglob '*.JSON', -tts, -t json, -T json`),
    'line',
    root,
  ),
  ag: line(
    start,
    'ag',
    someOf(`--hidden, -u, -U, -a, -f, -n, --depth 1, --json, --ts, --ignore secrets, --ignore '*.env', -G '\\.md$'`),
    'line',
    root,
  ),
  ack: line(
    start,
    'ack',
    someOf('--follow, -n, --json, -t ts, --ignore-dir=secrets, --ignore-file=is:.env, --noignore-dir=node_modules'),
    'line',
    root,
  ),
  git: fc.oneof(
    line(
      start,
      oneOf(`git grep, git grep, git grep --cached, git grep --untracked, git grep --no-index, git grep --max-depth 0,
        git grep --untracked --no-exclude-standard, git grep --no-index --exclude-standard`),
      'line --',
      someOf(
        `src, ., .., '*.json', '*.ts', :/, ':!*.env', ':!secrets', ':(glob)*.json', ':(icase)*.JSON', ':^src/deep'`,
      ),
    ),
    line(
      start,
      oneOf('git ls-files -z, git ls-files -zco --exclude-standard, git ls-files -zco'),
      oneOf(`∅, src, '*.json'`),
      '| xargs -0r grep line',
    ),
  ),
  diff: line(
    oneOf('diff -rN, diff -N, diff -r, diff -rN -x secrets, diff -rN --exclude=".*", git diff --no-index'),
    oneOf('. ../empty, src ../empty, . ../outside, ../outside src'),
  ),
  find: line(
    start,
    oneOf('find ., find src, find -L ., find . -maxdepth 1, find . -maxdepth 2'),
    oneOf(`∅, ∅, -name secrets -prune -o, -path ./src -prune -o, '(' -name .git -o -name node_modules ')' -prune -o`),
    someOf(`-type f, -type f, -name '*.json', -name '*.ts', -iname '*.JSON', ! -name '.*', -not -path '*/secrets/*',
      '(' -name '*.md' -o -name 'p*' ')', -path './src/*', -type d`),
    oneOf(`-exec cat {} +, -exec grep line {} ';', -print0 | xargs -0r grep line, -print0 | xargs -0r grep -r line,
      -exec sh -c 'cat "$1"' _ {} ';', -exec grep -r line {} +, -print | while read -r f; do cat "$f"; done,
      -print, -exec ls -d {} +, -print | wc -l`),
  ),
  fdfind: line(
    start,
    'fdfind',
    someOf('-H, -H, -I, -u, -L, -tf, -td, -e json, -e ts, -E secrets, -d 1, --no-ignore-vcs'),
    oneOf('∅, ∅, env, . src'),
    oneOf('-x cat, -X grep -e line, -X grep -r line, -0 | xargs -0r cat, -l'),
  ),
};
