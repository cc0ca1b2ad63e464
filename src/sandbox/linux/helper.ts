import { spawn, type ChildProcess } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { Server, type Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { attempt } from '../../common/errors';
import type { Address, HelperRequest, Listening } from './helper-messages';

/** The window's end of a session's helper, which holds the network and the processes that its commands share. */
export class Helper {
  /** Of the first process in the namespaces. Rejects with bubblewrap's own words if it could not make them. */
  readonly pid: Promise<number>;
  /** Resolves to what it printed. */
  readonly ended: Promise<string>;
  private readonly process: ChildProcess;
  private readonly waiting = new Map<number, (server: Server | undefined) => void>();
  private requests = 0;

  /** `spareFolder` is any empty folder. */
  constructor(bwrap: string, script: string, spareFolder: string) {
    const options = [
      ...['--unshare-user', '--unshare-net', '--unshare-pid', '--die-with-parent', '--new-session', '--chdir', '/'],
      // The kernel lets each command mount a /proc of its own only while a whole one is in view.
      ...['--dev-bind', '/', '/', '--proc', '/proc', '--dev-bind', '/proc', spareFolder, '--info-fd', '4'],
    ];
    this.process = spawn(bwrap, [...options, process.execPath, script], {
      env: { ELECTRON_RUN_AS_NODE: '1', LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc', 'pipe'],
      // Ctrl+C in the terminal of `countersign run` is not for the helper.
      detached: true,
    });
    const [, , errors, , info] = this.process.stdio as Readable[];
    const exited = new Promise<string>((resolve) =>
      this.process.on('exit', () => resolve('')).on('error', ({ message }) => resolve(message)),
    );
    this.ended = Promise.all([exited, errors && text(errors)]).then((all) => all.join('').trim());
    void this.ended.then(() => this.waiting.forEach((resolve) => resolve(undefined)));
    this.pid = Promise.resolve(info && text(info)).then(async (json) => {
      const pid = /"child-pid": *(\d+)/.exec(json ?? '')?.[1];
      if (pid === undefined) throw new Error(await this.ended);
      return Number(pid);
    });
    this.process.on('message', ({ id }: Listening, server) => {
      this.waiting.get(id)?.(server instanceof Server ? server.on('error', () => undefined) : undefined);
      this.waiting.delete(id);
    });
  }

  /** A server on the session's loopback. Undefined if the address is taken, or the helper is gone. */
  listen(address: Address): Promise<Server | undefined> {
    const id = this.requests++;
    return new Promise((resolve) => {
      this.waiting.set(id, resolve);
      this.send({ type: 'listen', id, ...address }, undefined, () => resolve(undefined));
    });
  }

  /** Joins a connection of the machine's to a server on the session's loopback. */
  connect(socket: Socket, address: Address): void {
    this.send({ type: 'connect', ...address }, socket, () => socket.destroy());
  }

  /** Kills the processes that have this argument. */
  killCommand(argument: string): void {
    this.send({ type: 'kill', argument }, undefined, () => undefined);
  }

  /** `pid` is its number in the session. */
  killProcess(pid: number): void {
    this.send({ type: 'killOne', pid }, undefined, () => undefined);
  }

  kill(): void {
    this.process.kill('SIGKILL');
  }

  private send(request: HelperRequest, socket: Socket | undefined, onError: () => void): void {
    this.process.send(request, socket, (error) => error && onError());
  }
}

/** Whether more runs in the namespaces than their first process and the helper. */
export function hasCommands(pid: number): boolean {
  const names = attempt(() => readdirSync(`/proc/${pid}/root/proc`)) ?? [];
  return names.filter((name) => /^\d+$/.test(name)).length > 2;
}
