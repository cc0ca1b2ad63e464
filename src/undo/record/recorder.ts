import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../../common/errors';
import { containsPath } from '../../common/paths';
import { storesOf, storeOf, type SnapshotHost } from '../host';
import type { ActionInfo, ActionObserver } from '../../gate/record';
import { subjectOf, type Action } from '../../policy/action';
import { capture } from './capture';
import { finishAbandoned, finishEntry, isAbandoned } from './finish-entry';
import { isRegularFile, newEntry, type UndoEntry, type Snapshot } from '../store/format';
import { nameOf, parentsOf, pathOf, statOf, rawPathOf, shortPath, textOf, type RelativePath } from '../store/name';
import { omissionNotes } from './omissions';
import { uncoveredSources } from './only-copies';
import { affectedPathsOf, type AffectedPaths } from './affected-paths';
import { takeSnapshot } from './snapshot';
import type { Store } from '../store/store';

/** How long an agent is kept waiting for a snapshot. */
const TIMEOUT_MS = 30_000;
/** A command that is left to the agent and takes longer may have waited at its prompt while the person worked. */
const UNPROMPTED_MS = 10_000;

interface OpenEntry {
  readonly store: Store;
  readonly entry: UndoEntry;
  /** For an edit in the editor: waits until it is on the disk. */
  readonly written: ((reported: boolean) => Promise<void>) | undefined;
  readonly savedMeanwhile: Set<RelativePath>;
  readonly mayWaitAtPrompt: boolean;
  /** An action whose snapshot failed ran at the same time. */
  overlapsUnrecorded: boolean;
}

export interface RecorderListener {
  onRecorded(): void;
  onFailure(id: string, message: string): void;
}

/** Takes the snapshots before and after each action, and leaves an entry for one that changed something. */
export class Recorder implements ActionObserver {
  private readonly open = new Map<string, OpenEntry[]>();
  private readonly ending = new Set<Promise<void>>();
  private readonly recovered = new Set<Store>();

  constructor(
    private readonly host: SnapshotHost,
    private readonly listener: RecorderListener,
    private readonly timeoutMs: number = TIMEOUT_MS,
  ) {}

  async before(info: ActionInfo): Promise<string | undefined> {
    if (!this.host.preferences().enabled) return 'Snapshots are off.';
    if (this.open.has(info.id)) return undefined;
    const opened: OpenEntry[] = [];
    // After a timeout the snapshot still runs to its end, since the next one builds on it.
    const work = this.begin(info, opened);
    try {
      await this.withTimeout(work);
      this.open.set(info.id, opened);
      return (await work) && opened.length === 0
        ? 'It is in no workspace folder, so no snapshot covers it.'
        : undefined;
    } catch (error) {
      for (const other of [...this.open.values()].flat()) other.overlapsUnrecorded = true;
      this.listener.onFailure(info.id, failure(error));
      const discard = (): Promise<unknown> =>
        Promise.allSettled(
          opened.flatMap(({ store, entry, written }) => [store.forget(entry), written?.(false) ?? Promise.resolve()]),
        );
      void work.then(discard, discard);
      return failure(error);
    }
  }

  /** Takes a command's snapshots while its card is still open. Returns the cause if one fails. */
  async trySnapshots(action: Action, folder: string | undefined): Promise<string | undefined> {
    for (const each of affectedPathsOf(this.host, action, folder)?.folders.keys() ?? []) {
      const store = storeOf(this.host, each);
      try {
        await this.withTimeout(store.locked(() => this.snapshot(store)));
      } catch (error) {
        return (store.lastFailure = failure(error));
      }
    }
    return undefined;
  }

  after(id: string, reported: boolean): void {
    const opened = this.open.get(id) ?? [];
    this.open.delete(id);
    if (!opened.length) return;
    const ending = Promise.all(opened.map((open) => this.end(open, reported)))
      .then(
        () => this.listener.onRecorded(),
        (error: unknown) => this.listener.onFailure(id, `The snapshot after it failed. ${messageOf(error)}`),
      )
      .finally(() => this.ending.delete(ending));
    this.ending.add(ending);
  }

  /** The person saved a file. Without this, the change would be attributed to a running command. */
  saved(path: string): void {
    for (const { store, entry, savedMeanwhile } of [...this.open.values()].flat()) {
      if (entry.kind === 'command' && containsPath(store.folder, path)) savedMeanwhile.add(nameOf(store.folder, path));
    }
  }

  /** Finishes the entries that an earlier window left open, before later changes are attributed to them. */
  async recover(): Promise<void> {
    for (const store of storesOf(this.host)) {
      if ((await store.entries()).entries.some(isAbandoned))
        await store.locked(() => finishAbandoned(this.host, store));
    }
  }

