import type { EventSource } from './event';
import { Session } from './session';

const MAX_SESSIONS = 50;

/** Gives a session's state if another window had it last. `isKnown`: this one has a copy, which may be older. */
export type TakeOver = (id: string, isKnown: boolean) => Session | undefined;

/** The sessions of one window, in the order that they began. */
export class SessionStore {
  private readonly byId: Map<string, Session>;

  constructor(
    restored: readonly Session[],
    private readonly isBusy: (session: Session) => boolean,
    private readonly takeOver?: TakeOver,
  ) {
    this.byId = new Map(restored.map((session) => [session.id, session]));
  }

  all(): Session[] {
    return [...this.byId.values()];
  }

  get(id: string): Session | undefined {
    return this.byId.get(id);
  }

  /** The top-level session that an event belongs to. It is created on its first event. */
  of(source: EventSource): Session {
    const isKnown = this.byId.has(source.session);
    const session =
      this.byId.get(source.session) ??
      this.all().find(({ children }) => children.byChildId(source.session)) ??
      this.begin(source);
    const saved = this.takeOver?.(session.id, isKnown || session.id !== source.session);
    if (saved) Object.assign(session, saved, { recent: session.recent });
    session.lastSeen = Date.now();
    // Keeps the first `cwd`. Later ones can follow a `cd`, which must not switch to another folder's step limit.
    session.cwd ??= source.cwd;
    return session;
  }

  private begin(source: EventSource): Session {
    if (this.byId.size >= MAX_SESSIONS) {
      // Paused, stopped and active sessions are dropped last, since dropping one would restart its count of steps.
      const weight = (session: Session): number => Number(session.active || session.hold !== undefined);
      const [oldest] = this.all()
        .filter((session) => !this.isBusy(session))
        .sort((a, b) => weight(a) - weight(b) || a.lastSeen - b.lastSeen);
      if (oldest) this.byId.delete(oldest.id);
    }
    const session = new Session(source.session, source.agent);
    this.byId.set(session.id, session);
    return session;
  }
}
