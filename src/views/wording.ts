// The words that the panel and `countersign watch` both show.
import { ago } from '../common/ago';
import { count } from '../common/text';
import type { ApprovalMode } from '../policy/policy';
import type { Decision } from '../policy/verdict';
import type { CardView, FileView, PauseView } from './card';
import type { AgentView, Estimate, PanelState, SessionView } from './panel';

export const MODES: Record<ApprovalMode, string> = {
  ask: 'Ask for everything',
  autoEdits: 'Auto-approve file edits',
  autoAll: 'Auto-approve everything',
  plan: 'Plan first',
};

export const VERDICTS: Record<Decision, string> = { allow: 'Allowed', ask: 'Asks', deny: 'Denied' };

export const CHANGES: Record<FileView['change'], string> = {
  create: 'new',
  modify: '',
  delete: 'deleted',
  folder: 'new folder',
};

export const SANDBOX_STATES = { off: 'Off', checking: 'Checking…', on: 'On' };

export const SENTENCES = {
  awaitsPlan: 'It can change nothing until you approve its plan.',
  connection: 'The sandbox holds the connection until you answer. It was running:',
  consent: 'Your own settings apply until you accept.',
  consentTitle: 'Loosen your policy?',
  corrected: 'Allow runs your command instead, if the limits let it, and tells the agent.',
  emptyHistory: 'No estimate yet: your history is empty.',
  emptyPlan: 'The agent sent no text. Its plan is in the conversation.',
  noSandbox: 'The sandbox cannot run.',
  outside: 'Runs it this once with all your access: files, secrets and network',
  replaying: 'Replaying your history…',
  stopped: 'Its calls are denied until your next prompt.',
  untilSandbox: 'Until it can, commands get their usual cards and are not confined.',
};

export function allowLabel({ outdated, fromSandbox, offer }: CardView): string {
  if (outdated !== undefined) return 'Send back';
  if (fromSandbox === 'put-back') return 'Put back';
  // Without an offer a limit asks, and will ask again.
  return fromSandbox && offer ? 'Allow for this session' : 'Allow';
}

export function alertOf({ outdated, alert }: CardView): string | undefined {
  return outdated === undefined ? alert : `${outdated} The agent has to read the file again.`;
}

export const riskTitle = (files: number): string => `Work at risk in ${count(files, 'file')}`;

export const overwriteWarning = ({ moveTo = '' }: FileView): string =>
  `The move would overwrite ${moveTo}, which exists.`;

export const pauseTitle = ({ limit }: PauseView): string => `Paused after ${count(limit, 'step')}`;

export const resumeEffect = ({ held }: PauseView): string =>
  `Resume restarts the count, and the policy decides the held ${held.length === 1 ? 'call' : 'calls'} as usual.`;

export const queueText = ({ queued }: SessionView): string =>
  `${count(queued.length, 'child waits', 'children wait')} for a free place`;

export function stepsText({ steps, stepLimit }: SessionView): string {
  return stepLimit === null ? count(steps, 'step') : `${steps} of ${count(stepLimit, 'step')}`;
}

/** `start`, `saved` and `end` make one sentence. `denied` leads into the list of such calls. */
export function estimateText(estimate: Estimate): Record<'start' | 'saved' | 'end' | 'denied', string> {
  const { entries, cardsSaved, deniedCount, denied, unsure } = estimate;
  const notReplayed = unsure > 0 ? ` ${count(unsure, 'shortened call')} could not be replayed.` : '';
  return {
    start: `An estimate from your last ${count(entries, 'action')}: `,
    saved: `${count(cardsSaved, 'card')} saved`,
    end: (deniedCount === 0 ? ', and no denied call would run.' : '.') + notReplayed,
    denied: `${count(deniedCount, 'denied call')} would now run${deniedCount > denied.length ? ', such as:' : ':'}`,
  };
}

export function agentStatusText({ status, lastSeen }: AgentView, now: number): string {
  const seen = lastSeen === undefined ? undefined : `last seen ${ago(lastSeen, now)}`;
  if (status === 'connected') return seen ?? 'connected, not seen yet';
  const word = status === 'broken' ? 'broken' : 'not connected';
  return seen ? `${word}, ${seen}` : word;
}

interface EmptyText {
  /** Of the best agent. */
  readonly status: AgentView['status'];
  readonly title: string;
  readonly text: string;
}

/** What is shown while nothing waits. */
export function emptyText({ agents, autoApprove, mode }: PanelState): EmptyText {
  if (agents.some(({ status }) => status === 'connected')) {
    const text =
      autoApprove || mode === 'autoAll'
        ? 'A card appears only for a plan, or when a limit asks.'
        : 'When an agent needs your answer, its card appears here.';
    return { status: 'connected', title: 'Nothing is waiting', text };
  }
  const broken = agents.filter(({ status }) => status === 'broken').length;
  if (broken > 0) {
    const text = 'Until that is mended, calls can run with no card. See the warnings above.';
    return { status: 'broken', title: `${broken > 1 ? 'Every' : 'The'} connected agent is broken`, text };
  }
  const text = 'Until you connect one, nothing is gated. After that, its edits and commands wait here for your answer.';
  return { status: 'disconnected', title: 'No agent is connected', text };
}
