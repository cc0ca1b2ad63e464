import type { AnalysisState } from '../analysis-state';
import type { Part } from '../part';
import { afterBranchSwitch, changeFolder, popFolder, pushFolder, withPushed } from '../state-changes';
import { has } from '../table/flags';
import { isComputed, setOf, UNKNOWN } from '../word';
import { assign, declare, either, type Flow, forget, merge, type State } from '../state';

/** Wrappers that run a builtin in the shell itself. */
const SAME_SHELL = setOf('command builtin time');
const DECLARES = setOf('export declare typeset local readonly');
const SETS_ANYTHING = setOf('source . unset let mapfile readarray getopts shift eval');

/** What a command does to the shell itself: its folder, its variables, its git branch, or its end. */
export function afterBuiltin(part: Part, state: State, analysis: AnalysisState): Flow {
  const call = part.invocations.find(({ name }) => !SAME_SHELL.has(name));
  if (!call) return either(state);
  const switched = afterBranchSwitch(part, state, analysis);
  if (switched) return switched;
  const name = call.words[0] ?? '';
  const { operands } = call;
  switch (name) {
    case 'cd':
      // With -P, `..` is the parent of where a link leads, so the folder is not known.
      return changeFolder(part, has(call, '-P') ? undefined : cdTarget(operands, state, analysis), state, analysis);
    case 'pushd': {
      const target = /^[^+]/.test(operands[0] ?? '') && call.flags.length === 0 ? operands[0] : undefined;
      return pushFolder(part, target, state, analysis);
    }
    case 'popd':
      // With an argument, it may take any folder off the stack.
      return popFolder(part, call.words.length === 1 ? state : withPushed(state, null), analysis);
    case 'break':
    case 'continue':
      analysis.jumps = merge(analysis.jumps, state);
      break;
    case 'exit':
      return { ok: undefined, failed: undefined };
    case 'read':
      return either(
        operands.reduce((next, variable) => assign(next, variable, UNKNOWN), part.readOnly ? state : forget(state)),
      );
  }
  if (DECLARES.has(name) && call.flags.length === 0) return either(operands.reduce(declare, state));
  const setsAnything = DECLARES.has(name) || SETS_ANYTHING.has(name) || (name === 'printf' && call.flags.length > 0);
  return either(setsAnything || isComputed(name) ? forget(state) : state);
}

function cdTarget(operands: readonly string[], { variables }: State, analysis: AnalysisState): string | undefined {
  const [target = variables.get('HOME') ?? analysis.machine.home] = operands;
  if (operands.length > 1 || variables.has('CDPATH')) return undefined;
  return target === '-' ? variables.get('OLDPWD') : target;
}
