import type { Gate } from '../gate/gate';
import type { PastRecord } from '../gate/record';
import type { Session } from '../gate/session';
import { resultOf } from '../history/result';
import { subjectOf, type Action } from '../policy/action';
import type { Grant } from '../policy/context';
import type { PauseView } from '../views/card';
import type { DecisionView, SessionView } from '../views/panel';
import type { RuntimeHost } from './host';
import type { Services } from './services';
import type { PolicyService } from './settings/service';

const MAX_SUBJECT = 300;

export function isPlanning(session: Session, policies: PolicyService): boolean {
  return policies.at(session.cwd).approvalMode.value === 'plan' && !session.planApproved;
}

/** Plan mode has denied a call in this run, and so told the agent to present a plan, and no plan card has followed. */
function wasAskedForPlan({ recent, run }: Session): boolean {
  const isDeniedByMode = ({ verdict }: PastRecord): boolean => verdict.reasons.some(({ rule }) => rule === 'plan-mode');
  const last = recent.find((record) => record.run === run && (record.action.kind === 'plan' || isDeniedByMode(record)));
  return last !== undefined && last.action.kind !== 'plan';
}

export function sessionView(session: Session, gate: Gate, { host, policies }: Services): SessionView {
  const { id, agent, title, steps, run } = session;
  const status = gate.status(session);
  return {
    id,
    agent,
    title,
    steps,
    run,
    status,
    stepLimit: gate.stepLimit(session),
    awaitsPlan: isPlanning(session, policies) && status !== 'waiting' && wasAskedForPlan(session),
    approvedPlan: session.planApproved ? { text: session.plan } : undefined,
    children: session.children.inOrder().map(({ id, depth, names, task }) => ({
      id,
      depth,
      label: childLabel(names.at(-1), task),
    })),
    queued: gate
      .queued(session)
      .flatMap(({ id, call: { action } }) =>
        action.kind === 'child' ? { id, label: childLabel(action.childName, action.task) } : [],
      ),
    grants: session.grants.map(({ id, grant }) => ({ id, label: grantLabel(grant, host) })),
    recent: session.recent.map((record) => decisionView(record, host)),
  };
}

/** A paused session has a card for as long as it holds a call. */
export function pauseView(session: Session, gate: Gate, host: RuntimeHost): PauseView | undefined {
  const held = gate.held(session).map(({ call }) => truncate(shownSubject(call.action, host)));
  if (held.length === 0) return undefined;
  const limit = gate.stepLimit(session) ?? session.steps;
  return { session: session.id, who: session.agent, sessionTitle: session.title, limit, held };
}

function decisionView(record: PastRecord, host: RuntimeHost): DecisionView {
  const { id, run, time, action, verdict, amended = false, sandboxed } = record;
  const reasons = verdict.reasons
    .slice(0, 5)
    .map((reason) => ({ ...reason, part: reason.part && truncate(reason.part) }));
  return {
    id,
    run,
    time,
    kind: action.kind,
    subject: truncate(shownSubject(action, host)),
    result: resultOf(record),
    amended,
    ...(sandboxed && { sandboxed }),
    reasons,
  };
}

function childLabel(name: string | undefined, task: string | undefined): string {
  return truncate([name, task].filter(Boolean).join(': ')) || 'child';
}

function grantLabel(grant: Grant, host: RuntimeHost): string {
  if (grant.type === 'command') return grant.pattern;
  if (grant.type === 'host') return `Connections to ${grant.host}`;
  if (grant.type === 'server') return `Every tool that starts with ${grant.prefix}`;
  return grant.type === 'path' ? `Edits to ${host.shortPath(grant.path)}` : `Every call of ${grant.tool}`;
}

/** With its paths from the workspace folder. */
export function shownSubject(action: Action, host: RuntimeHost): string {
  return subjectOf('paths' in action ? { ...action, paths: action.paths.map((path) => host.shortPath(path)) } : action);
}

function truncate(text: string): string {
  return text.length > MAX_SUBJECT ? `${text.slice(0, MAX_SUBJECT)}…` : text;
}
