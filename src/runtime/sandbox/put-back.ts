// The card that offers to put back what the sandbox set aside.
import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../common/errors';
import { readRegularFile } from '../../common/files';
import type { Edit } from '../../edits/edit';
import type { Call } from '../../gate/event';
import { disk } from '../../policy/paths/disk';
import type { SetAside } from '../../sandbox/set-aside';

/** A card shows all that it would put back, so there is none for more than this. */
export const MAX_FILES = 200;
const MAX_SHOWN_BYTES = 1024 * 1024;

function editsOf(files: readonly SetAside[]): Edit[] {
  const edits: Edit[] = [];
  const all = [...files];
  for (const { path, keptAt } of all) {
    if (edits.length > MAX_FILES) break;
    const type = disk.typeOf(keptAt);
    const names = type === 'folder' ? disk.list(keptAt) : [];
    const bytes = type === 'file' ? attempt(() => readRegularFile(keptAt, MAX_SHOWN_BYTES)) : undefined;
    if (names.length > 0) all.push(...names.map((name) => ({ path: join(path, name), keptAt: join(keptAt, name) })));
    else if (type === 'folder') edits.push({ type: 'folder', path });
    else if (type === 'link') edits.push({ type: 'inexact', path, text: `A link to ${readlinkSync(keptAt)}` });
    else if (bytes && isUtf8(bytes)) edits.push({ type: 'create', path, content: bytes.toString() });
    else edits.push({ type: 'inexact', path, text: `Too large or not text. It is kept at ${keptAt}` });
  }
  return edits;
}

/** Undefined if there is too much to show. Git's own files are denied to every edit, so `asEdit` is false for them. */
export function putBackCall(files: readonly SetAside[], asEdit: boolean): Call | undefined {
  const edits = editsOf(files);
  if (edits.length > MAX_FILES) return undefined;
  const id = randomUUID();
  const needsPerson =
    'This appeared while a confined command ran, and was set aside. Unless you put it back, it stays in ~/.countersign/set-aside.';
  if (asEdit)
    return { id, key: id, needsPerson, edits, action: { kind: 'write', paths: edits.map(({ path }) => path) } };
  const shown = (edit: Edit): string =>
    `${edit.path}\n${'content' in edit ? edit.content : 'text' in edit ? edit.text : ''}`;
  const action = { kind: 'other', tool: "Put back git's settings or hooks" } as const;
  return { id, key: id, needsPerson, action, detail: edits.map(shown).join('\n') };
}
