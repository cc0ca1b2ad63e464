import type { Dialect } from './part';
import { findCmdlet, findProgram, traitsOf } from './programs';
import { quoted } from './word';

/** The command line that has these words. */
export function commandFrom(words: readonly string[], dialect: Dialect): string {
  if (dialect === 'bash') return words.map(quoted).join(' ');
  if (dialect === 'cmd') return words.map((word) => (quoted(word) === word ? word : `"${word}"`)).join(' ');
  // Left bare, `-Name:value` is a parameter, `a,b` a list, and `$HOME` that folder.
  const quote = (word: string): string =>
    /^(?:[\w=:/\\.*~?%-]|\$\w|,(?=\w))+$/.test(word) ? word : `"${word.replace(/["`\u201C-\u201E]|\$(?!\w)/g, '`$&')}"`;
  return (words[0] === '.' ? '' : '& ') + words.map(quote).join(' ');
}

/**
 * Whether a pattern's first word names what a PowerShell command's does: in any case, `npm` for `npm.cmd`, and a cmdlet
 * for its aliases. An alias covers only itself, since `rm` or `sort` in a pattern may be meant for Bash.
 */
export function namesSameProgram(wanted: string, given: string): boolean {
  const [name, other] = [wanted.toLowerCase(), given.toLowerCase()];
  if (name === other) return true;
  const bare = other.replace(/\.(?:exe|cmd|bat)$/, '');
  if (bare !== other) return name === bare && !findCmdlet(name);
  return name.includes('-') && findCmdlet(name) !== undefined && findCmdlet(name)?.name === findCmdlet(other)?.name;
}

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
