import { KINDS } from '../../policy/action';
import type { SettingName } from '../../policy/policy';
import { idOf, type Loosening } from './loosening';
import {
  isSingle,
  SETTING_NAMES,
  SETTINGS,
  strictness,
  type SingleName,
  type ValueOf,
  type Values,
} from '../schema/declarations';
import { entriesOf, fromEntries, type SettingEntry } from '../schema/entries';
import { mergeSingle, type Layers } from '../layers/merge';

export interface Proposal {
  /** What the layer says now. */
  readonly written: Values;
  /** What of it was last in force. */
  readonly held: Values;
  /** The layers below it, as they are in force. */
  readonly base: Layers;
  readonly accepted: readonly Loosening[];
}

/** Says whether a change is accepted. One that is not is noted for the card, unless it is `needless`. */
type Consent = (change: Loosening, needless?: boolean) => boolean;
type Single = ValueOf<SingleName>;

function settleSingle(setting: SingleName, proposal: Proposal, consent: Consent): Single | undefined {
  const written = proposal.written[setting];
  const base = strictness(setting, mergeSingle(setting, proposal.base).value);
  const rank = (value: Single | undefined): number =>
    strictness(
      setting,
      mergeSingle(setting, [...proposal.base, { layer: 'folder', value: { [setting]: value } }]).value,
    );
  // Who accepted a value has accepted every stricter one.
  const loosest = Math.min(
    base,
    ...proposal.accepted.filter((change) => change.setting === setting).map(({ value }) => rank(value as Single)),
  );
  const held = proposal.held[setting];
  const waits =
    rank(held) > base && rank(written) < rank(held)
      ? !consent({ setting, type: 'set', from: held, value: written })
      : rank(written) < loosest && !consent({ setting, type: 'set', value: written });
  if (!waits) return written;
  return rank(held) >= loosest && rank(held) !== base ? held : undefined;
}

/**
 * In `toolPermissions` a name beats a kind, so a new name that asks could lift a kind's denial.
 * It counts as having been denied, and then asking instead is a change like any other.
 */
function deniedByKind(held: readonly SettingEntry[], written: readonly SettingEntry[]): SettingEntry[] {
  const isKind = ({ key }: SettingEntry): boolean => KINDS.some((kind) => kind === key);
  if (!held.some((entry) => isKind(entry) && entry.value === 'deny')) return [];
  const isNew = (entry: SettingEntry): boolean =>
    !held.some(({ key, value }) => key === entry.key && value !== 'allow');
  return written
    .filter((entry) => !isKind(entry) && entry.value === 'ask' && isNew(entry))
    .map(({ key }) => ({ key, value: 'deny' }));
}

function settleSum(
  setting: SettingName,
  permits: (entry: string) => boolean,
  proposal: Proposal,
  consent: Consent,
): Values[SettingName] {
  const name = ({ key, value }: SettingEntry): string => JSON.stringify([key, value]);
  const written = entriesOf(proposal.written, setting);
  const held = entriesOf(proposal.held, setting);
  if (setting === 'toolPermissions') held.push(...deniedByKind(held, written));
  const stillWritten = new Set(written.map(name));
  const deniedNow = new Set(written.filter(({ key, value }) => key && value === 'deny').map(({ key }) => key));
  // A pattern that the person has themselves needs no card. It waits again when they remove theirs.
  const below = new Set(
    setting === 'allowedCommands' ? proposal.base.flatMap(({ value }) => value[setting] ?? []) : [],
  );
  const entries = [
    ...written.filter(
      (entry) => !permits(entry.value) || consent({ setting, type: 'add', ...entry }, below.has(entry.value)),
    ),
    ...held.filter(
      (entry) =>
        !permits(entry.value) &&
        !stillWritten.has(name(entry)) &&
        !deniedNow.has(entry.key) &&
        !consent({ setting, type: 'drop', ...entry }),
    ),
  ];
  return entries.length > 0 ? fromEntries(setting, entries) : undefined;
}

/** True only where it is plain from the text. Any other narrowing is asked about. */
function globCovers(wide: string, narrow: string): boolean {
  if (wide === '**' || wide === narrow) return true;
  const folder = /^([^*?[{(\\]+?)(\/\*\*|\/)?$/.exec(wide)?.[1];
  return folder !== undefined && `${narrow}/`.startsWith(`${folder}/`) && !/\.\.|[{\\]/.test(narrow);
}

function settleScope(setting: SettingName, proposal: Proposal, consent: Consent): readonly string[] | undefined {
  const [written, held] = [proposal.written[setting], proposal.held[setting]] as (readonly string[] | undefined)[];
  if (!held || held.includes('**')) return written;
  if (!written) return consent({ setting, type: 'drop' }) ? undefined : held;
  const kept = written.flatMap((glob) =>
    held.some((old) => globCovers(old, glob)) || consent({ setting, type: 'add', value: glob })
      ? [glob]
      : held.filter((old) => globCovers(glob, old)),
  );
  return [...new Set(kept)];
}

/** What of a layer is in force: all that is stricter or accepted. `changes` is the rest. */
export function settle(proposal: Proposal): { values: Values; changes: Loosening[] } {
  const accepted = new Set(proposal.accepted.map(idOf));
  const changes: Loosening[] = [];
  const consent: Consent = (change, needless) => {
    if (accepted.has(idOf(change))) return true;
    if (!needless) changes.push(change);
    return false;
  };
  const settleOne = (name: SettingName): Values[SettingName] => {
    const setting = SETTINGS[name];
    if (isSingle(name)) return settleSingle(name, proposal, consent);
    if (setting.merge === 'sum') return settleSum(name, (entry) => setting.permits(entry), proposal, consent);
    return settleScope(name, proposal, consent);
  };
  const values = SETTING_NAMES.map((name) => [name, settleOne(name)] as const);
  return { values: Object.fromEntries(values.filter(([, value]) => value !== undefined)), changes };
}

/** The changes that adding these values to a layer amounts to, and no others. */
export function changesIn(additions: Values, held: Values, base: Layers): Loosening[] {
  // A pattern counts even if the person has it themselves for now.
  const others = base.map(({ layer, value }) => ({ layer, value: { ...value, allowedCommands: [] } }));
  const { changes } = settle({ written: additions, held, base: others, accepted: [] });
  return changes.filter(({ setting, type }) => type !== 'drop' && setting in additions);
}
