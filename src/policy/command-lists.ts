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

const indexes = new WeakMap<readonly string[], Partial<Record<Dialect, Map<string, [Pattern, Call][]>>>>();

/** Each pattern under the program that it names, with its arguments sorted as a command's are. */
function byProgram(texts: readonly string[], dialect: Dialect): ReadonlyMap<string, readonly [Pattern, Call][]> {
  const known = indexes.get(texts) ?? {};
  let index = known[dialect];
  if (!index) {
    index = known[dialect] = new Map();
    for (const pattern of patternList(texts).all) {
      const part = asCommand(pattern, dialect);
      const call = part?.calls[0];
      // One that starts with an assignment is about that assignment, and matches only as written.
      if (!call || call.words.length < part.words.length) continue;
      const same = index.get(call.name) ?? [];
      same.push([pattern, call]);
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
    const found =
      patternsCovering(texts, call.words)[0] ??
      byProgram(texts, dialect)
        .get(call.name)
        ?.find(([pattern, wanted]) => hasFlags(wanted, call, part) && hasOperands(wanted, pattern, call))?.[0];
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
function hasOperands(wanted: Call, { prefix }: Pattern, call: Call): boolean {
  const same = (a: string, b: string): boolean => a === b || a.toLowerCase() === b.toLowerCase();
  const isRun = (word: string): boolean => word === 'run' && PACKAGE_MANAGERS.has(call.name);
  const tests = wanted.operands.flatMap((word, index) => {
    if (isRun(word) && (index < wanted.operands.length - 1 || prefix)) return [];
    const isValue = wanted.loose.has(index) && call.flags.some(({ value }) => value === word);
    return isValue ? [] : [(operand: string) => same(operand, word)];
  });
  if (prefix && !prefix.startsWith('-')) tests.push((operand) => operand.startsWith(prefix));
  let found = 0;
  for (const [index, operand] of call.operands.entries()) {
    if (found === tests.length) break;
    if (tests[found]?.(operand)) found++;
    else if (!call.loose.has(index) && !isRun(operand) && !operand.startsWith('+')) return false;
  }
  return found === tests.length;
}
