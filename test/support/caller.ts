// Sends Claude Code's payloads straight to the socket of a test's own window. No tool runs, so cards come at once.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { readRegistrations } from '../../src/bridge/registry';
import { decodeReply, encodeRequest } from '../../src/bridge/wire';
import { stateFolder } from '../../src/common/state';
import { until, type Window } from '../rig';

export interface Reply {
  readonly permissionDecision: 'allow' | 'deny';
  readonly permissionDecisionReason?: string;
  readonly updatedInput?: Record<string, unknown>;
}

/** One session. `close` ends it, and with it any card that a failed test has left. */
export class Caller {
  /** When the latest request reached the socket. */
  reachedAt = 0;
  private readonly connections: Socket[] = [];
  private readonly session = randomUUID();

  private constructor(
    private readonly window: Window,
    private readonly socket: string,
  ) {}

  static async open(window: Window, prompt: string): Promise<Caller> {
    const pid = await window.evaluate(() => process.pid);
    const { socket } = await until('the registration', () =>
      readRegistrations(stateFolder(window.home)).find((each) => each.pid === pid),
    );
    const caller = new Caller(window, socket);
    await caller.send('UserPromptSubmit', { prompt });
    return caller;
  }

  async call(tool: string, input: object): Promise<Reply> {
    const stdout = await this.send('PreToolUse', { tool_name: tool, tool_input: input, tool_use_id: randomUUID() });
    return JSON.parse(stdout || '{}').hookSpecificOutput;
  }

  bash(command: string): Promise<Reply> {
    return this.call('Bash', { command });
  }

  write(name: string, content: string): Promise<Reply> {
    return this.call('Write', { file_path: this.window.path(name), content });
  }

  async close(): Promise<void> {
    await this.send('SessionEnd', {});
    for (const connection of this.connections) connection.destroy();
  }

  private async send(event: string, fields: object): Promise<string> {
    const payload = { hook_event_name: event, session_id: this.session, cwd: this.window.folder, ...fields };
    const request = encodeRequest({ id: randomUUID(), agent: 'claude', event }, Buffer.from(JSON.stringify(payload)));
    const connection = connect(this.socket);
    this.connections.push(connection);
    await once(connection, 'connect');
    this.reachedAt = Date.now();
    connection.write(request);
    // Empty lines come while the card waits.
    for await (const line of createInterface(connection)) if (line) return decodeReply(line)!.stdout;
    return '';
  }
}
