import { quoteSh } from '../common/text';
import { subjectOf } from '../policy/action';
import { evaluate } from '../policy/evaluate';
import type { Decision } from '../policy/verdict';
import { readActionLine } from '../settings/checks/examples';
import { checkBatch, type Report } from './check/batch';
import { formatVerdict } from './check/verdict';
import { parseOptions } from './options';
import { print } from './output';
import { hasWrongValue, loadSettings, SETTINGS_HELP, SETTINGS_OPTIONS, warnOfProblems } from './settings';

export const usage = `countersign check [--workspace DIR] [--settings FILE]... [--json] WHAT

Says what the policy decides, and why. It runs nothing. WHAT is one of:
  -- COMMAND       a shell command; put it in quotes if it has operators
  --read PATH      reading a file
  --write PATH     writing a file
  --batch FILE     JSON Lines, one action a line; - is standard input

${SETTINGS_HELP}
  --json           print one JSON object for each verdict

Exit status: 0 allow, 1 deny, 3 ask, 2 for wrong usage or broken settings.
A batch exits with its strictest decision, or with 0 under --json.`;

const STATUS: Record<Decision, number> = { allow: 0, deny: 1, ask: 3 };
const many = { type: 'string', multiple: true } as const;
const OPTIONS = { ...SETTINGS_OPTIONS, json: { type: 'boolean' }, read: many, write: many, batch: many } as const;

/** One word is the whole command line. Among several, one with a space gets back the quotes that the shell removed. */
function commandFrom(words: readonly string[]): string {
  const quoted = (word: string): string => (/\s|^$/.test(word) ? quoteSh(word) : word);
  return (words.length === 1 ? words : words.map(quoted)).join(' ');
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
