import { homedir } from 'node:os';
import type { Shell } from '../policy/action';
import { dangersOf, isSystemOrHome, type PathChecks } from '../policy/commands/danger';
import { emptyMachine } from '../policy/commands/machine-view';
import { absolute } from '../policy/paths/path';
import { type DangerousCategory, RULES } from '../policy/rules';
import { analyze, MAX_COMMAND_BYTES } from '../shell/analyze';
import { hidesCommand } from '../shell/part';

export interface CheckOptions {
  /** Default: `bash`. */
  readonly shell?: Shell;
  /** Where it would run. Without it, a relative path is never taken for a system folder. */
  readonly cwd?: string;
  /** Default: this user's. */
  readonly home?: string;
}

/** `unparsed`: some of the command could not be read, so it cannot be called safe. */
export type CommandCheck =
  | { readonly safe: true }
  | { readonly safe: false; readonly reason: string; readonly category: DangerousCategory | 'unparsed' };

/** Whether a command is in one of the dangerous categories. It needs no policy and does not look at the disk. */
export function checkCommand(
  command: string,
  { shell = 'bash', cwd, home = homedir() }: CheckOptions = {},
): CommandCheck {
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    return { safe: false, reason: 'The command is longer than 256 KiB.', category: 'unparsed' };
  }
  const windows = /^[a-z]:/i.test(home);
  const machine = emptyMachine(absolute(home, windows), windows);
  const checks: PathChecks = {
    pathsOf: (file) => [machine.resolve(file.path, file.cwd)].filter((path) => path !== null),
    isSystemOrHome: (path) => isSystemOrHome(path, machine.home),
    isFolder: (path) => path === machine.home,
  };
  const { parts } = analyze(command, shell, cwd === undefined ? null : absolute(cwd, windows), machine);
  const [category] = parts.flatMap((part) => dangersOf(part, checks));
  if (category) return { safe: false, reason: RULES[category].message, category };
  const hidden = parts.flatMap(({ doubts }) => doubts).find(hidesCommand);
  return hidden ? { safe: false, reason: hidden.message, category: 'unparsed' } : { safe: true };
}
