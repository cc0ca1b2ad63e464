import { renameSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../common/errors';
import { idOf, withAnswers, type Loosening } from './loosening';
import type { StoredSource } from '../layers/resolve';
import { storedSourceFile, NOTHING_STORED, readStoredSource, updateStoredSource } from './storage';

type Update = (old: StoredSource) => StoredSource;

/** A window's view of the store. An update counts at once, and goes on counting here if it cannot be saved. */
export class ConsentStore {
  /** Why a source's file cannot be read, by its key. */
  readonly unreadable = new Map<string, string>();
  /** Why it could not be written. */
  readonly unwritable = new Map<string, string>();
  private readonly unsaved = new Map<string, readonly Update[]>();
  private readonly lastRead = new Map<string, StoredSource>();
  private readonly lastHeld = new Map<string, Partial<StoredSource>>();
  private saving = Promise.resolve();

  constructor(
    private readonly stateFolder: string,
    private readonly onFault: () => void,
  ) {}

  fileOf(key: string): string {
    return storedSourceFile(this.stateFolder, key);
  }

  recall(key: string): StoredSource {
    try {
      this.lastRead.set(key, readStoredSource(this.stateFolder, key));
      this.unreadable.delete(key);
    } catch (error) {
      this.unreadable.set(key, messageOf(error));
    }
    return (this.unsaved.get(key) ?? []).reduce((old, update) => update(old), this.lastRead.get(key) ?? NOTHING_STORED);
  }

  answer(key: string, changes: readonly Loosening[], accepted: boolean): void {
    this.update(key, (old) => ({ ...old, answers: withAnswers(old.answers, changes, accepted) }));
  }

  /** So that they are asked about again. */
  forget(key: string, changes: readonly Loosening[]): void {
    const ids = new Set(changes.map(idOf));
    this.update(key, (old) => ({ ...old, answers: old.answers.filter((answer) => !ids.has(idOf(answer))) }));
  }

  /** Remembers what is in force. Two windows that see it differently each write once, and not in turns for ever. */
  hold(key: string, held: Omit<StoredSource, 'answers'>): void {
    const memory = this.recall(key);
    const repeated = memory !== NOTHING_STORED && isDeepStrictEqual(this.lastHeld.get(key), held);
    this.lastHeld.set(key, held);
    const same = isDeepStrictEqual(memory.values, held.values) && memory.workspaceFile === held.workspaceFile;
    if (!same && !repeated) this.update(key, (old) => ({ ...old, ...held }));
  }

  /** Keeps a file that cannot be read under another name, so that a new one can be written. */
  setAside(key: string): void {
    renameSync(this.fileOf(key), `${this.fileOf(key)}.${Date.now()}.old`);
    const known = this.lastRead.get(key) ?? NOTHING_STORED;
    this.unsaved.set(key, [(old) => (old === NOTHING_STORED ? known : old), ...(this.unsaved.get(key) ?? [])]);
    this.saveSoon(key);
  }

  /** Writes what is not saved yet, after the writes that are under way. */
  saveSoon(key: string): void {
    this.saving = this.saving.then(() => this.save(key));
  }

  /** Resolves when every update so far is saved or has failed. */
  saved(): Promise<void> {
    return this.saving;
  }

  private update(key: string, update: Update): void {
    this.unsaved.set(key, [...(this.unsaved.get(key) ?? []), update]);
    this.saveSoon(key);
  }

  private async save(key: string): Promise<void> {
    const updates = this.unsaved.get(key) ?? [];
    if (updates.length === 0) return;
    const before = this.unwritable.get(key);
    const write = (): Promise<void> =>
      updateStoredSource(this.stateFolder, key, (memory) => updates.reduce((old, update) => update(old), memory));
    try {
      // The folder may be deleted in the middle of a write, to forget what is in it. An update can be made twice.
      await write().catch(write);
      this.unsaved.set(key, this.unsaved.get(key)?.filter((update) => !updates.includes(update)) ?? []);
      this.unwritable.delete(key);
    } catch (error) {
      this.unwritable.set(key, messageOf(error));
    }
    if (this.unwritable.get(key) !== before) this.onFault();
  }
}
