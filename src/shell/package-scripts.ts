/** For each package manager, the words that only choose a package or make it quieter, and how many words each takes. */
const SELECTORS: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  npm: {
    '-w': 2,
    '--workspace': 2,
    '--prefix': 2,
    '--workspaces': 1,
    '-ws': 1,
    '-s': 1,
    '--silent': 1,
    '--if-present': 1,
  },
  pnpm: {
    '--filter': 2,
    '-F': 2,
    '-C': 2,
    '--dir': 2,
    '-r': 1,
    '--recursive': 1,
    '-w': 1,
    '--workspace-root': 1,
    '--parallel': 1,
    '--stream': 1,
    '-s': 1,
    '--silent': 1,
    '--if-present': 1,
  },
  yarn: { workspace: 2, '--cwd': 2, '-s': 1, '--silent': 1 },
  bun: { '--filter': 2, '-F': 2, '--cwd': 2, '--silent': 1 },
};

const byManager = new Map(Object.entries(SELECTORS));

/** The other ways to write a package manager's command: without its selectors, and with or without `run`. */
export function otherSpellings(words: readonly string[], start: number): string[][] {
  const manager = words[start] ?? '';
  const selectors = byManager.get(manager);
  if (!selectors) return [];
  let at = start + 1;
  const skipSelectors = (): void => {
    for (;;) {
      const [name = '', value] = (words[at] ?? '').split('=', 2);
      if (!Object.hasOwn(selectors, name)) return;
      at += value === undefined ? (selectors[name] ?? 1) : 1;
    }
  };
  skipSelectors();
  const hasRun = words[at] === 'run' || words[at] === 'run-script';
  if (hasRun) {
    at++;
    skipSelectors();
  }
  const rest = words.slice(at);
  // `npm publish` is not `npm run publish`, and `bun test` is bun's own test runner.
  const isScript = hasRun || (manager !== 'bun' && (rest[0] === 'test' || rest[0] === 'start'));
  return isScript
    ? [
        [manager, ...rest],
        [manager, 'run', ...rest],
      ]
    : [[manager, ...rest]];
}
