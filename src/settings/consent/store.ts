// Stores, for each source of settings, the values last in force and the person's answers to consent cards.
import { createHash } from 'node:crypto';
import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import * as z from 'zod/mini';
import { messageOf } from '../../common/errors';
import { readRegularFile } from '../../common/files';
import { storedPoliciesFolder } from '../../common/state';
import { writePrivateFile } from '../../common/writing';
import type { StoredSource } from '../layers/resolve';
import { SETTING_NAMES } from '../schema/declarations';
import { readPreferences } from '../schema/preferences';
import { readValues } from '../schema/values';
import { idOf, withAnswers, type Loosening } from './loosening';
import { joined, splitForOlderRelease } from './older-release';

const VERSION = 1;
export const NOTHING_STORED: StoredSource = { values: {}, answers: [] };

const scalar = z.optional(z.union([z.string(), z.number(), z.boolean(), z.null()]));
const part = z.object({
  values: z.record(z.string(), z.unknown()),
  answers: z.array(
    z.object({
      setting: z.enum(SETTING_NAMES),
      type: z.enum(['set', 'add', 'drop']),
      key: z.optional(z.string()),
      value: scalar,
      from: scalar,
      accepted: z.boolean(),
    }),
  ),
});
const format = z.extend(part, {
  version: z.literal(VERSION),
  later: z.optional(part),
  workspaceFile: z.optional(z.string()),
  protectedPaths: z.optional(z.array(z.string())),
  preferences: z.optional(z.record(z.string(), z.unknown())),
});

/** Each source has a file of its own, which all windows share. */
export function storedSourceFile(stateFolder: string, key: string): string {
  const name = /^[a-z]+$/.test(key) ? key : createHash('sha256').update(key).digest('hex').slice(0, 32);
  return join(storedPoliciesFolder(stateFolder), `${name}.json`);
}

/** Throws for a file that is damaged or from a newer version. */
export function readStoredSource(stateFolder: string, key: string): StoredSource {
  const file = storedSourceFile(stateFolder, key);
  let json: unknown;
  try {
    json = JSON.parse(readRegularFile(file).toString());
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return NOTHING_STORED;
    throw new Error(code ? `${file} cannot be read (${code}).` : `${file} is damaged.`, { cause: error });
  }
  if (z.object({ version: z.number().check(z.gt(VERSION)) }).safeParse(json).success) {
    throw new Error(`${file} is from a newer version of Countersign.`);
  }
  const { data } = format.safeParse(json);
  const { values: raw, answers } = joined(data ?? { values: {}, answers: [] });
  const { values, problems } = readValues(raw);
  if (!data || problems.length > 0) throw new Error(`${file} is damaged.`);
  const { workspaceFile, protectedPaths, preferences } = data;
  return {
    values,
    answers,
    ...(workspaceFile && { workspaceFile }),
    ...(protectedPaths && { protectedPaths }),
    ...(preferences && { preferences: readPreferences(preferences) }),
  };
}

type Update = (old: StoredSource) => StoredSource;

/** Changes the file's current content, under a lock. Rejects instead of replacing one that it cannot read. */
export async function updateStoredSource(stateFolder: string, key: string, change: Update): Promise<void> {
  const { default: lockfile } = await import('proper-lockfile');
  const file = storedSourceFile(stateFolder, key);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const release = await lockfile.lock(file, {
    realpath: false,
    stale: 5000,
    retries: { retries: 60, minTimeout: 10, maxTimeout: 200 },
    // The default handler throws where nothing can catch it. With this one, `release` rejects instead.
    onCompromised: () => undefined,
  });
  try {
    const stored = splitForOlderRelease(change(readStoredSource(stateFolder, key)));
    writePrivateFile(file, `${JSON.stringify({ version: VERSION, source: key, ...stored }, null, 2)}\n`);
  } finally {
    await release();
  }
}

/** A window's access to the stored sources. An update applies at once, and in this window even if saving it fails. */
export class ConsentStore {
  /** Why a source's file cannot be read, by its key. */
  readonly unreadable = new Map<string, string>();
  /** Why it could not be written. */
  readonly unwritable = new Map<string, string>();
  private readonly unsaved = new Map<string, readonly Update[]>();
  private readonly lastRead = new Map<string, StoredSource>();
  private readonly lastRecorded = new Map<string, Partial<StoredSource>>();
  private readonly inTurn = pLimit(1);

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
    void this.inTurn(() => this.save(key));
  }

  /** Resolves when every update so far is saved or has failed. */
  saved(): Promise<void> {
    return this.inTurn(() => undefined);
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
