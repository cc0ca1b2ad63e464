import { Emitter } from '../common/events';
import type { PanelMessage } from '../views/messages';
import type { PanelState } from '../views/panel';

const EMPTY: PanelState = {
  cards: [],
  pauses: [],
  sessions: [],
  mode: 'ask',
  autoApprove: false,
  sandbox: { status: 'off' },
  agents: [],
  agentWarnings: [],
  policyWarnings: [],
  storageWarnings: [],
  consents: [],
  patterns: [],
  hasTeam: false,
  preview: null,
  estimates: {},
  undo: {},
  suggestions: [],
  focusCards: false,
  chime: 0,
  reveal: 0,
};

type MessageOf<T> = Extract<PanelMessage, { type: T }>;

/** Holds the state that a front end renders, and passes the front end's messages to their listeners. */
export class PanelModel {
  state = EMPTY;
  private readonly emitter = new Emitter<Partial<PanelState>>();
  /** Fires with the keys that changed, once for a burst of updates. */
  readonly onChange = this.emitter.event;
  private readonly listeners: ((message: PanelMessage) => unknown)[] = [];
  private unsent: Partial<PanelState> | undefined;

  update(change: Partial<PanelState>): void {
    this.state = { ...this.state, ...change };
    if (!this.unsent) setImmediate(() => this.flush());
    this.unsent = { ...this.unsent, ...change };
  }

  /** Several listeners may take one type. */
  on<T extends PanelMessage['type']>(type: T, listener: (message: MessageOf<T>) => unknown): void {
    const isOwn = (message: PanelMessage): message is MessageOf<T> => message.type === type;
    this.listeners.push((message) => isOwn(message) && listener(message));
  }

  /** Resolves when the message has been acted on. If it rejects, the error is for the person to see. */
  async send(message: PanelMessage): Promise<void> {
    if (message.type === 'ready') this.update(this.state);
    await Promise.all(this.listeners.map(async (listener) => await listener(message)));
  }

  private flush(): void {
    const changes = this.unsent ?? {};
    this.unsent = undefined;
    this.emitter.fire(changes);
  }
}
