import { addSyntax, MAX_DEPTH, type SyntaxPosition, tooDeep } from '../analysis-state';
import { doubt, type Part } from '../part';
import { UNKNOWN } from '../word';
import { compound } from './compound';
import type { Scope } from './expand';
import type * as Syntax from './parser';
import { simpleCommand } from './simple-command';
import { after, either, type Flow, merge, mergeFlows, type State } from './state';

export type Node = Syntax.PipelineNode | Syntax.AndOr | Syntax.CompoundList;

export function walkScript(script: Syntax.ParsedScript, state: State, outer: SyntaxPosition): Flow {
  const position = script.source === undefined ? outer : { ...outer, source: script.source };
  const flow = statements(script.commands, state, position);
  // The parser recovers from errors, so what it did read has been judged too.
  const [error] = script.errors ?? [];
  if (error) {
    const part = syntax(script, state, position);
    doubt(part, 'unparsed', `It does not parse: "${error.message.slice(0, 60)}".`);
    // Without its spaces, zsh still runs it.
    part.forkBomb = /([\w:]{1,32}) ?\(\) ?\{ ?\1 ?\| ?\1/.test(part.text);
  }
  return flow;
}

export function syntax(
  node: { pos: number; end: number },
  state: State,
  position: SyntaxPosition,
  end = node.end,
): Part {
  return addSyntax(node, position.source.slice(node.pos, end).trim(), state, position);
}

export function scopeOf(part: Part, state: State, position: SyntaxPosition): Scope {
  const substitute = (script: Syntax.ParsedScript): void => {
    if (position.depth >= MAX_DEPTH) tooDeep(part);
    else walkScript(script, state, { ...position, depth: position.depth + 1, isPiped: true });
  };
  return { part, state, analysis: position.analysis, substitute };
}

function statements(list: readonly Syntax.Statement[], start: State, position: SyntaxPosition): Flow {
  let flow = either(start);
  let state = start;
  let ended = false;
  for (const { command, background } of list) {
    // What follows `exit` never runs, but it is judged all the same.
    const next = after(flow);
    ended ||= !next;
    state = next ?? state;
    flow = walk(command, state, position);
    if (background) {
      const last = position.analysis.parts.at(-1) ?? syntax(command, state, position);
      doubt(last, 'syntax', 'It runs in the background.');
      flow = either(state);
    }
  }
  return ended ? { ok: undefined, failed: undefined } : flow;
}

export function walk(node: Node, state: State, position: SyntaxPosition): Flow {
  switch (node.type) {
    case 'Command':
      return command(node, state, position).flow;
    case 'AndOr':
      return andOr(node, state, position);
    case 'Pipeline':
      return pipeline(node, state, position);
    case 'CompoundList':
      return statements(node.commands, state, position);
    default:
      if (position.depth < MAX_DEPTH) return compound(node, state, { ...position, depth: position.depth + 1 });
      tooDeep(syntax(node, state, position));
      return either(state);
  }
}

/** A simple command is judged once for each folder that the shell may be in. */
function command(node: Syntax.Command, state: State, position: SyntaxPosition): { flow: Flow; output?: string } {
  if (state.cwds.length === 1) return simpleCommand(node, state, position, scopeOf);
  const results = state.cwds.map((cwd) => simpleCommand(node, { ...state, cwds: [cwd] }, position, scopeOf));
  return { flow: results.map(({ flow }) => flow).reduce(mergeFlows), output: results[0]?.output };
}

function andOr({ commands, operators }: Syntax.AndOr, state: State, position: SyntaxPosition): Flow {
  let flow: Flow = { ok: state, failed: undefined };
  for (const [index, node] of commands.entries()) {
    const isOr = operators[index - 1] === '||';
    const next = walk(node, (isOr ? flow.failed : flow.ok) ?? state, position);
    flow = mergeFlows(next, isOr ? { ok: flow.ok, failed: undefined } : { ok: undefined, failed: flow.failed });
  }
  return flow;
}

function pipeline({ commands, prefixes }: Syntax.Pipeline, state: State, position: SyntaxPosition): Flow {
  let flow = either(state);
  let { stdin } = position;
  for (const node of commands) {
    const inner = { ...position, stdin, isPiped: position.isPiped === true || node !== commands.at(-1) };
    const result = node.type === 'Command' ? command(node, state, inner) : { flow: walk(node, state, inner) };
    flow = result.flow;
    stdin = result.output ?? UNKNOWN;
  }
  // zsh runs the last command of a pipeline in the shell itself, and Bash does not.
  if (commands.length > 1) return either(merge(state, after(flow)) ?? state);
  const negations = prefixes.filter(({ type }) => type === 'Negation').length;
  return negations % 2 === 0 ? flow : { ok: flow.failed, failed: flow.ok };
}
