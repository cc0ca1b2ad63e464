import { constants } from 'node:fs';
import { readFile } from 'node:fs/promises';
import * as z from 'zod/mini';
import { replaceFile, withFile } from '../../common/writing';

const VERSION = 1;
export const SUBJECT_LENGTH = 200;

/** A link's own permissions mean nothing, so every link is stored with this mode. */
export const LINK_MODE = 0o120000;

const oid = z.string().check(z.regex(/^[0-9a-f]{40}$/));
const name = z.string().check(z.refine((text) => text.split('/').every((part) => !/^(\.{0,2}|\.git)$/.test(part))));

/** A file, link or folder at one moment: its mode as `stat` gives it and, but for a folder, its blob. Null: absent. */
const version = z.nullable(z.object({ mode: z.int(), oid: z.optional(oid) }));
const omission = z.enum(['denied', 'ignored', 'oversized', 'repository', 'reserved', 'unreadable']);
const change = z.object({ name, before: version, after: version });

/** A path that an action reads or removes, and that no snapshot holds. It has a stamp if the action may replace it. */
const source = z.object({ path: z.string(), stamp: z.optional(z.string()) });

const snapshot = z.object({
  tree: oid,
  /** A tree knows only whether a file is executable: these are the permissions of most files, and the exceptions. */
  usual: z.int(),
  modes: z.array(z.tuple([name, z.int()])),
  /** Folders that may be missing from the tree, having no file in it. */
  folders: z.array(name),
  /** What was there and is not in the tree, with a file's ctime. */
  omitted: z.array(z.tuple([z.string(), omission, z.number()])),
});

/** store.json */
export const storeFormat = z.object({ folder: z.string() });

/** swept.json: the store's size when its unused objects were last removed. */
export const sweptFormat = z.object({ bytes: z.number() });

/** latest.json: the last snapshot of the whole folder, which the next one starts from. */
export const latestFormat = z.object({
  snapshot,
  index: z.string().check(z.regex(/^index-[\w-]+$/)),
  /** Fingerprints of the denied paths and of the user's own git index, to notice when either changes. */
  rules: z.string(),
  tracking: z.string(),
  /** Files that the user's repository tracks though a pattern ignores them. */
  tracked: z.array(name),
  /** The ctimes of files so recent that git, which counts in seconds, could miss their next change. */
  fresh: z.array(z.tuple([name, z.number()])),
});

/** entries/KEY.json: what one action or one undo did to one folder. */
export const entryFormat = z.object({
  id: z.string(),
  kind: z.enum(['edit', 'command', 'undo']),
  agent: z.string(),
  run: z.string(),
  subject: z.string(),
  /** The process that will end it. */
  pid: z.int(),
  started: z.number(),
  ended: z.optional(z.number()),
  reported: z.boolean(),
  /** Until a command ends. */
  snapshot: z.optional(snapshot),
  /** Until an edit ends, `after` is what the disk held when it began. */
  changes: z.array(change),
  /** Changed files that something with no entry of its own may have written meanwhile. */
  shared: z.array(name),
  /** The command names a file to move or remove. */
  removes: z.optional(z.boolean()),
  /** Changed files that may be the only copy of something that no snapshot holds. */
  arrived: z.optional(z.array(name)),
  sources: z.optional(z.array(source)),
  /** Whole sentences on what cannot be undone. */
  notes: z.array(z.string()),
  /** For an undo: the ids of what it took back in full. */
  undoes: z.array(z.string()),
});

export type Version = z.infer<typeof version>;
export type Omission = z.infer<typeof omission>;
export type FileChange = z.infer<typeof change>;
export type Source = z.infer<typeof source>;
export type Snapshot = z.infer<typeof snapshot>;
export type Latest = z.infer<typeof latestFormat>;
export type UndoEntry = z.infer<typeof entryFormat>;

/** An entry that this process has just begun. */
export function newEntry(id: string, kind: UndoEntry['kind'], subject: string): UndoEntry {
  const label = { id, kind, agent: '', run: id, subject: subject.slice(0, SUBJECT_LENGTH) };
  const empty = { changes: [], shared: [], notes: [], undoes: [] };
  return { ...label, ...empty, pid: process.pid, started: Date.now(), reported: false };
}

export function isSameVersion(a: Version, b: Version): boolean {
  return a?.mode === b?.mode && a?.oid === b?.oid;
}

export function isFolder(what: Version): boolean {
  return what !== null && what.oid === undefined;
}

export function isRegularFile(what: Version): what is { mode: number; oid: string } {
  return what?.oid !== undefined && (what.mode & constants.S_IFMT) === constants.S_IFREG;
}

/** Undefined if there is no such file. A damaged or newer one is an error, so that nothing overwrites it. */
export async function readStored<T>(path: string, format: z.ZodMiniType<T>): Promise<T | undefined> {
  let stored: unknown;
  try {
    stored = JSON.parse(await readFile(path, 'utf8'));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    if (!(error instanceof SyntaxError)) throw error;
  }
  const found = z.object({ version: z.int() }).safeParse(stored).data?.version ?? 0;
  if (found > VERSION) throw new Error(`${path} was written by a newer Countersign. Update this one.`);
  const { data } = format.safeParse(stored);
  if (found !== VERSION || !data) throw new Error(`${path} is damaged. Delete it to go on without it.`);
  return data;
}

export function writeStored(path: string, value: object): void {
  withFile(path, 'written', () => replaceFile(path, JSON.stringify({ version: VERSION, ...value }), { mode: 0o600 }));
}
