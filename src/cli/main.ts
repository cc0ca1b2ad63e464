import { version } from '../../package.json';
import { print, warn } from './output';
import { messageOf } from '../common/errors';

interface Command {
  readonly usage: string;
  /** Returns the exit status. */
  run(args: string[]): number | Promise<number>;
}

const COMMANDS = new Map<string, { about: string; load(): Promise<Command> }>([
  ['connect', { about: "Add the hooks to agents' settings", load: () => import('./connect') }],
  ['status', { about: 'Say what is gated, and by which policy', load: () => import('./status') }],
  ['init', { about: 'Set up a policy for this project, or for you', load: () => import('./init') }],
  ['watch', { about: "Show and answer this folder's cards in the terminal", load: () => import('./watch') }],
  ['accept', { about: "Answer what the project's settings would loosen", load: () => import('./accept') }],
  ['undo', { about: 'Restore the files that an agent changed', load: () => import('./undo') }],
  ['check', { about: 'Say what the policy decides for a command or a file', load: () => import('./check') }],
  ['test', { about: 'Try the policy on its countersign.examples', load: () => import('./test') }],
  ['run', { about: 'Run a command line in the sandbox', load: () => import('./run') }],
  ['log', { about: 'Print the decision log', load: () => import('./log') }],
  ['replay', { about: 'Estimate what other settings would have changed', load: () => import('./replay') }],
  ['disconnect', { about: "Remove the hooks from agents' settings", load: () => import('./disconnect') }],
]);

const USAGE = `countersign COMMAND [OPTIONS]

${[...COMMANDS].map(([name, { about }]) => `  ${name.padEnd(12)}${about}`).join('\n')}

  --help      This text, or after a command that command's options
  --version   The version`;

function isHelp(arg: string | undefined): boolean {
  return arg === '--help' || arg === '-h';
}

async function run([name, ...args]: string[]): Promise<number> {
  if (name === 'help' && args.length > 0) return run([...args, '--help']);
  const command = await COMMANDS.get(name ?? '')?.load();
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (command && !options.some(isHelp)) return command.run(args);
  if (command) print(`Usage: ${command.usage}`);
  else if (name === 'help' || isHelp(name)) print(`Usage: ${USAGE}`);
  else if (name === '--version' || name === '-v') print(version);
  else {
    if (name !== undefined) warn(`countersign: "${name}" is not a command.`);
    process.stderr.write(`Usage: ${USAGE}\n`);
    return 2;
  }
  return 0;
}

/** Node's words for these two mistakes are meant for programmers. */
function explained(error: unknown, [command = '']: string[]): string {
  const { code, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  const message = messageOf(error).replaceAll('\n', ' ');
  if (code === 'ENOENT' && syscall === 'uv_cwd') return 'The current folder no longer exists.';
  if (code !== 'ERR_PARSE_ARGS_UNKNOWN_OPTION') return message;
  return `${message.replace(/\. To specify a positional.*/, '')}. See countersign ${command} --help.`;
}

/** Resolves to the exit status. */
export function main(args: string[]): Promise<number> {
  return run(args).catch((error: unknown) => {
    warn(`countersign: ${explained(error, args)}`);
    return 2;
  });
}
