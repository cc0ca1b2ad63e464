import { randomUUID } from 'node:crypto';
import type { AgentId } from '../../../src/agents/constants';
import { createHookHandler } from '../../../src/agents/hook-handler';
import type { Call, EventSource, LifecycleEvent, Outcome } from '../../../src/gate/event';

export type Dialect = AgentId | 'local';

const verdict = { decision: 'ask', reasons: [] } as const;
export const allow = (more: Partial<Extract<Outcome, { decision: 'allow' }>> = {}): Outcome => ({
  decision: 'allow',
  by: 'person',
  verdict,
  ...more,
});
export const deny = (message: string): Outcome => ({ decision: 'deny', verdict, message });

/** The real hook handler, in front of a gate that notes what it is given and ends every call with `outcome`. */
export class HandlerHarness {
  outcome = allow();
  /** What the gate has to say of a result. */
  explanation: string | undefined;
  /** The exit status for the last call. 2 denies it. */
  status = 0;
  readonly heard: { source: EventSource; call?: Call; notice?: LifecycleEvent }[] = [];
  /** The exit status for the last `call`. 2 denies it. */
  status = 0;
  readonly seen: AgentId[] = [];
  private readonly handleHook = createHookHandler(
    {
      call: async (source, call) => (this.heard.push({ source, call }), this.outcome),
      notify: (source, notice) => (this.heard.push({ source, notice }), this.explanation),
    },
    { shell: () => 'bash', onSeen: (agent) => this.seen.push(agent) },
  );

  get calls(): Call[] {
    return this.heard.flatMap(({ call }) => call ?? []);
  }

  send(agent: AgentId, event: string, payload: unknown) {
    return this.handleHook({ id: randomUUID(), agent, event, payload }, new AbortController().signal);
  }

  /** Sends a tool call in /work, and gives the parsed reply. `fields` are added to the payload. */
  async call(dialect: Dialect, tool: string, input: unknown, fields: Record<string, unknown> = {}) {
    const before = dialect === 'gemini' ? 'BeforeTool' : dialect === 'copilot' ? 'preToolUse' : 'PreToolUse';
    const event = String(fields.hook_event_name ?? before);
    const payload =
      dialect === 'copilot'
        ? { sessionId: 's', toolName: tool, toolArgs: input }
        : { hook_event_name: event, session_id: 's', tool_name: tool, tool_input: input };
    const agent = dialect === 'local' ? 'copilot' : dialect;
    const { stdout, status } = await this.send(agent, event, { cwd: '/work', ...payload, ...fields });
    this.status = status;
    return stdout === '' ? undefined : JSON.parse(stdout);
  }
}

export const patchOf = (...lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
