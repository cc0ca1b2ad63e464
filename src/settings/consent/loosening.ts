// Finds the ways in which a layer would loosen the policy, and holds back those that the person has not accepted.
import { isKind } from '../../policy/action';
import type { SettingName, SingleName } from '../../policy/policy';
import { isSingle, SETTING_NAMES, SETTINGS, type ValueOf, type Values } from '../schema/declarations';
import { entriesOf, fromEntries, isList, type SettingEntry } from '../schema/entries';
import { mergeSingle, strictness, type Layers } from '../layers/merge';

export type Scalar = string | number | boolean | null;

/** One way in which a layer would loosen the policy. */
export interface Loosening {
  readonly setting: SettingName;
  /** `set`: a single value. `add` and `drop`: an entry. `drop` with no value: a whole list of paths. */
  readonly type: 'set' | 'add' | 'drop';
  /** The entry's key, in a setting that is an object. In a list of commands, its form. */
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

/** A layer that may have changed. */
interface LayerState {
  /** What the layer says now. */
  readonly written: Values;
  /** The part of it that was last in force. */
  readonly previous: Values;
  /** The layers below it, as they are in force. */
  readonly base: Layers;
  readonly accepted: readonly Loosening[];
}

/** Says whether a change is accepted. One that is not is listed for the consent card, unless `needsNoCard` is set. */
type IsAccepted = (change: Loosening, needsNoCard?: boolean) => boolean;
type Single = ValueOf<SingleName>;

function singleInForce(setting: SingleName, state: LayerState, isAccepted: IsAccepted): Single | undefined {
  const written = state.written[setting];
  const base = strictness(setting, mergeSingle(setting, state.base).value);
  const rank = (value: Single | undefined): number =>
    strictness(setting, mergeSingle(setting, [...state.base, { layer: 'folder', value: { [setting]: value } }]).value);
  // Accepting a value also accepts every stricter one.
  const loosest = Math.min(
    base,
    ...state.accepted.filter((change) => change.setting === setting).map(({ value }) => rank(value as Single)),
  );
  const previous = state.previous[setting];
  const waits =
    rank(previous) > base && rank(written) < rank(previous)
      ? !isAccepted({ setting, type: 'set', from: previous, value: written })
      : rank(written) < loosest && !isAccepted({ setting, type: 'set', value: written });
  if (!waits) return written;
  return rank(previous) >= loosest && rank(previous) !== base ? previous : undefined;
}

/**
 * In `toolPermissions` a name beats a kind, so a new name that asks could lift a kind's denial.
 * So such a name counts as denied before, and asking instead needs consent.
 */
function deniedByKind(previous: readonly SettingEntry[], written: readonly SettingEntry[]): SettingEntry[] {
  if (!previous.some((entry) => isKind(entry.key) && entry.value === 'deny')) return [];
  const isNew = (entry: SettingEntry): boolean =>
    !previous.some(({ key, value }) => key === entry.key && value !== 'allow');
  return written
    .filter((entry) => !isKind(entry.key) && entry.value === 'ask' && isNew(entry))
    .map(({ key }) => ({ key, value: 'deny' }));
}

function entriesInForce(setting: SettingName, state: LayerState, isAccepted: IsAccepted): Values[SettingName] {
  const declared = SETTINGS[setting];
  const permits = (entry: string): boolean => declared.merge === 'sum' && declared.permits(entry);
  const name = ({ key, value }: SettingEntry): string => JSON.stringify([key, value]);
  const written = entriesOf(state.written, setting);
  const previous = entriesOf(state.previous, setting);
  if (setting === 'toolPermissions') previous.push(...deniedByKind(previous, written));
  const stillWritten = new Set(written.map(name));
  const deniedNow = new Set(
    isList(setting) ? [] : written.filter(({ value }) => value === 'deny').map(({ key }) => key),
  );
  // A pattern that a lower layer already allows needs no card, until that layer drops it.
  const inLowerLayers = new Set(
    setting === 'allowedCommands' ? state.base.flatMap(({ value }) => entriesOf(value, setting).map(name)) : [],
  );
  // A `why` permits nothing, so it is no part of a change.
  const change = (type: 'add' | 'drop', { key, value }: SettingEntry): Loosening => ({
    setting,
    type,
    ...(key !== undefined && { key }),
    value,
  });
  const isInForce = (entry: SettingEntry): boolean =>
    !permits(entry.value) || isAccepted(change('add', entry), inLowerLayers.has(name(entry)));
  const dropped = previous.filter((entry) => !stillWritten.has(name(entry)) && !deniedNow.has(entry.key));
  const stays = (entry: SettingEntry): boolean => !permits(entry.value) && !isAccepted(change('drop', entry));
  const entries = [...written.filter(isInForce), ...dropped.filter(stays)];
  return entries.length > 0 ? fromEntries(setting, entries) : undefined;
}

/** True only where the text alone shows it. Any other narrowing needs consent. */
function globCovers(wide: string, narrow: string): boolean {
  if (wide === '**' || wide === narrow) return true;
  const folder = /^([^*?[{(\\]+?)(\/\*\*|\/)?$/.exec(wide)?.[1];
  return folder !== undefined && `${narrow}/`.startsWith(`${folder}/`) && !/\.\.|[{\\]/.test(narrow);
}

function pathsInForce(setting: SettingName, state: LayerState, isAccepted: IsAccepted): readonly string[] | undefined {
  const [written, previous] = [state.written[setting], state.previous[setting]] as (readonly string[] | undefined)[];
  if (!previous || previous.includes('**')) return written;
  if (!written) return isAccepted({ setting, type: 'drop' }) ? undefined : previous;
  const kept = written.flatMap((glob) =>
    previous.some((old) => globCovers(old, glob)) || isAccepted({ setting, type: 'add', value: glob })
      ? [glob]
      : previous.filter((old) => globCovers(glob, old)),
  );
  return [...new Set(kept)];
}

/** The values of a layer that are in force: those that are stricter or accepted. `changes` is the rest. */
export function applyConsent(state: LayerState): { values: Values; changes: Loosening[] } {
  const accepted = new Set(state.accepted.map(idOf));
  const changes: Loosening[] = [];
  const isAccepted: IsAccepted = (change, needsNoCard) => {
    if (accepted.has(idOf(change))) return true;
    if (!needsNoCard) changes.push(change);
    return false;
  };
  const inForce = (name: SettingName): Values[SettingName] => {
    if (isSingle(name)) return singleInForce(name, state, isAccepted);
    return (SETTINGS[name].merge === 'sum' ? entriesInForce : pathsInForce)(name, state, isAccepted);
  };
  const values = SETTING_NAMES.map((name) => [name, inForce(name)] as const);
  return { values: Object.fromEntries(values.filter(([, value]) => value !== undefined)), changes };
}

/** The changes that adding these values to a layer would make, without those that the layer already has. */
export function changesIn(additions: Values, previous: Values, base: Layers): Loosening[] {
  // A pattern counts even if a lower layer allows it for now.
  const others = base.map(({ layer, value }) => ({ layer, value: { ...value, allowedCommands: [] } }));
  const { changes } = applyConsent({ written: additions, previous, base: others, accepted: [] });
  // Naming a tool can lift the denial of its kind, which is a drop under that name.
  const isReplaced = ({ setting, key = '' }: Loosening): boolean =>
    setting === 'toolPermissions' && Object.hasOwn(additions.toolPermissions ?? {}, key);
  return changes.filter((change) => (change.type === 'drop' ? isReplaced(change) : change.setting in additions));
}
