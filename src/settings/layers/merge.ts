import type { Policy, SingleName, Sourced } from '../../policy/policy';
import { isSingle, SETTING_NAMES, SETTINGS, type ValueOf, type Values } from '../schema/declarations';

/** The values of each layer, the user's first. `onlyStricter`: it cannot loosen a single value that is already set. */
export type Layers = readonly (Sourced<Values> & { readonly onlyStricter?: boolean })[];

export function strictness(name: SingleName, value: ValueOf<SingleName>): number {
  const setting: { merge: string; strictness?(value: ValueOf<SingleName>): number } = SETTINGS[name];
  return setting.strictness?.(value) ?? 0;
}

export function mergeSingle(name: SingleName, layers: Layers): Sourced<ValueOf<SingleName>> {
  let winner: Sourced<ValueOf<SingleName>> = { value: SETTINGS[name].default, layer: 'default' };
  for (const { value: values, layer, onlyStricter } of layers) {
    const value = values[name];
    if (value === undefined) continue;
    const replaces = SETTINGS[name].merge === 'nearest' && !(onlyStricter && winner.layer !== 'default');
    if (replaces || strictness(name, value) > strictness(name, winner.value)) winner = { value, layer };
  }
  return winner;
}

export function mergeLayers(layers: Layers, folder: string | undefined): Policy {
  const settings = SETTING_NAMES.map((name) => [
    name,
    isSingle(name)
      ? mergeSingle(name, layers)
      : layers.flatMap(({ value, layer }) => (value[name] ? [{ value: value[name], layer }] : [])),
  ]);
  return { folder, ...Object.fromEntries(settings) } as Policy;
}
