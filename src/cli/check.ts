import { messageOf } from '../common/errors';
import { subjectOf } from '../policy/action';
import { evaluate } from '../policy/evaluate';
import { machineContext } from '../policy/machine';
import { reasonFor } from '../policy/reason';
import { strictest, type Decision, type Verdict } from '../policy/verdict';
import { readActionLine } from '../settings/checks/action-line';
import { loadPolicies } from '../settings/layers/load';
import { linesOf, MAX_LINE_MIB } from './lines';
import { parseOptions, POLICY_OPTIONS } from './options';
import { reportProblems, warn } from './problems';
import { formatVerdict } from './verdict';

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

const STATUS: Record<Decision, number> = { allow: 0, deny: 1, ask: 3 };
const repeatable = { type: 'string', multiple: true } as const;
const OPTIONS = {
  ...POLICY_OPTIONS,
  json: { type: 'boolean' },
  read: repeatable,
  write: repeatable,
  batch: repeatable,
} as const;

interface Checked {
  readonly subject: string;
  readonly verdict: Verdict;
}

/** One word is the whole command line. Of several, one with a space in it had quotes that the shell took away. */
function commandFrom(words: readonly string[]): string {
  const quoted = (word: string): string => (/\s|^$/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : word);
  return (words.length === 1 ? words : words.map(quoted)).join(' ');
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

/** A bad line is denied in its place, so that the output stays in step with the input. Undefined if there was one. */
async function checkBatch(
  file: string,
  check: (line: unknown) => Checked,
  print: (checked: Checked) => void,
): Promise<Decision | undefined> {
  let [number, allGood] = [0, true];
  let decision: Decision = 'allow';
  for await (const line of linesOf(file)) {
    number++;
    if (line?.trim() === '') continue;
    try {
      const checked = check(parseLine(line));
      decision = strictest(decision, checked.verdict.decision);
      print(checked);
    } catch (error) {
      const { message } = error as Error;
      const reason = reasonFor('bad-line', `Line ${number}: ${message}`);
      allGood = false;
      warn(`${file === '-' ? 'standard input' : file}:${number}: ${message}`);
      print({ subject: `line ${number}`, verdict: { decision: 'deny', reasons: [reason] } });
    }
  }
  return allGood ? decision : undefined;
}

export async function run(args: string[]): Promise<number> {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const { values, positionals } = parseOptions({ args: args.slice(0, end), options: OPTIONS, allowPositionals: true });
  if (positionals.length > 0)
    throw new Error(`Put -- before the command: countersign check -- ${positionals.join(' ')}`);
  const command = commandFrom(args.slice(end + 1));
  const lines = [
    ...(command.trim() ? [{ kind: 'command', command }] : []),
    ...(values.read ?? []).map((path) => ({ kind: 'read', path })),
    ...(values.write ?? []).map((path) => ({ kind: 'write', path })),
  ];
  const batches = values.batch ?? [];
  if (lines.length + batches.length !== 1) {
    throw new Error('Give exactly one of -- COMMAND, --read PATH, --write PATH and --batch FILE.');
  }

  const { policies, problems } = loadPolicies(values);
  const sound = reportProblems(problems);
  const [policy] = policies;
  const context = { ...machineContext(), policies };
  const check = (line: unknown): Checked => {
    const action = readActionLine(line, policy.folder);
    const subject = 'paths' in action ? `${action.kind} ${(line as { path?: string }).path ?? '.'}` : subjectOf(action);
    return { subject, verdict: evaluate(action, { own: policy }, context).verdict };
  };
  const print = ({ subject, verdict }: Checked): void => {
    process.stdout.write(`${values.json ? JSON.stringify(verdict) : formatVerdict(subject, verdict)}\n`);
  };

  const [batch] = batches;
  if (batch === undefined) {
    const checked = check(lines[0]);
    print(checked);
    return sound ? STATUS[checked.verdict.decision] : 2;
  }
  const decision = await checkBatch(batch, check, print);
  if (!sound || decision === undefined) return 2;
  return values.json ? 0 : STATUS[decision];
}
