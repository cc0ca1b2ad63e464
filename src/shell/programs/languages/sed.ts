import { computedArgument, mention, risk, use, WHY } from '../../table/effects';
import { type Arguments, has, lateValues, valuesOf } from '../../table/flags';
import type { ProgramContext, Table } from '../../table/program';
import { reporter } from '../../table/rows';
import { isComputed } from '../../word';
import { useInputs } from './interpreters';

export const SED: Table = {
  'sed|gsed': reporter({
    flags: `-n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -u|--unbuffered -z|--null-data -a -H -l --posix
      --sandbox --debug`,
    values: '-e|--expression --line-length',
    attached: '-i',
    reads: '-f|--file',
    risky: { '-i|--in-place|-I': WHY.IN_PLACE, '-f': WHY.RUNS_SCRIPT_FILE },
    inspect: sed,
  }),
};

function sed(args: Arguments, context: ProgramContext): void {
  const operands = [...args.operands];
  // -l takes a number in GNU's sed and nothing in BSD's. Before anything else, the two read different scripts.
  if (has(args, '-l') && /^\d+$/.test(operands[0] ?? '')) operands.shift();
  else if (has(args, '-l')) {
    risk(context, 'sed -l', 'takes a value only in some versions, so its script is not known');
    readScript(operands[1] ?? '', context);
  }
  // BSD sed takes the suffix of -i as a word of its own. No script looks like one.
  if (has(args, '-i') && !has(args, '-e', '-f') && /^(?:\.\w+)?$/.test(operands[0] ?? '-')) operands.shift();
  const script = has(args, '-e', '-f') ? valuesOf(args, '-e').join('\n') : (operands.shift() ?? '');
  if (args.lateFlags.length > 0) mention(context, lateValues(args));
  // Where every -e comes after an operand, BSD's sed takes that operand for the script.
  if (has(args, '-e') && valuesOf({ flags: args.lateFlags }, '-e').length === valuesOf(args, '-e').length) {
    readScript(operands[0] ?? '', context);
  }
  useInputs(args, operands, context);
  // A suffix with a star is the whole path of the backup.
  for (const suffix of valuesOf(args, '-i').filter((each) => each.includes('*'))) {
    for (const path of operands) use(context, suffix.replaceAll('*', path), 'overwrite');
  }
  if (isComputed(script)) return computedArgument(context, 'sed');
  if (!readScript(script, context)) risk(context, 'sed', WHY.UNREADABLE);
}

/** Records what a script does besides editing its input. Returns false if it cannot be read to its end. */
function readScript(script: string, context: ProgramContext): boolean {
  const continuesLines = script.includes('\\\n');
  let at = 0;

  const take = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const text = pattern.exec(script)?.[0] ?? '';
    at += text.length;
    return text;
  };
  const restOfLine = (): string => take(/[^\n]*/y).replace(/^[ \t]+/, '');

  const skipBrackets = (): boolean => {
    take(/\^?\]?/y);
    while (take(/\[:\w+:\]|\[([.=])[^\n]\1\]|\[(?![:.=])|[^[\]\n]+/y) !== '');
    return take(/\]/y) !== '';
  };

  /** Moves past the closing delimiter. In a regular expression, brackets hide it. */
  const skipDelimited = (delimiter: string, isRegex: boolean): boolean => {
    while (at < script.length) {
      const char = script[at++];
      if (char === delimiter) return true;
      if (char === '\n') return false;
      if (char === '\\') at++;
      else if (char === '[' && isRegex && !skipBrackets()) return false;
    }
    return false;
  };

  const skipCommand = (char: string): boolean => {
    if (char === '/' || char === '\\') {
      const closed = skipDelimited(char === '/' ? char : script.charAt(at++), true);
      take(/[IM]*/y);
      return closed;
    }
    if (char === 's' || char === 'y') {
      const delimiter = script.charAt(at++);
      if (!skipDelimited(delimiter, char === 's') || !skipDelimited(delimiter, false)) return false;
      // A `w` flag is read next, as the command of the same name.
      if (take(/[gpiImMe\d \t]*/y).includes('e')) risk(context, 'sed e', WHY.RUNS);
    } else if ('aic'.includes(char)) take(/(?:\\[^]|[^\n])*/y);
    else if (':btT'.includes(char)) {
      take(/[ \t]*[^\s;]*/y);
      // In BSD's sed a label runs to the end of its line, so the next line starts a command whatever this one ends in.
      return !continuesLines || script.charAt(at) === '\n' || at === script.length;
    } else if ('rRwW'.includes(char)) {
      const [path, writes] = [restOfLine(), 'wW'.includes(char)];
      use(context, path, writes ? 'overwrite' : 'read');
      if (writes && path !== '/dev/stdout' && path !== '/dev/stderr') risk(context, 'sed w', WHY.WRITES);
    } else if (char === 'e' || char === '#') {
      if (char === 'e') risk(context, 'sed e', WHY.RUNS);
      restOfLine();
    } else return 'pPdDnNgGhHxlqQzF='.includes(char);
    return true;
  };

  for (;;) {
    take(/[\s;{}!,$~+\d]*/y);
    if (at >= script.length) return true;
    if (!skipCommand(script.charAt(at++))) return false;
  }
}
