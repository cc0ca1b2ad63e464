// The page for when no card is shown: warnings, agents and sessions, with the menus that act on them.
import { RESULTS } from '../../common/results';
import { count } from '../../common/text';
import type { PanelMessage } from '../../views/messages';
import { ruleText } from '../../views/offer';
import type { AgentView, DecisionView, PanelState, SessionView, Warning } from '../../views/panel';
import { agentStatusText, emptyText, queueText, SENTENCES, stepsText } from '../../views/wording';
import { SHORT_ID_LENGTH } from '../ids';
import { menuOf } from './menu';
import type { KeyAction, MenuItem, Page } from './page';
import { bold, clip, dim, paragraphs, styled, warning, wrap, type Span, type Style } from './text';

const LATEST_SESSIONS = 3;
const LATEST_DECISIONS = 5;
/** Most results fit, so the column seldom moves. */
const RESULT_WIDTH = 9;
const INDENT = { first: '  ' };

const AGENT_MARKS = { connected: styled('● ', 'green'), broken: styled('✗ ', 'red'), disconnected: dim('○ ') };
const STATUS_TONES: Record<SessionView['status'], Style> = {
  running: 'green',
  waiting: 'yellow',
  paused: 'yellow',
  stopped: 'red',
  idle: 'dim',
};
const NEXT_STEPS: Record<AgentView['status'], Span[]> = {
  connected: ['Leave this open, and run your agent in this folder from another terminal.'],
  broken: ['Run ', bold('countersign status'), ' in another terminal to see what to do.'],
  disconnected: ['Run ', bold('countersign connect'), ' in another terminal.'],
};

export function warningsIn({ agentWarnings, policyWarnings, storageWarnings, sandbox }: PanelState): Warning[] {
  const { status, problem, fix } = sandbox;
  const message = [SENTENCES.noSandbox, problem, fix, SENTENCES.untilSandbox].filter(Boolean).join(' ');
  const ofSandbox = status === 'unavailable' ? [{ id: 'no-sandbox', message }] : [];
  return [...agentWarnings, ...policyWarnings, ...storageWarnings, ...ofSandbox];
}

function emptyRows(state: PanelState, width: number): string[] {
  const { status, title, text } = emptyText(state);
  const isAtWork = status === 'connected' && state.sessions.length > 0;
  return [...wrap(bold(title), width), ...wrap(text, width), ...(isAtWork ? [] : wrap(NEXT_STEPS[status], width))];
}

const shownDecisions = ({ recent }: SessionView): DecisionView[] => recent.slice(0, LATEST_DECISIONS);

function decisionRows(decision: DecisionView, { undo }: PanelState, resultWidth: number, width: number): string[] {
  const { id, kind, subject, result, amended, sandboxed } = decision;
  const { word, tone } = RESULTS[result];
  const { status, message = 'the snapshot failed.' } = undo[id] ?? {};
  const tags = [
    amended && 'changed',
    sandboxed && 'confined',
    status === 'ready' && 'can undo',
    status === 'undone' && 'undone',
  ];
  const start = [
    styled(`  ${id.slice(0, SHORT_ID_LENGTH)}  `, status === 'ready' ? 'cyan' : 'dim'),
    styled(`${word.padEnd(resultWidth)}  `, tone ? ({ allow: 'green', deny: 'red' } as const)[tone] : 'dim'),
    dim(kind === 'command' ? '' : `${kind} `),
  ];
  return [
    clip([...start, subject], width, dim(tags.filter(Boolean).join(', '))),
    ...(status === 'failed' ? wrap(styled(`No Undo: ${message}`, 'yellow'), width, INDENT) : []),
  ];
}

function sessionRows(session: SessionView, state: PanelState, width: number): string[] {
  const { agent, title, status, awaitsPlan, approvedPlan, children, queued, grants } = session;
  const decisions = shownDecisions(session);
  const resultWidth = Math.max(RESULT_WIDTH, ...decisions.map(({ result }) => RESULTS[result].word.length));
  const facts = [
    awaitsPlan && SENTENCES.awaitsPlan,
    approvedPlan && 'Plan approved',
    status === 'stopped' && SENTENCES.stopped,
    ...grants.map(({ label }) => `Allowed for this session: ${label}`),
  ];
  return [
    clip([bold(agent), ' ', title], width, [styled(status, STATUS_TONES[status]), dim(` · ${stepsText(session)}`)]),
    ...children.map(({ label }) => clip(dim(`  › ${label}`), width)),
    ...(queued.length > 0 ? wrap([queueText(session), dim(' (maxConcurrentChildren)')], width, INDENT) : []),
    ...queued.map(({ label }) => clip(dim(`  · ${label}`), width)),
    ...facts.flatMap((fact) => (fact ? wrap(fact, width, INDENT) : [])),
    ...decisions.flatMap((decision) => decisionRows(decision, state, resultWidth, width)),
  ];
}

