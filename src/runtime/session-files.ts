// Each session's state is a file. So it outlasts a reload, and follows the session from one window to the next.
import { createHash } from 'node:crypto';
import { readdirSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { attempt, messageOf } from '../common/errors';
import { Emitter } from '../common/events';
import { readRegularFile } from '../common/files';
import { stateFolder } from '../common/state';
import { writePrivateFile } from '../common/writing';
import type { Session } from '../gate/session';
import { KEPT_MS, restoreSessions, saveSessions } from '../gate/session-format';
import type { RuntimeHost } from './host';

/** A call that is waiting, with the log line that it gets if it is never answered. */
const savedCall = z.object({ session: z.string(), callId: z.string(), line: z.string() });
export type SavedCall = z.infer<typeof savedCall>;

const format = z.object({
  version: z.literal(1),
  /** The window that has the session. */
  window: z.string(),
  sessions: z.array(z.unknown()),
  waiting: z.array(savedCall),
});
type Stored = z.infer<typeof format>;

/** Where release 0.1.0 kept a window's sessions. */
const OLD_KEY = 'sessions';

export class SessionFiles {
  /** The calls that wait now, or that waited when their window closed and have not been sent again. */
  waiting: readonly SavedCall[] = [];
  private readonly tookOver = new Emitter<readonly SavedCall[]>();
  /** A session has come from another window, with the calls that were waiting there. */
  readonly onTakeOver = this.tookOver.event;
  private readonly folder: string;
  private readonly written = new Map<string, string>();

  constructor(private readonly host: RuntimeHost) {
    this.folder = join(stateFolder(host.home), 'session-state');
  }

  /** The sessions that this window had before a reload. Removes the files of sessions that are long over. */
  restore(): Session[] {
    const { windowId, workspaceStorage } = this.host;
    if (windowId === undefined) return [];
    const sessions = restoreSessions(workspaceStorage.get<unknown>(OLD_KEY, undefined));
    if (sessions.length > 0) workspaceStorage.update(OLD_KEY, undefined);
    for (const file of attempt(() => readdirSync(this.folder).map((name) => join(this.folder, name))) ?? []) {
      const stored = read(file);
      // Of two windows that find it, only the one that removes it logs its calls.
      const removed = attempt(() => Date.now() - statSync(file).mtimeMs > KEPT_MS && (unlinkSync(file), true));
      if (!stored || (stored.window !== windowId && !removed)) continue;
      this.waiting = [...this.waiting, ...stored.waiting];
      sessions.push(...restoreSessions(stored));
    }
    return sessions.sort((a, b) => a.runStarted - b.runStarted);
  }

  /** The session as another window last saved it, if one has it. */
  elsewhere(id: string): Session | undefined {
    const stored = read(this.fileOf(id));
    return stored && stored.window !== this.host.windowId ? restoreSessions(stored)[0] : undefined;
  }

  /** Makes a session this window's. Returns its saved state, unless this window has the latest already. */
  takeOver(id: string, isKnown: boolean): Session | undefined {
    const stored = read(this.fileOf(id));
    if (!stored || (isKnown && stored.window === this.host.windowId)) return undefined;
    const [session] = restoreSessions(stored);
    if (!session) return undefined;
    const calls = stored.waiting.filter(({ callId }) => !this.waiting.some((each) => each.callId === callId));
    this.waiting = [...this.waiting, ...calls];
    this.write(id, this.textOf(session));
    this.tookOver.fire(calls);
    return session;
  }

  save(sessions: readonly Session[]): void {
    for (const session of sessions) {
      const text = this.textOf(session);
      if (this.written.get(session.id) === text) continue;
      // A call can end in the background after a window has taken its session.
      if (!(this.host.unattended && this.elsewhere(session.id))) this.write(session.id, text);
    }
    for (const id of this.written.keys()) if (!sessions.some((each) => each.id === id)) this.written.delete(id);
  }

  private textOf(session: Session): string {
    const waiting = this.waiting.filter((call) => call.session === session.id);
    return JSON.stringify({ ...saveSessions([session]), window: this.host.windowId, waiting });
  }

  private write(id: string, text: string): void {
    this.written.set(id, text);
    attempt(
      () => writePrivateFile(this.fileOf(id), text, { flush: false }),
      (error) => this.host.output.error(`A session could not be saved: ${messageOf(error)}`),
    );
  }

  private fileOf(id: string): string {
    return join(this.folder, `${createHash('sha256').update(id).digest('hex').slice(0, 32)}.json`);
  }
}

function read(file: string): Stored | undefined {
  return attempt(() => format.parse(JSON.parse(readRegularFile(file).toString())));
}
