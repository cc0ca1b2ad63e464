// The built `countersign watch` in a pseudo-terminal, on a scratch home and project.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { writeFiles } from '../rig/files';
import { Terminal, type TerminalOptions } from '../rig/terminal';
import type { Reply } from './caller';
import { INSTALLATION, type Scratch } from './window';

export const WATCH = [INSTALLATION.runtime, join(INSTALLATION.extension, 'dist/cli.js'), 'watch'];

/** The mark before the keys, once they count. */
const READY = /^ ❯ /m;

export function settingsText(settings: Record<string, unknown>): string {
  const keyed = Object.entries(settings).map(([name, value]) => [`countersign.${name}`, value]);
  return JSON.stringify(Object.fromEntries(keyed), null, 2);
}

export function setUserSettings(scratch: Scratch, settings: Record<string, unknown>): void {
  writeFiles(scratch.state, { 'settings.json': settingsText(settings) });
}

export async function openWatch(scratch: Scratch, options: Partial<TerminalOptions> = {}): Promise<Terminal> {
  const env = { ...scratch.env, HOME: scratch.home, ...options.env };
  const terminal = await Terminal.open(WATCH, { cwd: scratch.folder, ...options, env });
  await terminal.shows('Countersign');
  return terminal;
}

/** Presses a key as a patient person does: once the screen shows what it is for, and that keys count. */
export async function press(terminal: Terminal, key: string, ...shown: (string | RegExp)[]): Promise<void> {
  await terminal.shows(...shown, READY);
  terminal.type(key);
}

/** Claude Code's side of a session, through the real launcher and hook. */
export class HookedSession {
  private readonly id = randomUUID();

  constructor(
    private readonly scratch: Scratch,
    private readonly folder = scratch.folder,
  ) {}

  async prompt(prompt: string): Promise<void> {
    await this.send('UserPromptSubmit', { prompt }).ended;
  }

  /** With `effect`, does that in the tool's place once the call is allowed, and reports the result. */
  async call(tool: string, input: object, effect?: () => void): Promise<Reply> {
    const call = { tool_name: tool, tool_input: input, tool_use_id: randomUUID() };
    const { stdout, stderr, status } = await this.send('PreToolUse', call).ended;
    // Claude Code takes this status as a denial.
    if (status === 2) return { permissionDecision: 'deny', permissionDecisionReason: stderr };
    const reply: Reply = JSON.parse(stdout || '{}').hookSpecificOutput ?? {};
    if (effect && reply.permissionDecision === 'allow') {
      effect();
      await this.send('PostToolUse', call).ended;
    }
    return reply;
  }

  bash(command: string): Promise<Reply> {
    return this.call('Bash', { command });
  }

  private send(event: string, fields: object) {
    const payload = { hook_event_name: event, session_id: this.id, cwd: this.folder, ...fields };
    return this.scratch.hook(payload, { event });
  }
}
