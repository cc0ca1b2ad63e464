import { createReadStream } from 'node:fs';
import { messageOf } from '../common/errors';
import { subjectOf } from '../policy/action';
import { evaluate } from '../policy/evaluate';
import { reasonFor } from '../policy/reason';
import { strictest, type Decision, type Verdict } from '../policy/verdict';
import { readActionLine } from '../settings/checks/examples';
import { parseOptions, hasWrongValue, loadSettings, SETTINGS_OPTIONS, warnOfProblems } from './options';
import { print, warn, formatVerdict } from './output';

export const usage = `countersign check [--workspace DIR] [--settings FILE]... [--json] WHAT

Says what the policy decides, and why. It runs nothing. WHAT is one of:
  -- COMMAND       a shell command; put it in quotes if it has operators
  --read PATH      reading a file
  --write PATH     writing a file
  --batch FILE     JSON Lines, one action a line; - is standard input

  --workspace DIR  a folder or a .code-workspace file (default: this folder)
  --settings FILE  read this file instead of DIR/.vscode/settings.json; each further one is a layer over it
  --json           print one JSON object for each verdict

Exit status: 0 allow, 1 deny, 3 ask, 2 for a wrong call or broken settings.
A batch exits with its strictest decision, or with 0 under --json.`;

const MAX_LINE_MIB = 16;
const STATUS: Record<Decision, number> = { allow: 0, deny: 1, ask: 3 };
const many = { type: 'string', multiple: true } as const;
const OPTIONS = { ...SETTINGS_OPTIONS, json: { type: 'boolean' }, read: many, write: many, batch: many } as const;

/** Prints a verdict, and gives its decision. */
type Report = (subject: string, verdict: Verdict) => Decision;

/** One word is the whole command line. Among several, one with a space gets back the quotes that the shell removed. */
function commandFrom(words: readonly string[]): string {
  const quoted = (word: string): string => (/\s|^$/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : word);
  return (words.length === 1 ? words : words.map(quoted)).join(' ');
}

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
async function checkBatch(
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

export async function run(args: string[]): Promise<number> {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const { values, positionals } = parseOptions({ args: args.slice(0, end), options: OPTIONS, allowPositionals: true });
  if (positionals.length > 0)
    throw new Error(`Put -- before the command: countersign check -- ${positionals.join(' ')}`);
  const command = commandFrom(args.slice(end + 1));
  const lines = [
    ...(command.trim() ? [{ kind: 'command', command }] : []),
    ...(['read', 'write'] as const).flatMap((kind) => (values[kind] ?? []).map((path) => ({ kind, path }))),
  ];
  const batches = values.batch ?? [];
  if (lines.length + batches.length !== 1) {
    throw new Error('Give exactly one of -- COMMAND, --read PATH, --write PATH and --batch FILE.');
  }

  const loaded = loadSettings(values);
  warnOfProblems(loaded);
  const [policy] = loaded.policies;
  const report: Report = (subject, verdict) => {
    print(values.json ? JSON.stringify(verdict) : formatVerdict(subject, verdict));
    return verdict.decision;
  };
  const check = (line: unknown): Decision => {
    const action = readActionLine(line, policy.folder);
    const subject = 'paths' in action ? `${action.kind} ${(line as { path?: string }).path ?? '.'}` : subjectOf(action);
    return report(subject, evaluate(action, { own: policy }, loaded.context).verdict);
  };

  const [batch] = batches;
  const decision = batch === undefined ? check(lines[0]) : await checkBatch(batch, check, report);
  if (hasWrongValue(loaded) || decision === undefined) return 2;
  return batch !== undefined && values.json ? 0 : STATUS[decision];
}
