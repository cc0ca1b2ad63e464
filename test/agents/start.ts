import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { CACHE } from '../rig/cache';
import { withEtc } from '../support/etc';
import { CLIS, installName, type Cli } from './clis';

/** Where a CLI runs: a scratch home and project, and the scripted model's address. */
export interface Place {
  readonly home: string;
  readonly folder: string;
  readonly url: string;
  readonly env?: Record<string, string>;
  /** A scratch folder whose folders the CLI sees in /etc. */
  readonly etc?: string;
}

export interface Started {
  readonly process: ChildProcessWithoutNullStreams;
  /** All that it printed, once it has ended. */
  readonly ended: Promise<string>;
  stop(): void;
}

export const programOf = (cli: Cli): string => join(CACHE, installName(cli), 'node_modules', '.bin', cli.id);

/** Built from nothing. */
export function environmentOf(cli: Cli, { home, url, env }: Place): Record<string, string> {
  const PATH = [dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
  return { PATH, HOME: home, SHELL: '/bin/bash', LANG: 'C.UTF-8', ...cli.env(url), ...env };
}

export function start(cli: Cli, args: readonly string[], place: Place): Started {
  const [program, ...words] = [...(place.etc ? withEtc(place.etc) : []), programOf(cli), ...args];
  const child = spawn(program, words, { cwd: place.folder, env: environmentOf(cli, place), detached: true });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  const stop = () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, 'SIGKILL');
  };
  return { process: child, ended: once(child, 'close').then(() => output), stop };
}

/** Codex's app server, which is what its own editor extension and its approval prompts talk to. */
export async function codexServer(place: Place) {
  const server = start(CLIS.codex, ['app-server'], place);
  const lines = createInterface(server.process.stdout)[Symbol.asyncIterator]();
  const send = (message: object) => server.process.stdin.write(`${JSON.stringify(message)}\n`);
  const next = async () => {
    const { value, done } = await lines.next();
    if (done) throw new Error(`Codex ended early:\n${await server.ended}`);
    return JSON.parse(value);
  };
  const ask = async (method: string, params: object) => {
    send({ id: method, method, params });
    let message = await next();
    while (message.id !== method) message = await next();
    if (message.error) throw new Error(`${method}: ${message.error.message}`);
    return message.result;
  };
  await ask('initialize', { clientInfo: { name: 'tests', version: '1' } });
  send({ method: 'initialized' });
  return { ...server, ask, next };
}

/** Does in the scratch home what Codex leaves to its user. */
export async function trustCodexHooks(place: Place): Promise<void> {
  const server = await codexServer(place);
  try {
    const { data } = await server.ask('hooks/list', { cwds: [place.folder] });
    for (const { key, currentHash } of data[0].hooks) {
      const entry = `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`;
      appendFileSync(join(place.home, '.codex', 'config.toml'), entry);
    }
  } finally {
    server.stop();
  }
}
