// Judges a program that PowerShell starts, in each of the ways in which its arguments may reach it.
import { doubt } from '../part';
import { findExecutable } from '../programs';
import { checkShare, expandHome, matchesOf } from '../programs/windows/paths';
import { describe } from '../table/describe';
import { mention, runScript } from '../table/effects';
import type { ProgramContext } from '../table/program';
import { commandLines, splitCommandLine } from '../windows/command-line';
import { isComputed, programName, setOf } from '../word';
import { maySplit } from './arguments';

/** They are installed as real programs. Any other may be a batch file, as `npm` and `mvn` are. */
const EXECUTABLES = setOf(`git gh rg fd jq node deno bun python py uv cargo rustc go dotnet java docker kubectl curl
  wget ssh tar findstr find where sort robocopy xcopy powershell pwsh wsl bash sh grep sed awk cat ls head tail wc`);

/** `at` is the program's index in the part's words, if it stands there. */
export function describeProgram(given: readonly string[], context: ProgramContext, at?: number): void {
  const [first = '', ...rest] = given;
  const name = programName(first);
  const args = rest.map((word) => maySplit(expandHome(word, context)));
  if (args.includes('--%')) doubt(context.part, 'unparsed', 'It passes "--%", which changes how the rest is passed.');
  const lines = commandLines(args);
  // cmd reads its command line itself, which its row works out.
  const others = name === 'cmd' ? [] : [...lines.map(splitCommandLine), args.flatMap((word) => globbed(word, context))];
  const readings = new Map([args, ...others].map((words) => [JSON.stringify(words), words]));
  const row = findExecutable(name);
  for (const words of readings.values()) {
    describe([first, ...words], context, at, { row });
    // Windows has a `find` of its own, which prints the lines of files.
    if (name === 'find') mention(context, words);
    at = undefined;
  }
  const { files, searches } = context.part;
  for (const path of [...files.map(({ path }) => path), ...searches.flatMap(({ roots }) => roots)]) {
    if (context.part.readOnly) checkShare(path, context);
  }
  const isExecutable = /\.(?:exe|com|ps1)$/i.test(first) || name === 'cmd' || EXECUTABLES.has(first.toLowerCase());
  if (!isExecutable) for (const line of new Set(lines.map((each) => each.trim()))) checkBatchFile(line, context);
}

/** On Windows many programs match wildcards themselves, so quotes do not stop a word from being one. */
function globbed(word: string, context: ProgramContext): readonly string[] {
  const isGlob = /[*?[]/.test(word) && !word.startsWith('-') && !/\s/.test(word);
  return isGlob ? matchesOf(word, context) : [word];
}

/** cmd reads the arguments of a batch file, and PowerShell quotes only those that hold a space. */
function checkBatchFile(line: string, context: ProgramContext): void {
  const hasOperator = /[&|<>]/.test(line.replace(/"[^"]*"?/g, ''));
  if (hasOperator) runScript(context, `echo ${line}`, 'cmd');
  if (!hasOperator && !isComputed(line) && !/%[a-z_]\w{2,}(?::[^%]*)?%/i.test(line)) return;
  const message = 'If the program is a batch file, cmd could read an argument as a command or a variable.';
  doubt(context.part, isComputed(line) ? 'computed-argument' : 'syntax', message);
}
