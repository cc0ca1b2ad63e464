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
  /** Absent for a read, which is left to the agent's own check. */
  readonly permissionDecision?: 'allow' | 'deny';
  readonly permissionDecisionReason?: string;
  readonly updatedInput?: Record<string, unknown>;
}

export async function socketOf(window: Window): Promise<string> {
  const pid = await window.evaluate(() => process.pid);
  const own = () => readRegistrations(stateFolder(window.home)).find((each) => each.pid === pid);
  return (await until('the registration', own)).socket;
}

/** Call it after `useWindow`. Each test gets a session whose prompt is the test's title. */
export function useCaller(window: Window): Caller {
  const caller = new Caller(window);
  beforeEach(function () {
    return caller.begin(this.currentTest!.title);
  });
  afterEach(() => caller.close());
  return caller;
}

/** One session. `close` ends it, and with it any card that a failed test has left. */
export class Caller {
  /** When the latest request reached the socket. */
  reachedAt = 0;
  private readonly connections: Socket[] = [];
  private session = '';
  private socket = '';

  constructor(private readonly window: Window) {}

  static open(window: Window, prompt: string): Promise<Caller> {
    return new Caller(window).begin(prompt);
  }

  /** Starts a new session, in the extension host that the window has now. */
  async begin(prompt: string): Promise<this> {
    this.socket = await socketOf(this.window);
    this.session = randomUUID();
    await this.send('UserPromptSubmit', { prompt });
    return this;
  }

  /** With `effect`, does that in the tool's place once the call is allowed, and reports the result. */
  async call(tool: string, input: object, effect?: () => void): Promise<Reply> {
    const call = { tool_name: tool, tool_input: input, tool_use_id: randomUUID() };
    const reply: Reply = JSON.parse((await this.send('PreToolUse', call)) || '{}').hookSpecificOutput ?? {};
    if (effect && reply.permissionDecision === 'allow') {
      effect();
      await this.send('PostToolUse', call);
    }
    return reply;
  }

  read(name: string): Promise<Reply> {
    return this.call('Read', { file_path: this.window.path(name) });
  }

  bash(command: string): Promise<Reply> {
    return this.call('Bash', { command });
  }

  write(name: string, content: string): Promise<Reply> {
    return this.call('Write', { file_path: this.window.path(name), content });
  }

  async close(): Promise<void> {
    await this.send('SessionEnd', {});
    for (const connection of this.connections.splice(0)) connection.destroy();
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
