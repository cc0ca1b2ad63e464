import type { Call, Dialect, Part } from '../shell/part';
import { setOf } from '../shell/word';
import { asCommand, type Pattern, patternList, patternsCovering, writtenWords } from './patterns';
import type { Policy } from './policy';
import { inLayer, limit } from './reason';
import type { Reason } from './verdict';

const PACKAGE_MANAGERS = setOf('npm pnpm yarn bun');

/** The limits of `deniedCommands` and `askCommands` on a part. */
export function listLimits(part: Part, dialect: Dialect, policy: Policy): Reason[] {
  const reasons: Reason[] = [];
  for (const setting of ['deniedCommands', 'askCommands'] as const) {
    for (const { value, layer } of policy[setting]) {
      const text = findPattern(value, part, dialect)?.text;
      if (text === undefined) continue;
      const exception = `Remove "${text}" from countersign.${setting}${inLayer(layer)}.`;
      reasons.push(
        setting === 'deniedCommands'
          ? limit('denied-command', 'deny', `It matches the denied command "${text}".`, { setting, layer, exception })
          : limit('ask-command', 'ask', `It matches "${text}", which always asks.`, { setting, layer }),
      );
    }
  }
  return reasons;
}

/** A pattern with its arguments sorted as a command's are. */
interface Wanted {
  readonly pattern: Pattern;
  readonly call: Call;
  /** In lower case, without a package manager's `run`. The last is only a start if the pattern ends in `*`. */
  readonly operands: readonly { readonly word: string; readonly isStart: boolean; readonly maybeValue: boolean }[];
}

const indexes = new WeakMap<readonly string[], Partial<Record<Dialect, Map<string, Wanted[]>>>>();

function isRun(word: string, { name }: Call): boolean {
  return word === 'run' && PACKAGE_MANAGERS.has(name);
}

function wantedBy(pattern: Pattern, call: Call): Wanted {
  const start = pattern.prefix && !pattern.prefix.startsWith('-') ? [pattern.prefix] : [];
  const words = [...call.operands, ...start];
  const operands = words.flatMap((word, index) => {
    if (isRun(word, call) && index < words.length - 1) return [];
    return [{ word: word.toLowerCase(), isStart: index >= call.operands.length, maybeValue: call.loose.has(index) }];
  });
  return { pattern, call, operands };
}

function byProgram(texts: readonly string[], dialect: Dialect): ReadonlyMap<string, readonly Wanted[]> {
  const known = indexes.get(texts) ?? {};
  let index = known[dialect];
  if (!index) {
    index = known[dialect] = new Map<string, Wanted[]>();
    for (const pattern of patternList(texts).all) {
      const part = asCommand(pattern, dialect);
      const call = part?.calls[0];
      // One that starts with an assignment is about that assignment, and matches only as written.
      if (!call || call.words.length < part.words.length) continue;
      const same = index.get(call.name) ?? [];
      same.push(wantedBy(pattern, call));
      index.set(call.name, same);
    }
    indexes.set(texts, known);
  }
  return index;
}

function findPattern(texts: readonly string[], part: Part, dialect: Dialect): Pattern | undefined {
  if (part.words.length === 0) return undefined;
  const [asWritten] = patternsCovering(texts, writtenWords(part, 0));
  if (asWritten) return asWritten;
  for (const call of part.calls) {
    const operands = call.operands.map((word) => word.toLowerCase());
    const fits = (wanted: Wanted): boolean => hasOperands(wanted, operands, call) && hasFlags(wanted.call, call, part);
    const found =
      byProgram(texts, dialect).get(call.name)?.find(fits)?.pattern ?? patternsCovering(texts, call.words)[0];
    if (found) return found;
  }
  return undefined;
}

/** In any order and any spelling. The value of a flag that no table knows may have been taken for an operand. */
function hasFlags(wanted: Call, { flags, operands }: Call, { risks }: Part): boolean {
  return wanted.flags.every(
    ({ name, value }) =>
      // `git push origin +main` has the risk of --force without the flag.
      risks.some(({ id }) => value === undefined && id.startsWith(wanted.name) && id.endsWith(` ${name}`)) ||
      flags.some(
        (flag) =>
          flag.name === name &&
          (value === undefined || flag.value === value || (flag.value === undefined && operands.includes(value))),
      ),
  );
}

/** In order, and with nothing between them but what may be a flag's value or another file. */
function hasOperands(wanted: Wanted, operands: readonly string[], call: Call): boolean {
  let at = 0;
  for (const { word, isStart, maybeValue } of wanted.operands) {
    if (maybeValue && call.flags.some(({ value }) => value?.toLowerCase() === word)) continue;
    for (;;) {
      const operand = operands[at];
      if (operand === undefined) return false;
      const canSkip = call.loose.has(at++) || isRun(operand, call) || operand.startsWith('+');
      if (isStart ? operand.startsWith(word) : operand === word) break;
      if (!canSkip) return false;
    }
  }
  return true;
}
