import type { SettingName } from '../../policy/policy';

export type Scalar = string | number | boolean | null;

/** One way in which a layer would loosen the policy. */
export interface Loosening {
  readonly setting: SettingName;
  /** `set`: a single value. `add` and `drop`: an entry. `drop` with no value: a whole list of paths. */
  readonly type: 'set' | 'add' | 'drop';
  /** The entry's key, in a setting that is an object. */
  readonly key?: string;
  /** Absent for `set` when the layer no longer has the setting. */
  readonly value?: Scalar;
  /** For `set`: the restriction of the same layer that it replaces. */
  readonly from?: Scalar;
}

export interface ConsentAnswer extends Loosening {
  readonly accepted: boolean;
}

/** The same for equal changes, and for no others. */
export function idOf({ setting, type, key, value, from }: Loosening): string {
  return JSON.stringify({ setting, type, key, value, from });
}

/** A newer answer to a change replaces the older one. */
export function withAnswers(
  answers: readonly ConsentAnswer[],
  changes: readonly Loosening[],
  accepted: boolean,
): ConsentAnswer[] {
  const all = [...answers, ...changes.map((change) => ({ ...change, accepted }))];
  return [...new Map(all.map((answer) => [idOf(answer), answer])).values()];
}
