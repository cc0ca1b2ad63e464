// Plays CLIs against the real hook and the real background runtime.
import { randomUUID } from 'node:crypto';
import type { AgentId } from '../../../src/agents/constants';
import { resultOf } from '../../../src/history/result';
import { subjectOf } from '../../../src/policy/action';
import { writeFiles } from '../../rig/files';
import { endBackground, logEntries } from '../../support/background';
import { Scratch, type Ended, type HookOptions } from '../../support/window';

export const prefixed = (settings: object) =>
  Object.fromEntries(Object.entries(settings).map(([name, value]) => [`countersign.${name}`, value]));

/** `none`: the hook left the call to the agent. */
export function replyOf({ stdout, stderr, status }: Ended) {
  const printed = stdout ? JSON.parse(stdout) : {};
  const fields = printed.hookSpecificOutput ?? printed;
  return {
    decision: status === 2 ? 'deny' : (fields.permissionDecision ?? printed.decision ?? 'none'),
    told: fields.permissionDecisionReason ?? printed.reason ?? stderr,
  };
}

export class Machine {
  scratch!: Scratch;

  /** Replaces ~/.countersign/settings.json. */
  set(settings: object): void {
    const all = { withoutWindow: 'policy', snapshots: false, ...settings };
    writeFiles(this.scratch.state, { 'settings.json': prefixed(all) });
  }

  async event(name: string, fields: object = {}, options?: HookOptions) {
    const payload = { hook_event_name: name, session_id: 'session', cwd: this.scratch.folder, ...fields };
    return replyOf(await this.scratch.hook(payload, { event: name, cwd: this.scratch.folder, ...options }).ended);
  }

  prompt(prompt = 'Go') {
    return this.event('UserPromptSubmit', { prompt });
  }

  bash(command: string, fields: object = {}, options?: HookOptions) {
    const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: randomUUID(), ...fields };
    return this.event('PreToolUse', call, options);
  }

  gemini(command: string, options?: HookOptions) {
    const call = { session_id: 'gemini', tool_name: 'run_shell_command', tool_input: { command } };
    return this.event('BeforeTool', call, { agent: 'gemini' as AgentId, ...options });
  }

  async decisions(...commands: string[]): Promise<string[]> {
    const found = [];
    for (const command of commands) found.push((await this.bash(command)).decision);
    return found;
  }

  async log(): Promise<string[]> {
    return (await logEntries(this.scratch.state)).map((entry) => `${subjectOf(entry.action)}: ${resultOf(entry)}`);
  }
}

/** Call it in a `describe`. */
export function useMachine(): Machine {
  const machine = new Machine();
  beforeEach(() => void (machine.scratch = new Scratch()));
  afterEach(async () => {
    await endBackground(machine.scratch.state);
    await machine.scratch.remove();
  });
  return machine;
}
