// The administrator's file. It is applied after the other layers have been merged, so that none of them can loosen it.
import { lstatSync } from 'node:fs';
import { ORGANISATION_FILE } from '../../common/state';
import { attempt } from '../../common/errors';
import { membersOf, type SyntaxProblem } from '../../jsonc/read';
import type { PerLayer, Policy, SettingName } from '../../policy/policy';
import { nodeAt, lineOf, writtenIn, type SettingsFile, type Written } from '../files/written';
import { isSingle, SECTION, SETTING_NAMES, type Values } from '../schema/declarations';
import { readPreferences, type Preference, type PreferenceName, type Preferences } from '../schema/preferences';
import { quote, wrongPreferences, type Problem } from '../schema/values';
import { strictness } from './merge';

export interface Organisation {
  readonly key: string;
  readonly layer: 'organisation';
  /** Any mistake makes the file `broken`, since a misspelt key or a wrong value may have been a restriction. */
  readonly written: Written & { readonly file: SettingsFile };
  /** With those that the written ones imply. */
  readonly values: Values;
  readonly preferences: Preferences;
}

const layer = 'organisation';

/** With `sandbox` on, these count only in this file. */
const WIDEN_SANDBOX: readonly SettingName[] = ['unsandboxedCommands', 'sandboxWritable', 'sandboxVariables'];

/** The hook alone neither confines nor counts. */
const NEED_RUNTIME = ['stepLimit', 'maxChildDepth', 'maxConcurrentChildren'] as const;

/** For these a greater value keeps or gates more. The other preferences are personal, and are not read here. */
const MINIMUMS: readonly string[] = [
  'withoutWindow',
  'snapshots',
  'snapshotDays',
  'snapshotMegabytes',
  'logDays',
  'logMegabytes',
] satisfies PreferenceName[];

/** Unlike the editor's settings, the file has nobody else's keys. */
function foreignKeys({ root }: SettingsFile): Problem[] {
  return membersOf(root)
    .filter(({ name }) => name !== '$schema' && name.split('.')[0] !== SECTION)
    .map(({ name, key }) => ({ severity: 'error', path: [], node: key, message: `${quote(name)} is not a setting.` }));
}

function mistakeIn({ file, raw, problems }: Organisation['written']): SyntaxProblem | undefined {
  if (file.broken) return file.broken;
  // As after a write that failed halfway, or with a link to a share that is not mounted.
  if (!file.root) return { offset: 0, line: 1, message: 'it is empty, or leads nowhere' };
  const [problem] = [...problems, ...wrongPreferences(raw), ...foreignKeys(file)];
  if (!problem) return undefined;
  const { path, node = nodeAt(file, path), message } = problem;
  return { offset: node?.offset ?? 0, line: lineOf(file, path, node), message: message.replace(/\.$/, '') };
}

/** Undefined if the machine has none. Only tests pass a path: no variable or setting may move the file. */
export function readOrganisation(path = ORGANISATION_FILE): Organisation | undefined {
  const written = writtenIn(path);
  const { file, values, raw } = written;
  if (!file.broken && !file.root && !attempt(() => lstatSync(path, { throwIfNoEntry: false }))) return undefined;
  const needsRuntime = values.sandbox === true || NEED_RUNTIME.some((name) => typeof values[name] === 'number');
  const minimums = Object.entries(readPreferences(raw)).filter(([name]) => MINIMUMS.includes(name));
  return {
    key: path,
    layer,
    written: { ...written, file: { ...file, broken: mistakeIn(written) } },
    values: {
      // `permissive` would switch the list off.
      ...(values.pathAllow && { pathMode: 'interactive' }),
      ...values,
      // The switch would give `autoAll`.
      ...(values.approvalMode && values.approvalMode !== 'autoAll' && { allowAutoApprove: false }),
    },
    preferences: { ...Object.fromEntries(minimums), ...(needsRuntime && { withoutWindow: 'policy' }) },
  };
}

/** Why every call is denied, if it is. */
function whyBroken({ key, written: { file } }: Organisation): string | undefined {
  if (!file.broken) return undefined;
  const { line, message } = file.broken;
  const cause = message.endsWith('?') ? message : `${message}.`;
  return `Line ${line} of your organisation's policy, ${key}, is broken: ${cause} Every call is denied until an administrator fixes it.`;
}

/** The lower layers' entries that may stay. */
function keptUnder(values: Values, policy: Policy, name: SettingName): PerLayer<unknown> {
  if (values.sandbox && WIDEN_SANDBOX.includes(name)) return [];
  if (name !== 'dangerousCommands') return policy[name] as PerLayer<unknown>;
  // For a category, the nearest layer counts.
  return policy.dangerousCommands.map(({ value, layer: lower }) => ({
    value: Object.fromEntries(Object.entries(value).filter(([key]) => values.dangerousCommands?.[key] !== 'deny')),
    layer: lower,
  }));
}

/** A single value is a ceiling. A list comes before the other layers' lists, so that a reason names it first. */
export function underOrganisation(policy: Policy, organisation: Organisation | undefined): Policy {
  if (!organisation) return policy;
  const { values } = organisation;
  const settings = SETTING_NAMES.map((name) => {
    if (!isSingle(name))
      return [name, [...(values[name] ? [{ value: values[name], layer }] : []), ...keptUnder(values, policy, name)]];
    const value = values[name];
    const caps = value !== undefined && strictness(name, value) >= strictness(name, policy[name].value);
    return [name, caps ? { value, layer } : policy[name]];
  });
  return { ...policy, ...Object.fromEntries(settings), broken: whyBroken(organisation) } as Policy;
}

export function preferenceUnder<N extends PreferenceName>(
  organisation: Organisation | undefined,
  name: N,
  own: Preference<N>,
): Preference<N> {
  const minimum: Preference<N> | undefined = organisation?.preferences[name];
  return minimum !== undefined && minimum > own ? minimum : own;
}
