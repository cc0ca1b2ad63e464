import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../../common/text';
import type { PanelState, SessionView } from '../../../views/panel';
import { queueText, SENTENCES, stepsText } from '../../../views/wording';
import { Icon } from '../../common/icon';
import { Text } from '../../common/text';
import { markHidden } from '../../../common/hidden-characters';
import { Plan } from '../cards/plan';
import { ExpandableList } from '../expandable-list';
import { GuardedButton } from '../guarded-button';
import { openSetting, send } from '../host';
import { DecisionRow } from './decision';
import { Section } from './section';

/** Older sessions that are idle would only push the other sections out of sight. */
const LATEST = 3;

const STATUSES = {
  running: { name: 'play-circle', tone: 'allow' },
  waiting: { name: 'bell-dot', tone: 'ask' },
  paused: { name: 'debug-pause', tone: 'ask' },
  stopped: { name: 'stop-circle', tone: 'deny' },
  idle: { name: 'circle-large-outline' },
} as const;

function Children({ session }: { session: SessionView }): VNode {
  return (
    <ExpandableList label="Children" first={10}>
      {session.children.map(({ id, label, depth }) => (
        <li key={id} class="item" title={markHidden(label)}>
          {Array.from({ length: Math.min(depth, 5) - 1 }, () => (
            <span class="indent" />
          ))}
          <Icon name="type-hierarchy-sub" label={depth > 1 ? `Child at depth ${depth}` : 'Child'} />
          <Text class="grow clip" value={label} />
        </li>
      ))}
    </ExpandableList>
  );
}

function Queued({ session }: { session: SessionView }): VNode {
  return (
    <>
      <p class="muted">
        {queueText(session)}.{' '}
        <button class="link" onClick={() => openSetting('maxConcurrentChildren')}>
          Change the limit
        </button>
      </p>
      <ExpandableList label="Waiting children" first={5}>
        {session.queued.map(({ id, label }) => (
          <li key={id} class="item" title={markHidden(label)}>
            <Icon name="history" />
            <Text class="grow clip muted" value={label} />
          </li>
        ))}
      </ExpandableList>
    </>
  );
}

function Grants({ session }: { session: SessionView }): VNode {
  return (
    <ExpandableList label="Grants" first={10}>
      {session.grants.map(({ id, label }) => (
        <li key={id} class="item">
          <Icon name="key" />
          <Text class="grow code" value={label} />
          <GuardedButton
            class="link"
            label={`Revoke ${markHidden(label)}`}
            onPress={() => send({ type: 'revoke', session: session.id, grant: id })}
          >
            Revoke
          </GuardedButton>
        </li>
      ))}
    </ExpandableList>
  );
}

function ApprovedPlan({ session, text }: { session: string; text: string | undefined }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <div role="group" aria-label="Approved plan">
      <div class="item">
        <Icon name="checklist" />
        <span class="grow">{text === undefined ? 'Plan in the chat approved' : 'Plan approved'}</span>
        {text !== undefined && (
          <button class="link" aria-expanded={open} onClick={() => setOpen(!open)}>
            {open ? 'Hide' : 'Show'}
          </button>
        )}
        <GuardedButton class="link" label="Revoke the plan" onPress={() => send({ type: 'revokePlan', session })}>
          Revoke
        </GuardedButton>
      </div>
      {open && text !== undefined && (
        <div class="box">
          <Plan markdown={text} />
        </div>
      )}
    </div>
  );
}

function Session({ session, state: { undo }, now }: { session: SessionView; state: PanelState; now: number }): VNode {
  const { id, agent, title, status, steps, stepLimit, run, awaitsPlan, approvedPlan, recent } = session;
  const canUndoRun = recent.some((decision) => decision.run === run && undo[decision.id]?.status === 'ready');
  return (
    <div class="session" role="group" aria-label={markHidden(title ? `${agent}: ${title}` : agent)}>
      <div class="item">
        <Icon {...STATUSES[status]} />
        <span class="grow clip" title={markHidden(title)}>
          <Text as="strong" value={agent} /> <Text class="muted" value={title} />
        </span>
      </div>
      <div class="inside">
        <div class="facts">
          <span class="status">{status}</span>
          <span class="steps muted">{stepsText(session)}</span>
          {stepLimit !== null && <progress aria-hidden="true" max={stepLimit} value={steps} />}
          {canUndoRun && (
            <GuardedButton class="link" meaning={run} onPress={() => send({ type: 'undoRun', run })}>
              Undo this run
            </GuardedButton>
          )}
        </div>
        {awaitsPlan && (
          <div class="with-fix">
            <p class="muted">{SENTENCES.awaitsPlan}</p>
            <GuardedButton onPress={() => send({ type: 'approvePlan', session: id })}>Approve Plan</GuardedButton>
          </div>
        )}
        {approvedPlan && <ApprovedPlan session={id} text={approvedPlan.text} />}
        {status === 'stopped' && (
          <div class="with-fix">
            <p class="muted">{SENTENCES.stopped}</p>
            <GuardedButton onPress={() => send({ type: 'resume', session: id })}>Resume</GuardedButton>
          </div>
        )}
        <Children session={session} />
        {session.queued.length > 0 && <Queued session={session} />}
        {session.grants.length > 0 && <p class="caption">Allowed for this session</p>}
        <Grants session={session} />
        {recent.length > 0 && session.grants.length + session.children.length > 0 && <p class="caption">Recent</p>}
        <ExpandableList label="Recent decisions" first={5}>
          {recent.map((decision) => (
            <DecisionRow key={decision.id} decision={decision} undo={undo[decision.id]} now={now} />
          ))}
        </ExpandableList>
      </div>
    </div>
  );
}

export function Sessions({ state, now }: { state: PanelState; now: number }): VNode {
  const { sessions } = state;
  const [all, setAll] = useState(false);
  const shown = sessions.filter(
    ({ status, grants }, at) => all || at < LATEST || status !== 'idle' || grants.length > 0,
  );
  return (
    <Section title="Sessions" size={sessions.length}>
      {shown.map((session) => (
        <Session key={session.id} session={session} state={state} now={now} />
      ))}
      {(all || shown.length < sessions.length) && (
        <button class="link more" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? 'Hide earlier sessions' : `Show ${count(sessions.length - shown.length, 'earlier session')}`}
        </button>
      )}
      {sessions.length === 0 && <p class="muted">Prompt a connected agent, and its session shows here.</p>}
    </Section>
  );
}
