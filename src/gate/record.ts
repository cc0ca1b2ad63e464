import type { Edit } from '../edits/edit';
import { subjectOf, type Action } from '../policy/action';
import type { Effects } from '../policy/commands/effects';
import type { Verdict } from '../policy/verdict';
import type { Outcome } from './event';
import type { Card, Judgement, PendingCall } from './pending-call';

/** An action that is about to run. */
export interface ActionInfo {
  readonly id: string;
  readonly agent: string;
  readonly session: string;
  /** The same for every action since the person's last prompt. */
  readonly run: string;
  /** The workspace folder whose policy decided. */
  readonly folder: string | undefined;
  /** What really runs, after any amendment, with the folder that it runs in as `cwd`. */
  readonly action: Action;
  /** The agent edits VS Code's buffers, which reach the disk some time after it reports the end. */
  readonly inEditor?: boolean;
  /** The command runs confined. */
  readonly sandboxed?: true;
  /** Who allowed it. After `nobody`, the agent may still ask the person. */
  readonly by?: ActionRecord['by'];
  /** A command's effects, as they were when it was allowed. */
  readonly effects?: Effects;
  /** An edit's changes, after any amendment. */
  readonly edits?: readonly Edit[];
}

/** How a call was decided. Each call gets one record, and so does each correction of it that is denied. */
export interface ActionRecord extends Omit<ActionInfo, 'effects' | 'edits'> {
  /** When it arrived, in milliseconds since 1970. */
  readonly time: number;
  /** The agent's id for the call, which is the same if it is sent again. */
  readonly callId?: string;
  /** Pairs it with its `CallEnd`. */
  readonly key?: string;
  /** The policy's last verdict: `ask` for a card that was answered, and for a corrected command that command's own. */
  readonly verdict: Verdict;
  readonly decision: 'allow' | 'deny';
  /** `nobody`: the agent gave up, or there was no one to ask. An `allow` by nobody is left to the agent's own check. */
  readonly by: 'policy' | 'person' | 'nobody';
  /** How long it waited on a card. Absent if it had none. */
  readonly waitedMs?: number;
  /** The person changed it before allowing. */
  readonly amended?: boolean;
  /** The agent's own command, if the person corrected it. */
  readonly original?: Action;
  /** What the agent was told with an `allow`. */
  readonly message?: string;
  /** Only `autoEdits` allowed it, and it was passed on to VS Code, whose own check may still ask. */
  readonly byAutoEdits?: boolean;
}

/** An agent's report that a call has ended. */
export interface CallEnd {
  readonly session: string;
  readonly key: string;
  /** Absent if the agent does not say. */
  readonly succeeded?: boolean;
}

/** A record as a session lists it. One that was read back from the log may name a rule of another release. */
export type PastRecord = Omit<ActionRecord, 'verdict' | 'folder'> & { readonly verdict: Verdict<string> };

export function isWithdrawn({ by, decision }: Pick<PastRecord, 'by' | 'decision'>): boolean {
  return by === 'nobody' && decision === 'deny';
}

export function recordOf(
  pending: PendingCall | Card,
  outcome: Outcome,
  by: ActionRecord['by'],
  judged: Judgement | undefined,
): ActionRecord {
  const { id, time, session, call } = pending;
  const allowed = outcome.decision === 'allow' ? outcome : undefined;
  const action = judged?.action ?? call.action;
  const isCorrected = action.kind === 'command' && subjectOf(action) !== subjectOf(call.action);
  return {
    id,
    callId: call.id,
    key: call.key,
    agent: session.agent,
    session: session.id,
    run: session.run,
    folder: judged?.policy.folder,
    action,
    time,
    verdict: isCorrected && allowed && judged ? judged.verdict : outcome.verdict,
    decision: outcome.decision,
    by,
    ...(call.inEditor && { inEditor: true }),
    ...(allowed && judged?.verdict.sandboxed && { sandboxed: true }),
    ...('shownAt' in pending && { waitedMs: Date.now() - pending.shownAt }),
    ...(allowed?.amendment && { amended: true }),
    ...(isCorrected && { original: call.action }),
    ...(allowed?.message && { message: allowed.message }),
    ...(allowed?.by === 'autoEdits' && call.inEditor && { byAutoEdits: true }),
  };
}

/** Is called before and after each allowed edit and command. The snapshot recorder is one. */
export interface ActionObserver {
  /** The reply to the agent waits for this. Resolves to why no snapshot covers the action, if none does. Never rejects. */
  before(info: ActionInfo): Promise<string | undefined>;
  /** `reported` is false when the run ended before the agent reported the tool's result. */
  after(id: string, reported: boolean): void;
}
