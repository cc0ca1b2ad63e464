import { join } from 'node:path';
import { getOrSet } from '../common/collections';
import { realPath } from '../common/paths';
import type { Edit } from '../edits/edit';
import type { Action } from '../policy/action';
import type { Context } from '../policy/context';
import type { Policy } from '../policy/policy';
import { digest, Store } from './store/store';

export interface SnapshotPreferences {
  readonly enabled: boolean;
  readonly days: number;
  readonly megabytes: number;
}

/** The editor's open files. Paths are real paths. */
export interface Buffers {
  isUnsaved(path: string): boolean;
  unsavedPaths(): string[];
  /** What saving would write, if the file has unsaved changes. */
  unsaved(path: string): Promise<Uint8Array | undefined>;
  /** Watches an edit that is made in the editor. The returned function waits until it is on the disk, or rejects. */
  follow(paths: readonly string[], edits: readonly Edit[]): (reported: boolean) => Promise<void>;
  save(path: string): Promise<boolean>;
}

/** What snapshots need from the window. */
export interface SnapshotHost {
  /** The folder that holds every store. */
  readonly stores: string;
  readonly buffers: Buffers;
  /** The workspace folders. */
  folders(): readonly string[];
  policyAt(path: string | undefined): Policy;
  context(): Context;
  preferences(): SnapshotPreferences;
  /** The action without its secrets, and a way to take them out of a sentence about it. */
  redacted(action: Action): { readonly action: Action; readonly message: (text: string) => string };
}

const opened = new Map<string, Store>();

/** One object for each store, so that a window's work on it stays in order. Opening writes nothing. */
export function storeOf(host: SnapshotHost, folder: string): Store {
  const path = join(host.stores, digest(folder));
  return getOrSet(opened, path, () => new Store(path, folder));
}

/** The real paths of the workspace folders and of their worktrees. */
export function foldersOf(host: SnapshotHost): string[] {
  const { files } = host.context();
  const folders = host.folders().flatMap((folder) => [folder, ...files.worktrees(folder)]);
  return [...new Set(folders.map(realPath))];
}

export function storesOf(host: SnapshotHost): Store[] {
  return foldersOf(host).map((folder) => storeOf(host, folder));
}
