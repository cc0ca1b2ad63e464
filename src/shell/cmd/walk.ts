// Goes through cmd text in the order in which it runs, and makes a part of each command.
import { addPart, addSyntax, type AnalysisState, type SyntaxPosition } from '../analysis-state';
import { after, chained, either, type Flow, inFolder, mergeFlows, type State } from '../state';
import { addWords, doubt, type Part, redirectAccess } from '../part';
import { matchesOf } from '../programs/windows/paths';
import { changeFolder, popFolder, pushFolder } from '../state-changes';
import { describe } from '../table/describe';
import { runScript, use } from '../table/effects';
import type { ProgramContext } from '../table/program';
import { isComputed, UNKNOWN } from '../word';
import { type Piece, splitStatements, type Statement, type Token } from './statements';
import { WINDOWS_VARIABLES } from '../windows/variables';
import { OWN_COMMAND, piecesOf, wordsOf } from './words';

/** The head of an `if` or of a loop, which stands before a command. */
const BEFORE_COMMAND =
  /^[@;= ]*(?:if (?:\/i )?(?:not )?(?:(?:exist|defined|errorlevel) \S+|\S* ?== ?\S*|\S+ (?:equ|neq|lss|leq|gtr|geq) \S+) |for .*? do )/i;

export function walkCmd(start: State, position: SyntaxPosition): Flow {
  const { home } = position.analysis.machine;
  const moves = /\b(?:cd|chdir|pushd)[ /\\.;=]/i.test(position.source);
  const variable = (name: string): string | undefined => {
    if (name === 'home' || name === 'userprofile') return home;
    if (name === 'pwd' || name === 'cd') return moves ? UNKNOWN : (start.cwds[0] ?? UNKNOWN);
    return WINDOWS_VARIABLES.get(name);
  };
  const { statements, problem } = splitStatements(position.source, variable);
  let flow = either(start);
  for (const statement of statements) {
    const before = flow;
    const state = (statement.after === '&&' ? flow.ok : after(flow)) ?? start;
    flow = state.cwds.map((cwd) => walkStatement(statement, inFolder(state, cwd), position)).reduce(mergeFlows);
    if (statement.nested || statement.after.startsWith('|')) flow = mergeFlows(flow, either(state));
    if (statement.after === '&&') flow = chained(before, flow, false);
  }
  if (problem) doubt(addSyntax({}, position.source, start, position), 'unparsed', `It cannot be split: ${problem}.`);
  if (/%0 ?\| ?%0/.test(position.source)) {
    Object.assign(addSyntax({}, position.source, start, position), { forkBomb: true, readOnly: false });
  }
  return flow;
}

function walkStatement(statement: Statement, state: State, position: SyntaxPosition): Flow {
  const part = addPart(statement, statement.text, state.cwds[0] ?? null, position);
  const context: ProgramContext = { part, state, position, cwd: part.cwd, dialect: 'cmd' };
  for (const { operator, target } of statement.redirects) {
    const how = redirectAccess(operator);
    const [file = target] = /[;=]/.test(target.written) ? piecesOf(target) : [];
    for (const path of expand(file, context)) use(context, path, how, { redirect: true });
  }
  for (const token of wordsOf(commandOf(statement.tokens, part))) addWords(part, token.written, expand(token, context));
  const [name] = part.words;
  if (name === undefined) {
    part.needsNoPattern = true;
    return either(state);
  }
  if (isComputed(name) || name.startsWith('[')) doubt(part, 'syntax', 'It is an expression, not a program.');
  // The items of a loop, as in `for %f in (.env)`.
  if (statement.nested) part.mentions.push({ words: [name], cwd: part.cwd });
  // `for /f` runs what stands in single quotes or backticks.
  const inner = statement.nested ? /^(['`])(.+)\1$/s.exec(statement.text)?.[2] : undefined;
  if (inner) runScript(context, inner.replace(/\^(.)/g, '$1'), 'cmd');
  describe(part.words, context, 0);
  return afterCommand(part, state, position.analysis);
}

/** What a command does to the shell's folder. With no path, `cd` and `pushd` only print. */
function afterCommand(part: Part, state: State, analysis: AnalysisState): Flow {
  const name = part.invocations.find((call) => call.name !== 'call')?.name;
  if (name === 'popd') return popFolder(part, state, analysis);
  const target = part.files.findLast(({ redirect }) => !redirect)?.path;
  if (target === undefined || (name !== 'cd' && name !== 'pushd')) return either(state);
  return (name === 'pushd' ? pushFolder : changeFolder)(part, target, state, analysis);
}

function commandOf(all: readonly Token[], part: Part): readonly Token[] {
  const tokens = all.filter(({ value }) => value !== ',');
  for (let rounds = 0; rounds < 8; rounds++) {
    const line = tokens
      .slice(0, 16)
      .map(({ written }) => written.slice(0, 64).replace(/\s/g, '_'))
      .join(' ');
    const head = BEFORE_COMMAND.exec(line)?.[0];
    if (head === undefined) break;
    tokens.splice(0, head.split(' ').length - 1);
    doubt(part, 'syntax', 'Patterns do not cover assignments and conditions.');
  }
  return tokens;
}

/** Commands match wildcards themselves here, so quotes do not stop a path from being one. */
function expand({ value, quoted }: Piece, context: ProgramContext): readonly string[] {
  // To a program, `<` and `>` are more often text, as in `rg "<div>"`.
  const mayMatch = /[*?]/.test(value) || OWN_COMMAND.test(context.part.words[0] ?? '');
  return !mayMatch || /^-|^\/\?$/.test(value) || (quoted && /\s/.test(value)) ? [value] : matchesOf(value, context);
}
