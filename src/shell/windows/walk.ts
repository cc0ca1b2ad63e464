import { addPart, addSyntax, type SyntaxPosition, tooLarge } from '../analysis-state';
import { after, either, type Flow, inFolder, mergeFlows, type State } from '../bash/state';
import { changeFolder } from '../bash/state-changes';
import { addWords, doubt, nativePath, type Part } from '../part';
import { opensChildItems } from '../programs/windows/powershell';
import { describe } from '../table/describe';
import { use } from '../table/effects';
import type { ProgramContext } from '../table/program';
import { isComputed, UNKNOWN } from '../word';
import { splitStatements, type Statement, type Token } from './statements';

type Dialect = 'powershell' | 'cmd';

/** Variables whose value is the same on nearly every machine. */
const KNOWN_VARIABLES: Readonly<Record<string, string>> = {
  null: '/dev/null',
  true: 'true',
  false: 'false',
  systemdrive: 'C:',
  systemroot: 'C:\\Windows',
  windir: 'C:\\Windows',
  programfiles: 'C:\\Program Files',
  programdata: 'C:\\ProgramData',
};

/** Words of the language that stand before a command: an assignment, `return`, or the head of a loop or of cmd's `if`. */
const BEFORE_COMMAND = {
  powershell: /^(?:\S+ [+-]?= |\$\S+ in |return |throw )/i,
  cmd: /^(?:if (?:\/i )?(?:not )?(?:(?:exist|defined|errorlevel) \S+|\S* ?== ?\S*|\S+ (?:equ|neq|lss|leq|gtr|geq) \S+) |for .*? do )/i,
};

/** Analyzes PowerShell or cmd text, statement by statement. */
export function walkWindows(dialect: Dialect, start: State, position: SyntaxPosition): Flow {
  const { home } = position.analysis.machine;
  const moves = /\b(?:cd|sl|chdir|pushd|(?:set|push)-location) /i.test(position.source);
  const variable = (name: string): string | undefined => {
    if (name === 'home' || name === 'userprofile') return home;
    if (name === 'pwd' || name === 'cd') return moves ? UNKNOWN : (start.cwds[0] ?? UNKNOWN);
    return Object.hasOwn(KNOWN_VARIABLES, name) ? KNOWN_VARIABLES[name] : undefined;
  };
  const { statements, problem } = splitStatements(position.source, dialect, variable);
  let flow = either(start);
  for (const statement of statements) {
    const before = flow;
    const state = (statement.after === '&&' ? flow.ok : after(flow)) ?? start;
    flow = state.cwds
      .map((cwd) => walkStatement(statement, dialect, inFolder(state, cwd), position))
      .reduce(mergeFlows);
    if (statement.nested || statement.after.startsWith('|')) flow = mergeFlows(flow, either(state));
    if (statement.after === '&&') flow = mergeFlows(flow, { ok: undefined, failed: before.failed });
  }
  if (problem) doubt(addSyntax({}, position.source, start, position), 'unparsed', `It cannot be split: ${problem}.`);
  if (dialect === 'cmd' && /%0 ?\| ?%0/.test(position.source)) {
    Object.assign(addSyntax({}, position.source, start, position), { forkBomb: true, readOnly: false });
  }
  return flow;
}

function walkStatement(statement: Statement, dialect: Dialect, state: State, position: SyntaxPosition): Flow {
  const part = addPart(statement, statement.text, state.cwds[0] ?? null, position);
  const context: ProgramContext = { part, state, position, cwd: part.cwd, dialect };
  for (const { operator, target } of statement.redirects) {
    const how = operator === '<' ? 'read' : operator.endsWith('>>') ? 'change' : 'overwrite';
    for (const path of expand(target, context)) use(context, path, how, { redirect: true });
  }
  for (const token of commandOf(statement.tokens, dialect, part)) addWords(part, token.written, expand(token, context));
  const [name] = part.words;
  if (name === undefined) {
    part.needsNoPattern = true;
    return either(state);
  }
  if (isComputed(name) || name.startsWith('[')) doubt(part, 'syntax', 'It is an expression, not a program.');
  // A string by itself, as in `[IO.File]::ReadAllText('.env')`.
  if (statement.nested) part.mentions.push({ words: [name], cwd: part.cwd });
  describe(part.words, context, 0);
  if (part.files.some(({ how, path }) => how === 'read' && isComputed(path))) opensChildItems(context);
  const moves = /^(?:cd|pushd|popd)$/.test(part.invocations[0]?.name ?? '');
  return moves ? changeFolder(part, part.files.at(-1)?.path, state, position.analysis) : either(state);
}

function commandOf(all: readonly Token[], dialect: Dialect, part: Part): readonly Token[] {
  const tokens = dialect === 'cmd' ? all.filter(({ value }) => value !== ',') : [...all];
  const [first] = tokens;
  if (!first) return tokens;
  // `$x=command` is an assignment too, and cmd's `@` only hides the line.
  const joined = dialect === 'cmd' ? /^@/.exec(first.written) : /^\$[\w:]+=(?=[a-z])/i.exec(first.written);
  if (joined) {
    const name = first.written.slice(joined[0].length);
    tokens[0] = { ...first, written: name, value: name };
  }
  for (let rounds = 0; rounds < 8; rounds++) {
    const line = tokens
      .slice(0, 16)
      .map(({ written }) => written.slice(0, 64).replace(/\s/g, '_'))
      .join(' ');
    const head = BEFORE_COMMAND[dialect].exec(line)?.[0];
    if (head === undefined) break;
    tokens.splice(0, head.split(' ').length - 1);
    doubt(part, 'syntax', 'Patterns do not cover assignments and conditions.');
  }
  return tokens;
}

/** Commands match wildcards themselves here, so quotes do not stop a path from being one. */
function expand({ value, quoted }: Token, context: ProgramContext): string[] {
  const { part, position, dialect } = context;
  const word = dialect === 'powershell' ? value.replace(/^~(?=$|[/\\])/, () => position.analysis.machine.home) : value;
  if (!/[*?]/.test(word) || isComputed(word) || word.startsWith('-') || (quoted && /\s/.test(word))) return [word];
  const pattern = nativePath(word, dialect, position.analysis.machine).replaceAll('\\', '/');
  part.globs.push(pattern);
  const found = position.analysis.machine.glob(pattern, part.cwd, true);
  if (!found) tooLarge(part);
  return found?.length ? found : [word];
}
