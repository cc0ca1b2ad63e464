import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import type { Documents } from '../host';

export const MAX_DIFF_BYTES = 2 * 1024 * 1024;

/** A file's current content, on disk or in an unsaved buffer. */
export interface CurrentFile {
  /** Differs whenever the file or its unsaved buffer does. */
  readonly fingerprint: string;
  readonly exists: boolean;
  /** The text that the agent's edit will apply to. */
  readonly text?: string;
  /** Why a file that exists has no text to show. */
  readonly opaque?: string;
  /** The person may change the edit, because the agent would write the result in the file's own encoding. */
  readonly rewritable: boolean;
  /** There are unsaved changes that the agent cannot see. */
  readonly unseenChanges: boolean;
}

/** `inEditor`: the agent edits VS Code's buffer, not the file on disk. */
export async function readCurrent(path: string, inEditor: boolean, documents: Documents): Promise<CurrentFile> {
  const saved = await readSaved(path, inEditor, documents).catch((error: unknown) => unreadable(error));
  const buffer = documents.unsavedText(path);
  if (buffer === undefined) return saved;
  const fingerprint = `${saved.fingerprint} ${digest(buffer)}`;
  if (inEditor && saved.opaque === undefined) return { ...saved, fingerprint, exists: true, text: buffer };
  return { ...saved, fingerprint, unseenChanges: true };
}

async function readSaved(path: string, inEditor: boolean, documents: Documents): Promise<CurrentFile> {
  const stats = await stat(path);
  if (stats.isDirectory()) return opaque('folder', 'a folder');
  if (!stats.isFile()) return opaque('special', 'not a regular file');
  const size = `${stats.size.toLocaleString('en')} bytes`;
  if (stats.size > MAX_DIFF_BYTES) return opaque(`${stats.size} ${stats.mtimeMs}`, `too large to compare (${size})`);

  const bytes = await readFile(path);
  const fingerprint = digest(bytes);
  const shown = await documents.decode(bytes, path).catch(() => undefined);
  if (shown === undefined) return opaque(fingerprint, `binary (${size})`);
  // A command-line agent reads and writes UTF-8, with the BOM as part of the text.
  const raw = bytes.toString();
  const isUtf8 = !raw.includes('\uFFFD') && raw.endsWith(shown);
  const text = inEditor || !isUtf8 ? shown : raw;
  return { fingerprint, exists: true, text, rewritable: inEditor || isUtf8, unseenChanges: false };
}

function unreadable(error: unknown): CurrentFile {
  const code = error instanceof Error && 'code' in error ? String(error.code) : 'unknown';
  if (code === 'ENOENT') return { fingerprint: 'absent', exists: false, rewritable: true, unseenChanges: false };
  return opaque(code, `not readable (${code})`);
}

function opaque(fingerprint: string, why: string): CurrentFile {
  return { fingerprint, exists: true, opaque: why, rewritable: false, unseenChanges: false };
}

function digest(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
