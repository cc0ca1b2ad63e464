import { constants } from 'node:fs';
import { relative } from 'node:path';
import { messageOf } from '../../common/errors';
import { containsPath } from '../../common/paths';
import { storesOf, storeOf, type SnapshotHost } from '../host';
import type { ActionInfo, ActionObserver } from '../../gate/record';
import { subjectOf, type Action } from '../../policy/action';
import { capture } from './capture';
import { finishAbandoned, finishEntry, isAbandoned } from './finish-entry';
import { SUBJECT_LENGTH, type UndoEntry, type Snapshot } from '../store/format';
import { nameOf, parentsOf, pathOf, statOf, rawPathOf, textOf, type Name } from '../store/name';
import { omissionNotes, omissionRulesOf } from './omissions';
import { affectedPathsOf, type AffectedPaths } from './affected-paths';
import { takeSnapshot } from './snapshot';
import type { Store } from '../store/store';

/** How long an agent is kept waiting for a snapshot. */
const TIMEOUT_MS = 30_000;

interface OpenEntry {
  readonly store: Store;
  readonly entry: UndoEntry;
  /** For an edit in the editor: waits until it is on the disk. */
  readonly written: (() => Promise<void>) | undefined;
  readonly savedMeanwhile: Set<Name>;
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

  async before(step: ActionInfo): Promise<void> {
    if (!this.host.limits().enabled || this.open.has(step.id)) return;
    const opened: OpenEntry[] = [];
    // After a timeout the snapshot still runs to its end, since the next one builds on it.
    const work = this.begin(step, opened);
    try {
      await this.withTimeout(work);
      this.open.set(step.id, opened);
    } catch (error) {
      for (const other of [...this.open.values()].flat()) other.overlapsUnrecorded = true;
      this.listener.onFailure(step.id, failure(error));
      const discard = (): Promise<unknown> =>
        Promise.allSettled(
          opened.flatMap(({ store, entry, written: landed }) => [store.forget(entry), landed?.() ?? Promise.resolve()]),
        );
      void work.then(discard, discard);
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
    let timer;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`It took over ${this.timeoutMs / 1000} s.`)), this.timeoutMs);
    });
    try {
      await Promise.race([work, late]);
    } finally {
      clearTimeout(timer);
    }
  }

  private async snapshot(store: Store): Promise<Snapshot> {
    try {
      const snapshot = await takeSnapshot(
        store,
        omissionRulesOf(this.host, store.folder),
        this.host.limits().megabytes,
      );
      store.lastFailure = undefined;
      return snapshot;
    } catch (error) {
      store.lastFailure = failure(error);
      throw error;
    }
  }

  private async begin(step: ActionInfo, opened: OpenEntry[]): Promise<void> {
    const affected = affectedPathsOf(this.host, step.action, step.folder, step.effects);
    if (!affected) return;
    for (const [folder, paths] of affected.folders) {
      const store = storeOf(this.host, folder);
      await this.idle();
      await store.locked(async () => {
        if (!this.recovered.has(store)) await finishAbandoned(this.host, store);
        this.recovered.add(store);
        const entry = entryOf(this.host, step, affected);
        const inEditor = entry.kind === 'edit' && step.inEditor === true;
        if (entry.kind === 'edit') await this.beginEdit(store, entry, paths, inEditor);
        else entry.snapshot = await this.snapshot(store);
        store.save(entry);
        const landed = inEditor ? this.host.buffers.follow(paths) : undefined;
        opened.push({ store, entry, written: landed, savedMeanwhile: new Set(), overlapsUnrecorded: false });
      });
    }
  }

  private async beginEdit(store: Store, entry: UndoEntry, paths: string[], inEditor: boolean): Promise<void> {
    const { folder } = store;
    const files = paths.filter((path) => path !== folder).map((path) => nameOf(folder, path));
    const newFolders = files.flatMap(parentsOf).filter((parent) => !statOf(rawPathOf(folder, parent)));
    const names = new Set([...newFolders, ...files]);
    const { versions, omitted } = await capture(store, omissionRulesOf(this.host, folder), names);
    entry.notes.push(...omissionNotes(omitted, textOf));
    for (const [name, version] of versions) {
      // An edit in the editor is made on the person's unsaved text, so that is the version to go back to.
      const isFile = version !== null && (version.mode & constants.S_IFMT) === constants.S_IFREG;
      const unsaved = inEditor && isFile && (await this.host.buffers.unsaved(pathOf(folder, name)));
      const before = unsaved ? { mode: version.mode, oid: await store.put(unsaved) } : version;
      entry.changes.push({ name, before, after: version });
    }
  }

  private async end(
    { store, entry, written: landed, savedMeanwhile, overlapsUnrecorded: accompanied }: OpenEntry,
    reported: boolean,
  ): Promise<void> {
    await landed?.();
    await store.locked(async () => {
      const finished = await finishEntry(this.host, store, { ...entry, reported });
      const shared = finished.changes.map(({ name }) => name).filter((name) => accompanied || savedMeanwhile.has(name));
      await store.saveIfChanged({ ...finished, shared });
    });
  }
}

function failure(error: unknown): string {
  return `The snapshot failed. ${messageOf(error)}`;
}

function entryOf(
  host: SnapshotHost,
  { id, agent, run, folder, action }: ActionInfo,
  { notes, parts }: AffectedPaths,
): UndoEntry {
  const { action: kept, message } = host.redacted(action);
  const short = (path: string): string =>
    folder !== undefined && containsPath(folder, path) ? relative(folder, path) : path;
  const subject = 'paths' in action ? action.paths.map(short).join(', ') : subjectOf(kept);
  return {
    id,
    kind: action.kind === 'command' ? 'command' : 'edit',
    agent,
    run,
    subject: subject.slice(0, SUBJECT_LENGTH),
    pid: process.pid,
    started: Date.now(),
    reported: false,
    changes: [],
    shared: [],
    removes: parts.some(({ writes }) => writes.some(({ how }) => how === 'remove')),
    notes: action.kind === 'command' ? notes.map(message) : [...notes],
    undoes: [],
  };
}