const choice = (label: string, about: string, send: PanelMessage): MenuItem => ({
  text: [bold(label), `  ${about}`],
  effect: { send },
});
const nameOf = ({ agent, title }: SessionView): string => (title ? `${agent}: ${title}` : agent);

function stopChoices({ sessions }: PanelState): MenuItem[] {
  return sessions
    .filter(({ status }) => status !== 'idle' && status !== 'stopped')
    .map((session) => choice('Stop', nameOf(session), { type: 'stop', session: session.id }));
}

function moreChoices(state: PanelState): MenuItem[] {
  const ofSession = (view: SessionView): (MenuItem | false)[] => {
    const [session, name] = [view.id, nameOf(view)];
    return [
      view.status === 'stopped' && choice('Resume', name, { type: 'resume', session }),
      view.awaitsPlan && choice('Approve Plan', name, { type: 'approvePlan', session }),
      view.approvedPlan !== undefined && choice('Revoke the plan', name, { type: 'revokePlan', session }),
      ...view.grants.map(({ id, label }) =>
        choice('Revoke', `${label} (${name})`, { type: 'revoke', session, grant: id }),
      ),
    ];
  };
  const choices = [
    ...state.sessions.flatMap(ofSession),
    state.sandbox.status === 'unavailable' && choice('Check Again', SENTENCES.noSandbox, { type: 'checkSandbox' }),
    ...warningsIn(state).map(({ id, message, fix }) => fix !== undefined && choice(fix, message, { type: 'fix', id })),
  ];
  return choices.filter((each) => each !== false);
}

function suggestionChoices({ suggestions, hasTeam }: PanelState): MenuItem[] {
  return suggestions.flatMap(({ id, rule, cardsSaved }) => {
    const { label, text } = ruleText(rule);
    const add = (target: 'user' | 'workspace', ...spans: Span[]): MenuItem => ({
      text: spans,
      effect: { send: { type: 'addSuggestion', id, target }, allows: true },
    });
    const forMe = add('user', label, bold(text), dim(`  (saves ${count(cardsSaved, 'card')})`));
    return hasTeam ? [forMe, add('workspace', dim('  The same, for the team'))] : [forMe];
  });
}

const MENUS = {
  stop: { key: 's', label: 'Stop a session…', title: `Stop which session? ${SENTENCES.stopped}`, choices: stopChoices },
  more: { key: 'm', label: 'More…', title: 'Sessions and warnings', choices: moreChoices },
  suggestions: {
    key: 'a',
    label: 'Suggestions…',
    title: 'You keep allowing these. Always allow one for you?',
    choices: suggestionChoices,
  },
};

export const isMenu = (name: string | undefined): name is keyof typeof MENUS => Object.hasOwn(MENUS, name ?? '');

/** The key that opens a menu, unless the menu is empty. */
export function menuAction(name: keyof typeof MENUS, state: PanelState): KeyAction[] {
  const { key, label, choices } = MENUS[name];
  return choices(state).length > 0 ? [{ key, label, effect: { open: name } }] : [];
}

export function menuPage(name: keyof typeof MENUS, state: PanelState, width: number): Page {
  const choices = MENUS[name].choices(state);
  const { rows, actions } = menuOf(choices, width);
  const meaning = JSON.stringify([name, choices.map(({ effect }) => effect)]);
  return { meaning, head: wrap(bold(MENUS[name].title), width), body: rows, actions };
}

export function overviewPage(state: PanelState, notices: readonly string[], width: number): Page {
  const nothingWaits = state.cards.length + state.pauses.length + state.consents.length === 0;
  const sessions = state.sessions.filter(
    ({ status, grants }, at) => at < LATEST_SESSIONS || status !== 'idle' || grants.length > 0,
  );
  const canUndo = sessions.flatMap(shownDecisions).some(({ id }) => state.undo[id]?.status === 'ready');
  return {
    meaning: 'overview',
    head: [],
    body: paragraphs(
      [...notices, ...warningsIn(state).map(({ message }) => message)].flatMap((text) => warning(text, width)),
      nothingWaits ? emptyRows(state, width) : [],
      state.agents.flatMap((agent) =>
        wrap([agent.name, dim(`  ${agentStatusText(agent, Date.now())}`)], width, { first: AGENT_MARKS[agent.status] }),
      ),
      ...sessions.map((session) => sessionRows(session, state, width)),
      canUndo ? wrap([dim('To take one back: '), 'countersign undo ID'], width) : [],
    ),
    actions: [...menuAction('stop', state), ...menuAction('suggestions', state), ...menuAction('more', state)],
  };
}
