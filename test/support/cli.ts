// Runs the command line in this process, which is far quicker than starting one for each case.
import { Readable } from 'node:stream';
import { mock } from 'node:test';
import { main } from '../../src/cli/main';
import { homeAt } from './platform';

export interface CliOptions {
  readonly cwd: string;
  /** The whole environment. It must have a scratch HOME. */
  readonly env: { readonly HOME: string } & Record<string, string>;
  readonly input?: string;
}

export function setEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

/** Does `work` with this working folder and environment, and then puts the real ones back. */
export async function asProcess<T>({ cwd, env }: CliOptions, work: () => T | Promise<T>): Promise<T> {
  const before = { cwd: process.cwd(), env: { ...process.env } };
  process.chdir(cwd);
  setEnvironment({ ...homeAt(env.HOME), ...env });
  try {
    return await work();
  } finally {
    process.chdir(before.cwd);
    setEnvironment(before.env);
  }
}

export async function runCli(args: string[], options: CliOptions) {
  const output = { stdout: '', stderr: '' };
  const { isTTY } = process.stdout;
  const mocks = [
    mock.getter(process, 'stdin', () => Readable.from([options.input ?? ''], { objectMode: false })),
    mock.method(process.stdout, 'write', (text: string) => (output.stdout += text)),
    mock.method(process.stderr, 'write', (text: string) => (output.stderr += text)),
  ];
  process.stdout.isTTY = false;
  try {
    return { status: await asProcess(options, () => main(args)), ...output };
  } finally {
    process.stdout.isTTY = isTTY;
    for (const each of mocks) each.mock.restore();
  }
}
