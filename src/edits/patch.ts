import type { Chunk, Edit } from './edit';

const FILE = /^\*\*\* (Add|Update|Delete) File:(.*)$/s;
const MOVE = /^\*\*\* Move to:(.*)$/s;
const END_OF_FILE = '*** End of File';

/** The lines that may follow each header. Some agents take an unmarked line of an update as unchanged text. */
const BODY: Record<string, RegExp> = {
  Add: /^\+/,
  Delete: /^(-|$)/,
  Update: /^([-+]|@@|\*\*\* End of File\s*$|(?!\*\*\*|\W*\*\*\* (\w+ File|Move to):))/,
};

interface Section {
  readonly verb: string;
  readonly path: string;
  readonly lines: string[];
}

/**
 * The edits of an `apply_patch` text, with their paths as written. Agents read malformed patches differently, so
 * this throws wherever one of them might change a file that is not listed here.
 */
export function parsePatch(patch: string): Edit[] {
  const sections: Section[] = [];
  let open: Section | undefined;
  for (const line of patch.trimEnd().split(/\r?\n/)) {
    const [, verb, path] = FILE.exec(line.trim()) ?? [];
    if ((verb !== undefined || MOVE.test(line.trim())) && !line.startsWith('*')) {
      throw new Error(`the patch has an indented header: "${line}"`);
    }
    if (verb !== undefined) sections.push((open = { verb, path: requirePath(path), lines: [] }));
    else if (line.trimEnd() === '*** End Patch') open = undefined;
    else if (open) open.lines.push(line);
    else if (line.includes('***') && line.trim() !== '*** Begin Patch') throw unexpectedLine(line);
  }
  if (sections.length === 0) throw new Error('the patch names no file');
  return sections.map(editOf);
}

function unexpectedLine(line: string): Error {
  return new Error(`the patch has a stray line: "${line}"`);
}

function requirePath(path: string | undefined): string {
  if (!path?.trim()) throw new Error('the patch has a header without a path');
  return path.trim();
}

function editOf({ verb, path, lines }: Section): Edit {
  const moveTo = verb === 'Update' ? MOVE.exec(lines[0] ?? '')?.[1] : undefined;
  const body = lines.slice(moveTo === undefined ? 0 : 1, lines.findLastIndex((line) => line !== '') + 1);
  const odd = body.find((line) => !BODY[verb]?.test(line));
  if (odd !== undefined) throw unexpectedLine(odd);
  if (verb === 'Delete') return { type: 'delete', path };
  if (verb === 'Add') return { type: 'create', path, content: body.map((line) => `${line.slice(1)}\n`).join('') };
  return { type: 'patch', path, chunks: chunksOf(body), ...(moveTo !== undefined && { moveTo: requirePath(moveTo) }) };
}

function chunksOf(lines: readonly string[]): Chunk[] {
  const chunks: { anchors: string[]; oldLines: string[]; newLines: string[]; atEnd?: boolean }[] = [];
  for (const line of lines) {
    let chunk = chunks.at(-1);
    if (!chunk || (line.startsWith('@@') && chunk.oldLines.length + chunk.newLines.length > 0)) {
      chunks.push((chunk = { anchors: [], oldLines: [], newLines: [] }));
    }
    if (line.startsWith('@@')) {
      if (line.slice(2).trim()) chunk.anchors.push(line.replace(/^@@ ?/, ''));
    } else if (line.trimEnd() === END_OF_FILE) {
      chunk.atEnd = true;
    } else {
      const text = /^[-+ ]/.test(line) ? line.slice(1) : line;
      if (!line.startsWith('+')) chunk.oldLines.push(text);
      if (!line.startsWith('-')) chunk.newLines.push(text);
    }
  }
  return chunks;
}
