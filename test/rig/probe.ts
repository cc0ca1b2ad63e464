import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type * as vscode from 'vscode';

/** Runs in the extension host, so it sees none of the test's variables. Its argument and result travel as JSON. */
export type InHost<A, R> = (api: typeof vscode, argument: A) => R | PromiseLike<R>;

/** The test's end of the extension in probe/. */
export class Probe {
  private readonly waiting = new Map<number, (reply: { value?: unknown; error?: string }) => void>();
  private calls = 0;

  constructor(private readonly socket: Socket) {
    createInterface(socket)
      .on('line', (line) => {
        const reply = JSON.parse(line);
        this.waiting.get(reply.id)?.(reply);
        this.waiting.delete(reply.id);
      })
      .on('error', () => socket.destroy());
    socket.on('close', () => this.waiting.forEach((settle) => settle({ error: 'The extension host has gone.' })));
  }

  async evaluate<A, R>(run: InHost<A, R>, argument?: A): Promise<R> {
    if (this.socket.destroyed) throw new Error('The extension host has gone.');
    const id = this.calls++;
    this.socket.write(JSON.stringify({ id, source: run.toString(), argument }) + '\n');
    const reply = await new Promise<{ value?: unknown; error?: string }>((settle) => this.waiting.set(id, settle));
    if (reply.error) throw new Error(reply.error);
    return reply.value as R;
  }
}
