import { lineAt } from '../../jsonc/read';
import { BUILT_IN_DENIED } from '../../policy/paths/denied';
import type { Policy, SettingName } from '../../policy/policy';
import type { Loosening } from '../consent/loosening';
import { isSingle, SETTING_NAMES, SETTINGS } from '../schema/declarations';
import { entriesOf } from '../schema/entries';
import type { ResolvedSource } from '../layers/resolve';
import { describeChange } from '../consent/wording';

/** Markdown for any text, as text. */
function plain(text: string): string {
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '\uFFFD').replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

function table(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [line(heads), line(heads.map(() => ':--')), ...rows.map(line)].join('\n');
}

function rowsOf(policy: Policy, name: SettingName, sources: readonly ResolvedSource[]): string[][] {
  const kept = (layer: string, isIt: (change: Loosening) => boolean): string =>
    sources.some(
      (source) =>
        source.layer === layer &&
        [...source.waiting, ...source.declined].some((change) => change.setting === name && isIt(change)),
    )
      ? `${layer}, kept from before`
      : layer;
  if (isSingle(name)) {
    const { value, layer } = policy[name];
    return [[plain(value === null ? 'no limit' : String(value)), kept(layer, () => true)]];
  }
  const builtIn = name === 'pathDeny' ? [[plain([...BUILT_IN_DENIED, "tools' logins"].join(' · ')), 'built in']] : [];
  const rows = policy[name].flatMap(({ value: whole, layer }) => {
    const entries = entriesOf({ [name]: whole }, name);
    if (entries.length === 0) return [['no path at all', layer]];
    return entries.map(({ key, value }) => [
      plain(key === undefined ? value : `${key}: ${value}`),
      kept(layer, (change) => change.type === 'drop' && change.key === key && (change.value ?? value) === value),
    ]);
  });
  if (rows.length + builtIn.length > 0) return [...rows, ...builtIn];
  return [[SETTINGS[name].merge === 'every' ? 'every path' : 'none', 'default']];
}

/** What was set comes first, and in bold. */
function inForce(policy: Policy, sources: readonly ResolvedSource[]): string {
  const settings = SETTING_NAMES.map((name) => {
    const rows = rowsOf(policy, name, sources);
    const isSet = rows.some(([, layer]) => layer !== 'default' && layer !== 'built in');
    return { isSet, rows: rows.map((row, index) => [index > 0 ? '' : isSet ? `**${name}**` : name, ...row]) };
  });
  const rows = settings.sort((a, b) => Number(b.isSet) - Number(a.isSet)).flatMap((setting) => setting.rows);
  return table(['Setting', 'Value', 'Layer'], rows);
}

interface Subject {
  readonly sources: readonly ResolvedSource[];
  /** Each folder's policy, with the sources that make it. */
  readonly folders: readonly { readonly policy: Policy; readonly sources: readonly ResolvedSource[] }[];
  readonly trusted: boolean;
  nameOf(source: ResolvedSource): string;
}

/** A Markdown page with each value in force, its layer, and what is held back. */
export function effectivePolicy(subject: Subject): string {
  const { sources, folders, trusted } = subject;
  const faults = sources.flatMap((source) => {
    const { file, problems } = source.written;
    const messages = file?.broken
      ? [
          `line ${lineAt(file.text, file.broken.offset)} is broken (${file.broken.message}), so the file permits nothing.`,
        ]
      : problems.map(({ message }) => message);
    return messages.map((message) => `- ${plain(`${subject.nameOf(source)}: ${message}`)}`);
  });
  const changes = (heading: string, which: 'waiting' | 'declined'): string[] => {
    const rows = sources.flatMap((source) =>
      source[which].map((change) => [
        plain(describeChange(change, source.base).text),
        change.setting,
        plain(`${source.layer} (${subject.nameOf(source)})`),
      ]),
    );
    return rows.length > 0 ? [`## ${heading}`, table(['Change', 'Setting', 'Layer'], rows)] : [];
  };
  const sections = [
    '# Effective policy',
    ...(faults.length > 0 ? ['## To mend', faults.join('\n')] : []),
    ...changes(trusted ? 'Waiting for your answer' : 'Waiting until you trust the workspace', 'waiting'),
    ...changes('Declined', 'declined'),
    ...folders.flatMap(({ policy, sources }) => [
      policy.folder === undefined ? '## In force' : `## In force in ${plain(policy.folder)}`,
      inForce(policy, sources),
    ]),
  ];
  return `${sections.join('\n\n')}\n`;
}
