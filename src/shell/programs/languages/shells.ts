import { doubt } from '../../part';
import { mention, runScript, typeOf, use } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { commandLines, scriptOfCmd } from '../../windows/command-line';
import { isComputed } from '../../word';
import { isInput, scriptOrInput } from './interpreters';

/** What other shells read as Bash does: words, lists, pipes and redirects, with no escape, bracket or keyword. */
const COMMON_SYNTAX = /^(?:[\w\s./:=@,+~*?;|&<>-]|\$\w|'[^'\\!\n]*'|"(?:[^"\\`!$]|\$\w)*")*$/;
const KEYWORD = /(?:^|[;|&\n])\s*(?:and|or|not|begin|if|for|foreach|while|repeat|function|switch|set|abbr|emit)\b/;
const MAX_OTHER_SCRIPT = 4096;

const SHELL: Program = { ordered: true, operands: 'text', script: shellScript };

/** A shell with a syntax of its own. In `values`, `-C` must name the flag whose code runs first. */
const otherShell = (values: string): Program => ({
  ...SHELL,
  values: `-c|--command|--commands ${values}`,
  inspect: inspectOtherShell,
});

export const SHELL_PROGRAMS: Table = {
  'sh bash zsh dash ksh mksh ash rbash': { ...SHELL, values: '-o -O', reads: '--rcfile --init-file', inspect: shell },
  'fish elvish xonsh': otherShell('-C|--init-command -d|--debug -o|--debug-output -f|--features -p|--profile'),
  'csh tcsh': otherShell(''),
  nu: otherShell('-C|-e|--execute --config --env-config -m|--table-mode'),
  'source|.': {
    operands: ['read', 'text'],
    style: 'none',
    script: (args, context) => scriptOrInput(args.operands, context),
    inspect: (args, context) => {
      if (readsInput(args) && context.position.stdin !== undefined) runScript(context, context.position.stdin);
    },
  },
  'powershell|pwsh': {
    style: 'none',
    inspect: powershell,
    script: ({ operands }) => {
      const at = operands.findIndex((word) => /\.ps1$/i.test(word));
      return operands.slice(Math.max(0, at));
    },
  },
  cmd: {
    style: 'none',
    inspect: cmd,
    runsAnything: true,
  },
};

const readsInput = (args: Arguments): boolean => isInput(args.operands[0]) || has(args, '-s');

/** Also the file of `sh -c "$(cat FILE)"`. */
function shellScript(args: Arguments, context: ProgramContext): readonly string[] {
  if (!has(args, '-c')) return scriptOrInput(has(args, '-s') ? ['-', ...args.operands] : args.operands, context);
  return isComputed(valuesOf(args, '-c')[0] ?? args.operands[0] ?? '') ? scriptOrInput([], context) : [];
}

function shell(args: Arguments, context: ProgramContext, commands: (readonly string[])[]): void {
  const [first, ...rest] = args.operands;
  const { stdin } = context.position;
  // `+x` turns an option off, and more options may follow it.
  if (first?.startsWith('+')) {
    const kept = args.flags.flatMap(({ name }) => (name === '-c' ? name : []));
    commands.push(['sh', ...kept, ...rest.slice(/o$/i.test(first) ? 1 : 0)]);
  } else if (has(args, '-c')) runScript(context, first ?? '', 'bash', rest);
  else if (!readsInput(args)) runsFile(args, context);
  else if (stdin !== undefined) runScript(context, stdin);
}

function runsFile({ operands: [file = '', ...rest] }: Arguments, context: ProgramContext): void {
  use(context, file, 'read');
  mention(context, rest);
}

/** Its code is read as Bash, which is enough to find denied commands. Syntax that Bash does not share asks. */
function inspectOtherShell(args: Arguments, context: ProgramContext): void {
  const scripts = valuesOf(args, '-c', '-C');
  const { stdin } = context.position;
  if (!has(args, '-c') && !readsInput(args)) runsFile(args, context);
  else if (!has(args, '-c') && stdin !== undefined) scripts.push(stdin);
  const isCommon = (text: string): boolean =>
    isComputed(text) || (text.length <= MAX_OTHER_SCRIPT && COMMON_SYNTAX.test(text) && !KEYWORD.test(text));
  if (!scripts.every(isCommon))
    doubt(context.part, 'unparsed', 'It has syntax of a shell that Countersign cannot read.');
  for (const script of scripts) runScript(context, script.replace(/(?<=^|[;|&\n]) *(?:and|or|not|begin) /g, ' '));
}

function cmd({ operands }: Arguments, context: ProgramContext): void {
  const at = operands.findIndex((word) => /^\/\/?[ck]$/i.test(word));
  const isFile = (path: string): boolean => typeOf(context, path) === 'file';
  const scripts =
    context.dialect === 'powershell'
      ? commandLines(operands).map((line) => scriptOfCmd(line, isFile))
      : [at < 0 ? undefined : rejoin(operands.slice(at + 1))];
  for (const script of new Set(scripts.map((each) => each ?? context.position.stdin))) {
    if (script !== undefined) runScript(context, script, 'cmd');
  }
}

function powershell({ operands }: Arguments, context: ProgramContext): void {
  const { stdin } = context.position;
  const runsInput = operands.at(-1) === '-' || operands.every((word) => /^-no/i.test(word));
  if (runsInput && stdin !== undefined) return runScript(context, stdin, 'powershell');
  for (let at = 0; at < operands.length; at++) {
    const word = (operands[at] ?? '').toLowerCase().replace(/^(?:--|\/)(?=[a-z]+$)/, '-');
    const is = (flag: string): boolean => word.length > 1 && flag.startsWith(word);
    if (is('-file') || word.endsWith('.ps1')) return;
    if (is('-encodedcommand') || word === '-ec') {
      const text = Buffer.from(operands[at + 1] ?? '', 'base64').toString('utf16le');
      doubt(context.part, 'syntax', 'Its command is encoded.');
      return runScript(context, text, 'powershell');
    }
    if (is('-command')) return runScript(context, operands.slice(at + 1).join(' '), 'powershell');
    if (!word.startsWith('-')) return runScript(context, operands.slice(at).join(' '), 'powershell');
    if (/^-(?:ex|ep|w|v|in|o)/.test(word)) at++;
  }
}

/** One word is a whole command line. Several are put together again. */
function rejoin(words: readonly string[]): string {
  return words.length === 1 ? words.join('') : words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(' ');
}
