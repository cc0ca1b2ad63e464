import { renameSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../common/errors';
import { idOf, withAnswers, type Loosening } from './loosening';
import type { StoredSource } from '../layers/resolve';
import { storedSourceFile, NOTHING_STORED, readStoredSource, updateStoredSource } from './storage';

type Update = (old: StoredSource) => StoredSource;

/** A window's access to the stored sources. An update applies at once, and in this window even if saving it fails. */
export class ConsentStore {
  /** Why a source's file cannot be read, by its key. */
  readonly unreadable = new Map<string, string>();
  /** Why it could not be written. */
  readonly unwritable = new Map<string, string>();
  private readonly unsaved = new Map<string, readonly Update[]>();
  private readonly lastRead = new Map<string, StoredSource>();
  private readonly lastRecorded = new Map<string, Partial<StoredSource>>();
  private saving = Promise.resolve();

  constructor(
    private readonly stateFolder: string,
    private readonly onWriteStatus: () => void,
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

  /** Removes the answers to these changes, so that they are asked about again. */
  forget(key: string, changes: readonly Loosening[]): void {
    const ids = new Set(changes.map(idOf));
    this.update(key, (old) => ({ ...old, answers: old.answers.filter((answer) => !ids.has(idOf(answer))) }));
  }

  /** Stores what is in force. Two windows that disagree each write once, and do not keep overwriting each other. */
  record(key: string, inForce: Omit<StoredSource, 'answers'>): void {
    const stored = this.recall(key);
    const repeated = stored !== NOTHING_STORED && isDeepStrictEqual(this.lastRecorded.get(key), inForce);
    this.lastRecorded.set(key, inForce);
    const same = Object.entries(inForce).every(([name, value]) =>
      isDeepStrictEqual(stored[name as keyof StoredSource], value),
    );
    if (!same && !repeated) this.update(key, (old) => ({ ...old, ...inForce }));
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
      updateStoredSource(this.stateFolder, key, (stored) => updates.reduce((old, update) => update(old), stored));
    try {
      // Tries twice, because the person may delete the folder during a write. Repeating an update is harmless.
      await write().catch(write);
      this.unsaved.set(key, this.unsaved.get(key)?.filter((update) => !updates.includes(update)) ?? []);
      this.unwritable.delete(key);
    } catch (error) {
      this.unwritable.set(key, messageOf(error));
    }
    if (this.unwritable.get(key) !== before) this.onWriteStatus();
  }
}
