import { findProgram, traitsOf } from './programs';

export function isPackageManager(name: string): boolean {
  return traitsOf(name).scriptShortcuts !== undefined;
}

const isIn = (list = '', name: string): boolean => name !== '' && list.includes(name) && list.split(' ').includes(name);

/** The other ways to write a command: without its neutral options, and with or without a package manager's `run`. */
export function otherSpellings(words: readonly string[], start: number): string[][] {
  const program = words[start] ?? '';
  const row = findProgram(program, 'bash');
  if (!row?.program.neutral || row.name !== program) return [];
  const { neutral, scriptShortcuts } = row.program;
  let at = start + 1;
  const skipOptions = (): void => {
    for (;;) {
      const word = words[at] ?? '';
      const name = word.includes('=') ? word.slice(0, word.indexOf('=')) : word;
      if (isIn(neutral.values, name)) at += name === word ? 2 : 1;
      else if (isIn(neutral.flags, name)) at++;
      else return;
    }
  };
  skipOptions();
  if (!scriptShortcuts) return at === start + 1 ? [] : [[program, ...words.slice(at)]];
  const hasRun = words[at] === 'run' || words[at] === 'run-script';
  if (hasRun) {
    at++;
    skipOptions();
  }
  const rest = words.slice(at);
  const spellings = [[program, ...rest]];
  // `npm test` is `npm run test`, but `npm publish` is not `npm run publish`.
  if (hasRun || scriptShortcuts.includes(rest[0] ?? '')) spellings.push([program, 'run', ...rest]);
  return spellings;
}
