import { compound } from './compound';
import type { Scope } from './expand';
import type * as Syntax from './parser';
import { doubt, type Part } from '../part';
import { addSyntax, MAX_DEPTH, type SyntaxPosition, tooDeep } from '../analysis-state';
import { simpleCommand } from './simple-command';
import { after, either, type Flow, merge, mergeFlows, type State } from './state';
import { UNKNOWN } from '../word';

export type Node = Syntax.PipelineNode | Syntax.AndOr | Syntax.CompoundList;

export function walkScript(script: Syntax.ParsedScript, state: State, outer: SyntaxPosition): Flow {
  const place = script.source === undefined ? outer : { ...outer, source: script.source };
  const flow = statements(script.commands, state, place);
  // The parser recovers from errors, so what it did read has been judged too.
  const [error] = script.errors ?? [];
  if (error) {
    const part = syntax(script, state, place);
    doubt(part, 'unparsed', `It does not parse: "${error.message.slice(0, 60)}".`);
    // Without its spaces, zsh still runs it.
    part.forkBomb = /([\w:]{1,32}) ?\(\) ?\{ ?\1 ?\| ?\1/.test(part.text);
  }
  return flow;
}

export function syntax(node: { pos: number; end: number }, state: State, place: SyntaxPosition, end = node.end): Part {
  return addSyntax(node, place.source.slice(node.pos, end).trim(), state, place);
}

export function scopeOf(part: Part, state: State, place: SyntaxPosition): Scope {
  const substitute = (script: Syntax.ParsedScript): void => {
    if (place.depth >= MAX_DEPTH) tooDeep(part);
    else walkScript(script, state, { ...place, depth: place.depth + 1, feeds: true });
  };
  return { part, state, run: place.run, substitute };
}

function statements(list: readonly Syntax.Statement[], start: State, place: SyntaxPosition): Flow {
  let flow = either(start);
  let state = start;
  let ended = false;
  for (const { command, background } of list) {
    // What follows `exit` never runs, but it is judged all the same.
    const next = after(flow);
    ended ||= !next;
    state = next ?? state;
    flow = walk(command, state, place);
    if (background) {
      const last = place.run.parts.at(-1) ?? syntax(command, state, place);
      doubt(last, 'syntax', 'It runs in the background.');
      flow = either(state);
    }
  }
  return ended ? { ok: undefined, failed: undefined } : flow;
}

export function walk(node: Node, state: State, place: SyntaxPosition): Flow {
  switch (node.type) {
    case 'Command':
      return command(node, state, place).flow;
    case 'AndOr':
      return andOr(node, state, place);
    case 'Pipeline':
      return pipeline(node, state, place);
    case 'CompoundList':
      return statements(node.commands, state, place);
    default:
      if (place.depth < MAX_DEPTH) return compound(node, state, { ...place, depth: place.depth + 1 });
      tooDeep(syntax(node, state, place));
      return either(state);
  }
}

/** A simple command is judged once for each folder that the shell may be in. */
function command(node: Syntax.Command, state: State, place: SyntaxPosition): { flow: Flow; output?: string } {
  if (state.cwds.length === 1) return simpleCommand(node, state, place, scopeOf);
  const results = state.cwds.map((cwd) => simpleCommand(node, { ...state, cwds: [cwd] }, place, scopeOf));
  return { flow: results.map(({ flow }) => flow).reduce(mergeFlows), output: results[0]?.output };
}

function andOr({ commands, operators }: Syntax.AndOr, state: State, place: SyntaxPosition): Flow {
  let flow: Flow = { ok: state, failed: undefined };
  for (const [index, node] of commands.entries()) {
    const isOr = operators[index - 1] === '||';
    const next = walk(node, (isOr ? flow.failed : flow.ok) ?? state, place);
    flow = mergeFlows(next, isOr ? { ok: flow.ok, failed: undefined } : { ok: undefined, failed: flow.failed });
  }
  return flow;
}

function pipeline({ commands, prefixes }: Syntax.Pipeline, state: State, place: SyntaxPosition): Flow {
  let flow = either(state);
  let { stdin } = place;
  for (const node of commands) {
    const inner = { ...place, stdin, feeds: place.feeds === true || node !== commands.at(-1) };
    const result = node.type === 'Command' ? command(node, state, inner) : { flow: walk(node, state, inner) };
    flow = result.flow;
    stdin = result.output ?? UNKNOWN;
  }
  // zsh runs the last command of a pipeline in the shell itself, and Bash does not.
  if (commands.length > 1) return either(merge(state, after(flow)) ?? state);
  const negations = prefixes.filter(({ type }) => type === 'Negation').length;
  return negations % 2 === 0 ? flow : { ok: flow.failed, failed: flow.ok };
}
