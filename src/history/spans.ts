// Reads the log in pieces of a fixed size, however large its files and lines are.
import { open, type FileHandle } from 'node:fs/promises';
import { count } from '../common/text';
import { parseEntry, type LogEntry } from './entry';
import { listSegments, SEGMENT_BYTES, unlessMissing, type Segment } from './segments';

/** The lines that start in one stretch of a segment. A segment that Countersign wrote is one span. */
export interface Span {
  readonly segment: Segment;
  readonly start: number;
  /** Changes when the segment does. */
  readonly key: string;
}

/** Counts of the lines that could not be read. */
export interface Skipped {
  readonly damaged: number;
  /** Written by a later version of Countersign. */
  readonly newer: number;
}

/** Several times the largest entry. A longer line counts as damaged. */
const MAX_LINE_BYTES = 4 * 2 ** 20;
const NEWLINE = 10;

/** Newest first. */
export async function listSpans(folder: string): Promise<Span[]> {
  return (await listSegments(folder)).flatMap((segment) =>
    Array.from({ length: Math.ceil(segment.bytes / SEGMENT_BYTES) }, (_, index) => {
      const start = index * SEGMENT_BYTES;
      return { segment, start, key: `${segment.path} ${segment.bytes} ${segment.changed} ${start}` };
    }).reverse(),
  );
}

async function textOf(file: FileHandle, { segment, start }: Span): Promise<string> {
  const read = async (from: number, length: number): Promise<Buffer> => {
    const buffer = Buffer.allocUnsafe(Math.min(length, segment.bytes - from));
    return buffer.subarray(0, (await file.read(buffer, 0, buffer.length, from)).bytesRead);
  };
  // The byte before the span says whether a line starts at its first byte.
  const own = start === 0 ? await read(0, SEGMENT_BYTES) : await read(start - 1, SEGMENT_BYTES + 1);
  const first = start === 0 ? 0 : own.indexOf(NEWLINE) + 1;
  if (start > 0 && first === 0) return '';
  const pieces = [own.subarray(first)];
  let hasEnded = own.at(-1) === NEWLINE;
  const limit = Math.min(segment.bytes, start + MAX_LINE_BYTES);
  for (let at = start + SEGMENT_BYTES; !hasEnded && at < limit; at += SEGMENT_BYTES) {
    const more = await read(at, SEGMENT_BYTES);
    hasEnded = more.includes(NEWLINE);
    pieces.push(hasEnded ? more.subarray(0, more.indexOf(NEWLINE)) : more);
  }
  return Buffer.concat(pieces).toString();
}

/** Its entries, the last written first. */
export async function readSpan(span: Span): Promise<Skipped & { readonly entries: LogEntry[] }> {
  const file = await open(span.segment.path).catch(unlessMissing);
  const text = file ? await textOf(file, span).finally(() => file.close()) : '';
  const entries: LogEntry[] = [];
  const skipped = { damaged: 0, newer: 0 };
  for (const line of text.split('\n').filter(Boolean)) {
    const entry = parseEntry(line);
    if (typeof entry === 'string') skipped[entry]++;
    else entries.push(entry);
  }
  return { ...skipped, entries: entries.reverse() };
}

/** A sentence on the lines that were skipped, if any were. */
export function describeSkipped(pages: readonly Skipped[]): string | undefined {
  const describe = (key: keyof Skipped, kind: string): string[] => {
    const lines = pages.reduce((sum, page) => sum + page[key], 0);
    return lines === 0 ? [] : [`${count(lines, 'line')} ${kind}`];
  };
  const kinds = [...describe('damaged', 'with damage'), ...describe('newer', 'from a newer Countersign')];
  return kinds.length === 0 ? undefined : `Skipped in the decision log: ${kinds.join(' and ')}.`;
}
