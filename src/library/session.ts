import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { Call, EventSource } from '../gate/event';
import type { Gate } from '../gate/gate';
import { reasonText } from '../gate/outcome';
import type { Action } from '../policy/action';
import type { ApprovalMode } from '../policy/policy';
import { reasonFor, verdictOf } from '../policy/reason';
import type { Approver } from './approver';
import type { ApprovalLoop } from './approval-loop';
import { denyMalformed } from './malformed';
import { actionOf, scopeReason, type ScopePolicy, type Tool } from './scope';
import type { AgentSession, Result } from './types';

/** What a top session shares with its children. */
export interface SharedState {
  readonly gate: Gate;
  readonly approvalLoop: ApprovalLoop;
  readonly approver: Approver | undefined;
  readonly scopePolicy: ScopePolicy;
  readonly maxTurns: number;
  mode(): ApprovalMode;
  onEnd(): void;
}

const ENDED = verdictOf([reasonFor('ended')]);

export class LibrarySession implements AgentSession {
  turns = 0;
  private readonly ended = new AbortController();

  constructor(
    private readonly shared: SharedState,
    private readonly source: EventSource,
    private readonly agentName: string | undefined,
  ) {
    // Each waiting call listens, and an agent may make many at once.
    setMaxListeners(0, this.ended.signal);
  }

  get mode(): ApprovalMode {
    return this.shared.mode();
  }

  nextTurn(): boolean {
    const { maxTurns, approver } = this.shared;
    const hasTurn = this.turns < maxTurns;
    if (hasTurn) this.turns++;
    else approver?.status(`Stopped after ${maxTurns} turns, the most that maxTurns allows.`);
    return hasTurn;
  }

  prompt(text: string): void {
    this.shared.gate.notify(this.source, { type: 'prompt', text });
  }

  check(action: Action): Promise<Result> {
    return this.call({ action });
  }

  async checkTool(tool: Tool, action: Action = actionOf(tool)): Promise<Result> {
    const presetReason = scopeReason(this.shared.scopePolicy, tool, this.agentName);
    return this.call({ action: { ...action, tool: tool.name }, presetReason });
  }

  async startChild(task: string, agentName?: string): Promise<Result & { child?: AgentSession }> {
    const result = await this.call({ action: { kind: 'child', task, childName: agentName }, marksChild: true });
    if (!result.allowed) return result;
    const source = { ...this.source, child: { id: randomUUID(), name: agentName } };
    this.shared.gate.notify(source, { type: 'childStart' });
    return { ...result, child: new LibrarySession(this.shared, source, agentName ?? this.agentName) };
  }

  async question(text: string, choices?: readonly string[]): Promise<string | undefined> {
    return this.shared.approver?.question(text, choices);
  }

  end(): void {
    this.ended.abort();
    this.shared.gate.notify(this.source, { type: this.source.child ? 'childStop' : 'end' });
    if (!this.source.child) this.shared.onEnd();
  }

  private async call({ action, ...rest }: Pick<Call, 'action' | 'presetReason' | 'marksChild'>): Promise<Result> {
    const { gate, approvalLoop, approver } = this.shared;
    const refusal = this.ended.signal.aborted ? ENDED : denyMalformed(action);
    if (refusal) return { allowed: false, verdict: refusal, message: reasonText(refusal) };

    const id = randomUUID();
    const call = { ...rest, id, key: id, action: { ...action, agentName: this.agentName ?? action.agentName } };
    const replied = gate.call(this.source, call, this.ended.signal);
    // A change of mode can decide the call while the approver is still thinking.
    const outcome = await Promise.race([replied, approvalLoop.run(id).then(() => replied)]);
    gate.notify(this.source, { type: 'result', key: id });
    if (outcome.decision === 'allow') return { allowed: true, verdict: outcome.verdict };
    approver?.status(outcome.message);
    return { allowed: false, verdict: outcome.verdict, message: outcome.message };
  }
}
