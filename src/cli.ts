#!/usr/bin/env node
import { version } from '../package.json';
import { print, warn } from './cli/output';
import { messageOf } from './common/errors';

interface Command {
  readonly usage: string;
  /** Returns the exit status. */
  run(args: string[]): number | Promise<number>;
}

const COMMANDS = new Map<string, { about: string; load(): Promise<Command> }>([
  ['check', { about: 'Say what the policy decides for a command or a file', load: () => import('./cli/check') }],
  ['test', { about: 'Try the policy on its countersign.examples', load: () => import('./cli/test') }],
  ['log', { about: 'Print the decision log', load: () => import('./cli/log') }],
  ['replay', { about: 'Estimate what other settings would have changed', load: () => import('./cli/replay') }],
  ['disconnect', { about: "Remove the hooks from agents' settings", load: () => import('./cli/disconnect') }],
]);

const USAGE = `countersign COMMAND [OPTIONS]

${[...COMMANDS].map(([name, { about }]) => `  ${name.padEnd(12)}${about}`).join('\n')}

  --help      This text, or after a command that command's options
  --version   The version`;

function isHelp(arg: string | undefined): boolean {
  return arg === '--help' || arg === '-h';
}

function printAndSucceed(text: string): number {
  print(text);
  return 0;
}

async function main([name, ...args]: string[]): Promise<number> {
  if (name === '--version' || name === '-v') return printAndSucceed(version);
  if (name === 'help' && args.length > 0) return main([...args, '--help']);
  if (name === 'help' || isHelp(name)) return printAndSucceed(`Usage: ${USAGE}`);
  const command = await COMMANDS.get(name ?? '')?.load();
  if (!command) {
    if (name !== undefined) warn(`countersign: "${name}" is not a command.`);
    process.stderr.write(`Usage: ${USAGE}\n`);
    return 2;
  }
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return options.some(isHelp) ? printAndSucceed(`Usage: ${command.usage}`) : command.run(args);
}

// A reader such as `head` may close the pipe early. That needs no message, but the output is incomplete.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') warn(`countersign: ${error.message}`);
  process.exit(2);
});

main(process.argv.slice(2)).then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    warn(`countersign: ${messageOf(error).replaceAll('\n', ' ')}`);
    process.exitCode = 2;
  },
);
