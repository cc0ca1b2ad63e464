import { BOM, lineEndOf, linesOf, withLineEnd, withoutBom, withoutLineEnd } from '../common/text';
import type { Chunk, Edit, Replacement } from './edit';

/** `after` is absent when no file is left. `outdated`: the agent has not seen the file as it is now. */
export type Applied = { after: string | undefined } | { problem: string; outdated?: true };

class EditMismatch extends Error {}
/** An agent would settle for lines that are only similar, and so overwrite whatever differs in them. */
class OutdatedEdit extends EditMismatch {}

/** A file's text after an edit. The file keeps its BOM and its line ends, whichever the agent wrote. */
export function applyEdit(edit: Edit, before: string | undefined): Applied {
  if (edit.type === 'delete' || edit.type === 'folder') return { after: undefined };
  if (edit.type === 'inexact') {
    return { problem: 'The agent works out the result later, so the exact text cannot be shown.' };
  }
  try {
    const after = editedText(edit, before === undefined ? undefined : withoutBom(before));
    return { after: before?.startsWith(BOM) ? BOM + withoutBom(after) : after };
  } catch (error) {
    if (error instanceof OutdatedEdit) return { problem: error.message, outdated: true };
    if (error instanceof EditMismatch) return { problem: error.message };
    throw error;
  }
}

function editedText(edit: Exclude<Edit, { type: 'delete' | 'folder' | 'inexact' }>, text: string | undefined): string {
  switch (edit.type) {
    case 'create':
      if (edit.refusesToOverwrite === 'any' ? text !== undefined : edit.refusesToOverwrite === 'nonEmpty' && text)
        throw new EditMismatch("The file exists, so the agent's tool will refuse to create it.");
      return overwritten(text ?? '', edit.content);
    case 'replace':
      return requireFile(edit.replacements.reduce<string | undefined>(replaced, text));
    case 'insert':
      return inserted(requireFile(text), edit.line, edit.text);
    case 'patch':
      return patched(requireFile(text), edit.chunks);
  }
}

function requireFile(text: string | undefined): string {
  if (text === undefined) throw new EditMismatch('The file does not exist.');
  return text;
}

function overwritten(text: string, content: string): string {
  const end = lineEndOf(text);
  const hasOneLineEnd = text.includes('\n') && withLineEnd(text, end) === text;
  return hasOneLineEnd ? withLineEnd(content, end) : content;
}

function replaced(before: string | undefined, { oldText, newText, all }: Replacement): string {
  if (oldText === '') {
    if (before) throw new EditMismatch('The text to replace is empty, but the file is not.');
    return newText;
  }
  const text = requireFile(before);
  const pieces = withLineEnd(text, '\n').split(withLineEnd(withoutBom(oldText), '\n'));
  if (pieces.length === 1) {
    const squeezed = (some: string): string => some.replace(/\s+/g, '');
    if (!squeezed(text).includes(squeezed(oldText))) throw new OutdatedEdit('The text to replace is not in the file.');
    throw new EditMismatch('The text to replace is in the file only with other spacing. The agent may use that.');
  }
  if (pieces.length > 2 && !all)
    throw new EditMismatch(`The text to replace is in the file ${pieces.length - 1} times.`);

  // The pieces were found with every CRLF as LF, and are cut from the real text so that they keep their own ends.
  let at = 0;
  const take = (length: number): string => {
    const start = at;
    for (let left = length; left > 0; left--) at += text.startsWith('\r\n', at) ? 2 : 1;
    return text.slice(start, at);
  };
  const oldLength = withLineEnd(withoutBom(oldText), '\n').length;
  const kept = pieces.map((piece) => {
    const real = take(piece.length);
    take(oldLength);
    return real;
  });
  return kept.join(text.includes('\n') ? withLineEnd(newText, lineEndOf(text)) : newText);
}

function inserted(text: string, line: number, addition: string): string {
  const lines = linesOf(text);
  if (line < 0 || line > lines.length) throw new EditMismatch(`The file has no line ${line}.`);
  return joined(text, [...lines.slice(0, line), ...linesOf(addition).map(withoutLineEnd), ...lines.slice(line)]);
}

/** Gives new lines the file's line end, and leaves the last line without one if the file's was. */
function joined(text: string, lines: readonly string[]): string {
  const end = lineEndOf(text);
  const whole = lines.map((line) => (line.endsWith('\n') ? line : line + end)).join('');
  return text === '' || text.endsWith('\n') ? whole : withoutLineEnd(whole);
}

function patched(text: string, chunks: readonly Chunk[]): string {
  const lines = linesOf(text);
  const bare = lines.map(withoutLineEnd);
  const runs: (readonly string[])[] = [];
  const appended: (readonly string[])[] = [];
  let done = 0;
  for (const { anchors, oldLines, newLines, atEnd } of chunks) {
    const from = anchors.reduce((at, anchor) => find(bare, [anchor], at) + 1, done);
    if (oldLines.length === 0) {
      appended.push(newLines);
      continue;
    }
    const start = find(bare, oldLines.map(withoutBom), atEnd ? Math.max(from, bare.length - oldLines.length) : from);
    const real = new Map(oldLines.map((line, index) => [line, lines[start + index]]));
    runs.push(
      lines.slice(done, start),
      newLines.map((line) => keepingEnd(line, real.get(line))),
    );
    done = start + oldLines.length;
  }
  return joined(text, [...runs, lines.slice(done), ...appended].flat());
}

function keepingEnd(line: string, real: string | undefined): string {
  return real !== undefined && withoutLineEnd(real) === line ? real : line;
}

/** Agents find a patch's lines as written, or else without regard to the spaces around them. */
const LINE_NORMALIZERS: readonly ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim(),
];

function find(lines: readonly string[], wanted: readonly string[], from: number): number {
  for (const loosen of LINE_NORMALIZERS) {
    const framed = (some: readonly string[]): string => `\n${some.map(loosen).join('\n')}\n`;
    const rest = framed(lines.slice(from));
    const at = from < lines.length ? rest.indexOf(framed(wanted)) : -1;
    if (at >= 0) return from + rest.slice(0, at).split('\n').length - 1;
  }
  throw new OutdatedEdit(`The patch's lines are not in the file, starting with "${wanted[0] ?? ''}".`);
}
