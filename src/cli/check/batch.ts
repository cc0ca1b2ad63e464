import { createReadStream } from 'node:fs';
import { messageOf } from '../../common/errors';
import { reasonFor } from '../../policy/reason';
import { strictest, type Decision, type Verdict } from '../../policy/verdict';
import { warn } from '../output';

const MAX_LINE_MIB = 16;

/** Prints a verdict, and gives its decision. */
export type Report = (subject: string, verdict: Verdict) => Decision;

/**
 * The lines of a file, or of standard input for `-`, as they arrive. Yields `undefined` for one that is too long.
 * Node's readline would also break at U+2028, which JSON may hold unescaped.
 */
async function* linesOf(file: string): AsyncGenerator<string | undefined> {
  const input = (file === '-' ? process.stdin : createReadStream(file)).setEncoding('utf8');
  let line: string | undefined = '';
  for await (const chunk of input as AsyncIterable<string>) {
    for (const [index, piece] of chunk.split('\n').entries()) {
      if (index > 0) {
        yield line;
        line = '';
      }
      line = line === undefined || line.length + piece.length > MAX_LINE_MIB * 2 ** 20 ? undefined : line + piece;
    }
  }
  if (line !== '') yield line;
}

function parseLine(line: string | undefined): unknown {
  if (line === undefined) throw new Error(`It is longer than ${MAX_LINE_MIB} MiB.`);
  if (line.includes('\0')) throw new Error('It is not UTF-8 text; save the file as UTF-8.');
  try {
    return JSON.parse(line.trim());
  } catch (error) {
    throw new Error(`Expected one JSON object on the line (${messageOf(error)}).`, { cause: error });
  }
}

/** Returns the strictest decision, or undefined if a line was bad. A bad line is denied, so each line has a verdict. */
export async function checkBatch(
  file: string,
  check: (line: unknown) => Decision,
  report: Report,
): Promise<Decision | undefined> {
  let [number, allValid] = [0, true];
  let decision: Decision = 'allow';
  for await (const line of linesOf(file)) {
    number++;
    if (line?.trim() === '') continue;
    try {
      decision = strictest(decision, check(parseLine(line)));
    } catch (error) {
      const message = messageOf(error);
      const reason = reasonFor('bad-line', `Line ${number}: ${message}`);
      allValid = false;
      warn(`${file === '-' ? 'standard input' : file}:${number}: ${message}`);
      report(`line ${number}`, { decision: 'deny', reasons: [reason] });
    }
  }
  return allValid ? decision : undefined;
}
