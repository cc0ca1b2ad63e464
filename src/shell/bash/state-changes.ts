import type { AnalysisState } from '../analysis-state';
import { type Call, doubt, nativePath, type Part } from '../part';
import { ENVIRONMENT, isComputed, setOf, UNKNOWN } from '../word';
import { assign, either, type Flow, forget, merge, type State } from './state';

/** Wrappers that run a builtin in the shell itself. */
const SAME_SHELL = setOf('command builtin time');
const DECLARES = setOf('export declare typeset local readonly');
const SETS_ANYTHING = setOf('source . unset let mapfile readarray getopts shift eval');
/** Each one has the parts after it judged in one more folder. */
const MAX_UNCERTAIN_MOVES = 200;
/** Not a name that a script can use. */
const PUSHED = 'pushd folder';

/** What a command does to the shell itself: its folder, its variables, its git branch, or its end. */
export function afterBuiltin(part: Part, state: State, analysis: AnalysisState): Flow {
  const call = part.calls.find(({ name }) => !SAME_SHELL.has(name));
  if (!call) return either(state);
  const switched = analysis.branchSwitches.at(-1);
  if (switched?.part === part) return { ok: { ...state, switched }, failed: state };
  const [name = ''] = call.words;
  const { operands } = call;
  switch (name) {
    case 'cd':
      return enter(part, cdTarget(operands, state, analysis), state, analysis, isPhysical(call));
    case 'pushd':
      return enter(
        part,
        /^[^+]/.test(operands[0] ?? '') && call.flags.length === 0 ? operands[0] : undefined,
        assign(state, PUSHED, part.cwd ?? UNKNOWN),
        analysis,
      );
    case 'popd':
      return enter(
        part,
        call.words.length === 1 ? state.variables.get(PUSHED) : undefined,
        assign(state, PUSHED, UNKNOWN),
        analysis,
      );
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

function declare(state: State, word: string): State {
  const at = word.indexOf('=');
  if (at < 0) return assign(state, word, UNKNOWN + ENVIRONMENT);
  return assign(state, word.slice(0, at), word.slice(at + 1));
}

function cdTarget(operands: readonly string[], { variables }: State, analysis: AnalysisState): string | undefined {
  const [target = variables.get('HOME') ?? analysis.machine.home] = operands;
  if (operands.length > 1 || variables.has('CDPATH')) return undefined;
  return target === '-' ? variables.get('OLDPWD') : target;
}

/** With -P, `..` is the parent of where a link leads. */
function isPhysical({ flags }: Call): boolean {
  return flags.some(({ name }) => name === '-P');
}

/** Changing to a folder that exists now is taken to work, unless the command has removed something. */
export function enter(
  part: Part,
  target: string | undefined,
  state: State,
  analysis: AnalysisState,
  physical = false,
): Flow {
  const [cwd = null] = state.cwds;
  const known = target !== undefined && !isComputed(target) && !physical;
  const folder = known ? analysis.machine.resolve(nativePath(target, 'bash', analysis.machine), cwd) : null;
  const moved = { ...assign(state, 'OLDPWD', cwd ?? UNKNOWN), cwds: [folder] };
  const certain = folder !== null && !analysis.hasRemoved && analysis.machine.typeOf(folder, null) === 'folder';
  if (certain) return { ok: moved, failed: undefined };
  if (++analysis.uncertainCds <= MAX_UNCERTAIN_MOVES) return { ok: moved, failed: state };
  doubt(part, 'too-complex', `More than ${MAX_UNCERTAIN_MOVES} of its changes of folder could fail.`);
  return either({ ...state, cwds: [null] });
}
