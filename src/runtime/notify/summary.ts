// What `notifyCommand` is told. It may leave the machine, so it holds no more than the log would.
import { escapeControls } from '../../common/text';
import type { Gate } from '../../gate/gate';
import type { PendingCall } from '../../gate/pending-call';
import { redacted } from '../../history/redact';
import type { Kind } from '../../policy/action';
import type { RuntimeHost } from '../host';
import { shownSubject } from '../session-views';

const MAX_ITEMS = 20;
const MAX_SUBJECT = 200;

interface Item {
  readonly type: 'card' | 'pause';
  readonly agent: string;
  /** Of the call that waits. For a pause, that is the first that it holds. */
  readonly kind: Kind;
  readonly subject: string;
  readonly since: string;
}

export interface Summary {
  readonly version: 1;
  /** One line for a person. */
  readonly text: string;
  readonly folder?: string;
  /** It can be more than `items` lists. */
  readonly count: number;
  readonly items: readonly Item[];
}

function itemOf(type: Item['type'], { session, call, time }: PendingCall, host: RuntimeHost): Item {
  const { action } = redacted(call.action);
  const characters = Array.from(escapeControls(shownSubject(action, host)));
  const subject = characters.slice(0, MAX_SUBJECT).join('') + (characters.length > MAX_SUBJECT ? '…' : '');
  return { type, agent: session.agent, kind: action.kind, subject, since: new Date(time).toISOString() };
}

/** `ids` are those of cards and of paused sessions. Undefined if none of them waits any more. */
export function summaryOf(gate: Gate, ids: ReadonlySet<string>, host: RuntimeHost): Summary | undefined {
  const cards = gate.cards().filter(({ id }) => ids.has(id));
  const held = gate.sessions().flatMap((session) => (ids.has(session.id) ? gate.held(session).slice(0, 1) : []));
  const calls = [...cards, ...held];
  const items = calls.slice(0, MAX_ITEMS).map((call, at) => itemOf(at < cards.length ? 'card' : 'pause', call, host));
  const [first] = items;
  if (!first) return undefined;
  const what = first.type === 'card' ? `asks: ${first.subject}` : 'is paused at its step limit';
  const more = calls.length > 1 ? ` (and ${calls.length - 1} more)` : '';
  const folder = cards[0]?.policy.folder ?? held[0]?.session.cwd;
  return { version: 1, text: `${first.agent} ${what}${more}`, folder, count: calls.length, items };
}
