// The changes of folder and of git's branch that are followed alike in every shell.
import type { AnalysisState } from './analysis-state';
import { doubt, nativePath, type Part } from './part';
import { assign, either, type Flow, inFolder, type State } from './state';
import { isComputed, UNKNOWN } from './word';

/** After each `cd` that may fail, the rest is analyzed for one more folder. */
const MAX_UNCERTAIN_CDS = 200;
/** The variable that holds the folder for `popd`. No script can use this name. */
const PUSHED = 'pushd folder';

/** Changing to a folder that exists now is taken to work, unless the command has removed something. */
export function changeFolder(part: Part, target: string | undefined, state: State, analysis: AnalysisState): Flow {
  const [cwd = null] = state.cwds;
  const known = target !== undefined && !isComputed(target);
  const folder = known ? analysis.machine.resolve(nativePath(target, 'bash', analysis.machine), cwd) : null;
  const moved = inFolder(assign(state, 'OLDPWD', cwd ?? UNKNOWN), folder);
  const certain = folder !== null && !analysis.hasRemoved && analysis.machine.typeOf(folder, null) === 'folder';
  if (certain) return { ok: moved, failed: undefined };
  if (++analysis.uncertainCds <= MAX_UNCERTAIN_CDS) return { ok: moved, failed: state };
  doubt(part, 'too-complex', `More than ${MAX_UNCERTAIN_CDS} of its changes of folder could fail.`);
  return either(inFolder(state, null));
}

/** Remembers the folder that a `pushd` leaves. Only the last one is kept. */
export function withPushed(state: State, cwd: string | null): State {
  return assign(state, PUSHED, cwd ?? UNKNOWN);
}

/** A `pushd` that fails leaves the stack as it was. */
export function pushFolder(part: Part, target: string | undefined, state: State, analysis: AnalysisState): Flow {
  const { ok, failed } = changeFolder(part, target, state, analysis);
  return { ok: ok && withPushed(ok, target === undefined ? null : part.cwd), failed };
}

export function popFolder(part: Part, state: State, analysis: AnalysisState): Flow {
  return changeFolder(part, state.variables.get(PUSHED), withPushed(state, null), analysis);
}

/** Undefined unless the part switches git's branch. */
export function afterBranchSwitch(part: Part, state: State, analysis: AnalysisState): Flow | undefined {
  const switched = analysis.branchSwitches.at(-1);
  if (switched?.part !== part) return undefined;
  return { ok: { cwds: state.cwds, variables: state.variables, switched }, failed: state };
}