  /** Resolves when every action that has ended is recorded. */
  async idle(): Promise<void> {
    await Promise.all(this.ending);
  }

  private async withTimeout(work: Promise<unknown>): Promise<void> {
    const late = await Promise.race([work.then(() => false), setTimeout(this.timeoutMs, true, { ref: false })]);
    if (late) throw new Error(`It took over ${this.timeoutMs / 1000} s.`);
  }

  private async snapshot(store: Store): Promise<Snapshot> {
    try {
      const snapshot = await takeSnapshot(this.host, store);
      store.lastFailure = undefined;
      return snapshot;
    } catch (error) {
      store.lastFailure = failure(error);
      throw error;
    }
  }

  /** Resolves to whether the action can change files. */
  private async begin(info: ActionInfo, opened: OpenEntry[]): Promise<boolean> {
    const affected = affectedPathsOf(this.host, info.action, info.folder, info.effects, info.sandboxed);
    if (!affected) return false;
    for (const [folder, paths] of affected.folders) {
      const store = storeOf(this.host, folder);
      await this.idle();
      await store.locked(async () => {
        if (!this.recovered.has(store)) await finishAbandoned(this.host, store);
        this.recovered.add(store);
        const entry = entryOf(this.host, info, affected);
        const inEditor = entry.kind === 'edit' && info.inEditor === true;
        const omitted = await (entry.kind === 'edit'
          ? this.beginEdit(store, entry, paths, inEditor)
          : this.beginCommand(store, entry));
        // What it reads or removes and no snapshot holds: a file that it makes may be the only copy of one of these.
        entry.sources = uncoveredSources(folder, omitted, affected);
        store.save(entry);
        const written = inEditor ? this.host.buffers.follow(paths, info.edits ?? []) : undefined;
        const mayWaitAtPrompt = entry.kind === 'command' && info.by === 'nobody';
        opened.push({ store, entry, written, savedMeanwhile: new Set(), mayWaitAtPrompt, overlapsUnrecorded: false });
      });
    }
    return true;
  }

  /** Returns what the snapshot leaves out, as `beginEdit` does. */
  private async beginCommand(store: Store, entry: UndoEntry): Promise<RelativePath[]> {
    entry.snapshot = await this.snapshot(store);
    return entry.snapshot.omitted.map(([name]) => name);
  }

  private async beginEdit(store: Store, entry: UndoEntry, paths: string[], inEditor: boolean): Promise<RelativePath[]> {
    const { folder } = store;
    const files = paths.filter((path) => path !== folder).map((path) => nameOf(folder, path));
    const newFolders = files.flatMap(parentsOf).filter((parent) => !statOf(rawPathOf(folder, parent)));
    const names = new Set([...newFolders, ...files]);
    const { versions, omitted } = await capture(this.host, store, names);
    entry.notes.push(...omissionNotes(omitted, textOf));
    for (const [name, version] of versions) {
      // An edit in the editor is made on the person's unsaved text, so that is the version to go back to.
      const unsaved = inEditor && isRegularFile(version) && (await this.host.buffers.unsaved(pathOf(folder, name)));
      const before = unsaved ? { mode: version.mode, oid: await store.put(unsaved) } : version;
      entry.changes.push({ name, before, after: version });
    }
    return [...omitted.keys()];
  }

  private async end(
    { store, entry, written, savedMeanwhile, mayWaitAtPrompt, overlapsUnrecorded }: OpenEntry,
    reported: boolean,
  ): Promise<void> {
    const mayHaveWaited = mayWaitAtPrompt && Date.now() - entry.started > UNPROMPTED_MS;
    await written?.(reported);
    await store.locked(async () => {
      const finished = await finishEntry(this.host, store, { ...entry, reported });
      const shared = finished.changes
        // Bringing a removed file back loses nothing.
        .filter(({ name, after }) => overlapsUnrecorded || savedMeanwhile.has(name) || (mayHaveWaited && after))
        .map(({ name }) => name);
      await store.saveIfChanged({ ...finished, shared });
    });
  }
}

function failure(error: unknown): string {
  return `The snapshot failed. ${messageOf(error)}`;
}

function entryOf(host: SnapshotHost, info: ActionInfo, { notes, parts }: AffectedPaths): UndoEntry {
  const { id, agent, run, folder, action } = info;
  const { action: kept, message } = host.redacted(action);
  const subject = 'paths' in action ? action.paths.map((path) => shortPath(folder, path)).join(', ') : subjectOf(kept);
  return {
    ...newEntry(id, action.kind === 'command' ? 'command' : 'edit', subject),
    agent,
    run,
    removes: parts.some(({ writes }) => writes.some(({ how }) => how === 'remove')),
    notes: action.kind === 'command' ? notes.map(message) : [...notes],
  };
}
