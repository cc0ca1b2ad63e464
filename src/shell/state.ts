import type { BranchSwitch } from './programs/git/current-branch';
import { ANYTHING, ENVIRONMENT, UNKNOWN } from './word';

/** What is known of the shell at one point of a script. */
export interface State {
  /** Each folder that it may be in. */
  readonly cwds: readonly (string | null)[];
  /** The variables that the script itself has set. */
  readonly variables: ReadonlyMap<string, string>;
  /** The last change of git's branch that is sure to have worked. */
  readonly switched?: BranchSwitch | undefined;
}

/** The state after a command that succeeded, and after one that failed. Undefined where that cannot happen. */
export interface Flow {
  readonly ok: State | undefined;
  readonly failed: State | undefined;
}

const MAX_FOLDERS = 6;
const MAX_VARIABLES = 32;
const MAX_VALUE = 2048;
const NO_VARIABLES: State['variables'] = new Map();

/** These have a value even when the script has not set them, so a change must never be forgotten. */
const ALWAYS_TRACKED = ['HOME', 'PWD'];

export function startAt(cwd: string | null): State {
  return { cwds: [cwd], variables: NO_VARIABLES, switched: undefined };
}

export function inFolder({ variables, switched }: State, cwd: string | null): State {
  return { cwds: [cwd], variables, switched };
}

/** The same state whether the command succeeds or fails. */
export function either(state: State): Flow {
  return { ok: state, failed: state };
}

/** What is true in both of two possible states. */
export function merge(a: State | undefined, b: State | undefined): State | undefined {
  if (!a || !b || a === b) return a ?? b;
  const cwds = [...a.cwds];
  for (const cwd of b.cwds) if (!cwds.includes(cwd)) cwds.push(cwd);
  if (cwds.length > MAX_FOLDERS) cwds.splice(MAX_FOLDERS - 1, Infinity, null);
  const switched = a.switched === b.switched ? a.switched : undefined;
  if (a.variables === b.variables) return { cwds, variables: a.variables, switched };
  const variables = new Map<string, string>();
  for (const name of new Set([...a.variables.keys(), ...b.variables.keys()])) {
    const [one = ANYTHING, other = ANYTHING] = [a.variables.get(name), b.variables.get(name)];
    const value = one === other ? one : (one + other).includes(ENVIRONMENT) ? ANYTHING : UNKNOWN;
    if (value !== ANYTHING || ALWAYS_TRACKED.includes(name)) variables.set(name, value);
  }
  return { cwds, variables, switched };
}

/** The state for a command that runs next either way. */
export function after({ ok, failed }: Flow): State | undefined {
  return merge(ok, failed);
}

export function mergeFlows(a: Flow, b: Flow): Flow {
  return { ok: merge(a.ok, b.ok), failed: merge(a.failed, b.failed) };
}

/** The flow of `a && b`, or with `isOr` of `a || b`, from the flow of each. */
export function chained(a: Flow, b: Flow, isOr: boolean): Flow {
  return mergeFlows(b, isOr ? { ok: a.ok, failed: undefined } : { ok: undefined, failed: a.failed });
}

/** Adds the chance that the command does not start at all, as when a redirect cannot be opened. */
export function mayFail(flow: Flow, before: State): Flow {
  return { ok: flow.ok, failed: merge(flow.failed, before) };
}

export function assign(state: State, name: string, value: string): State {
  const { cwds, variables, switched } = state;
  if (variables.size >= MAX_VARIABLES && !variables.has(name) && !ALWAYS_TRACKED.includes(name)) return state;
  return { cwds, variables: new Map(variables).set(name, value.length > MAX_VALUE ? ANYTHING : value), switched };
}

/** Takes `NAME=value`, or a bare name, whose value is then not known. */
export function declare(state: State, word: string): State {
  const at = word.indexOf('=');
  return at < 0 ? assign(state, word, ANYTHING) : assign(state, word.slice(0, at), word.slice(at + 1));
}

/** After something that may have set any variable. */
export function forget(state: State): State {
  if (state.variables.size === 0) return state;
  return { ...state, variables: new Map([...state.variables.keys()].map((name) => [name, ANYTHING])) };
}

/** The state at the start of any later iteration of a loop whose first iteration went from `before` to `after`. */
export function widen(before: State, after: State): State {
  const moved = after.cwds.some((cwd) => !before.cwds.includes(cwd));
  const merged = merge(before, moved ? { ...after, cwds: [...after.cwds, null] } : after) ?? before;
  const changed = [...after.variables].some(([name, value]) => before.variables.get(name) !== value);
  return changed ? forget(merged) : merged;
}
