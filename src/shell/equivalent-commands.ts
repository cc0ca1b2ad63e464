import { setOf } from './word';

const PACKAGE_MANAGERS = setOf('npm pnpm yarn bun');

/** The options before a subcommand that only choose a folder or a package, or change how much is printed. */
const NEUTRAL_OPTIONS: Readonly<Record<string, { readonly values?: string; readonly flags?: string }>> = {
  npm: { values: '-w --workspace --prefix', flags: '--workspaces -ws -s --silent --if-present' },
  pnpm: {
    values: '--filter -F -C --dir',
    flags: '-r --recursive -w --workspace-root --parallel --stream -s --silent --if-present',
  },
  yarn: { values: 'workspace --cwd', flags: '-s --silent' },
  bun: { values: '--filter -F --cwd', flags: '--silent' },
  git: { values: '-C', flags: '-P --no-pager --no-optional-locks --literal-pathspecs --no-advice' },
  make: { values: '-C --directory', flags: '-s --silent --no-print-directory' },
  go: { values: '-C' },
  cargo: { flags: '-q --quiet -v --verbose --locked --offline --frozen' },
  uv: { values: '--directory --project', flags: '-q --quiet --offline' },
  poetry: { values: '-C --directory', flags: '-q --quiet' },
};

const byProgram = new Map(
  Object.entries(NEUTRAL_OPTIONS).map(([name, { values = '', flags = '' }]) => [
    name,
    { values: setOf(values), flags: setOf(flags) },
  ]),
);

export function isPackageManager(name: string): boolean {
  return PACKAGE_MANAGERS.has(name);
}

/** The other ways to write a command: without its neutral options, and with or without a package manager's `run`. */
export function otherSpellings(words: readonly string[], start: number): string[][] {
  const program = words[start] ?? '';
  const neutral = byProgram.get(program);
  if (!neutral) return [];
  let at = start + 1;
  const skipOptions = (): void => {
    for (;;) {
      const [name = '', value] = (words[at] ?? '').split('=', 2);
      if (name !== '' && neutral.values.has(name)) at += value === undefined ? 2 : 1;
      else if (name !== '' && neutral.flags.has(name)) at++;
      else return;
    }
  };
  skipOptions();
  if (!isPackageManager(program)) return at === start + 1 ? [] : [[program, ...words.slice(at)]];
  const hasRun = words[at] === 'run' || words[at] === 'run-script';
  if (hasRun) {
    at++;
    skipOptions();
  }
  const rest = words.slice(at);
  // `npm publish` is not `npm run publish`, and `bun test` is bun's own test runner.
  const isScript = hasRun || (program !== 'bun' && (rest[0] === 'test' || rest[0] === 'start'));
  return isScript
    ? [
        [program, ...rest],
        [program, 'run', ...rest],
      ]
    : [[program, ...rest]];
}
