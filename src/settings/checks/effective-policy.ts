import { BUILT_IN_DENIED } from '../../policy/paths/denied';
import type { Policy, SettingName } from '../../policy/policy';
import { describeChange } from '../consent/describe';
import type { Loosening } from '../consent/loosening';
import { sourcesOf, type Resolved, type ResolvedSource } from '../layers/resolve';
import { isSingle, SETTING_NAMES, SETTINGS } from '../schema/declarations';
import { entriesOf } from '../schema/entries';

/** Escapes any text for Markdown. */
function escaped(text: string): string {
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '\uFFFD').replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

function table(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [line(heads), line(heads.map(() => ':--')), ...rows.map(line)].join('\n');
}

function rowsOf(policy: Policy, name: SettingName, sources: readonly ResolvedSource[]): string[][] {
  const heldBack = (layer: string): Loosening[] =>
    sources.flatMap((source) => (source.layer === layer ? [...source.waiting, ...source.declined] : []));
  const layerLabel = (layer: string, matches: (change: Loosening) => boolean): string =>
    heldBack(layer).some((change) => change.setting === name && matches(change)) ? `${layer}, kept from before` : layer;
  if (isSingle(name)) {
    const { value, layer } = policy[name];
    return [[escaped(value === null ? 'no limit' : String(value)), layerLabel(layer, () => true)]];
  }
  const builtIn = name === 'pathDeny' ? [[escaped([...BUILT_IN_DENIED, "tools' logins"].join(' · ')), 'built in']] : [];
  const rows = policy[name].flatMap(({ value: whole, layer }) => {
    const entries = entriesOf({ [name]: whole }, name);
    if (entries.length === 0) return [['no path at all', layer]];
    return entries.map(({ key, value }) => [
      escaped(key === undefined ? value : `${key}: ${value}`),
      layerLabel(layer, (change) => change.type === 'drop' && change.key === key && (change.value ?? value) === value),
    ]);
  });
  if (rows.length + builtIn.length > 0) return [...rows, ...builtIn];
  return [[SETTINGS[name].merge === 'every' ? 'every path' : 'none', 'default']];
}

/** The table of values. Settings that are set come first, in bold. */
function inForce(policy: Policy, sources: readonly ResolvedSource[]): string {
  const settings = SETTING_NAMES.map((name) => {
    const rows = rowsOf(policy, name, sources);
    const isSet = rows.some(([, layer]) => layer !== 'default' && layer !== 'built in');
    return { isSet, rows: rows.map((row, index) => [index > 0 ? '' : isSet ? `**${name}**` : name, ...row]) };
  });
  const rows = settings.sort((a, b) => Number(b.isSet) - Number(a.isSet)).flatMap((setting) => setting.rows);
  return table(['Setting', 'Value', 'Layer'], rows);
}

/** A Markdown page with each value in force, its layer, and what is held back. */
export function effectivePolicy(
  resolved: Resolved,
  trusted: boolean,
  nameOf: (source: ResolvedSource) => string,
): string {
  const { sources, policies, organisation } = resolved;
  const ofOrganisation = (file: string): string =>
    policies[0].broken ?? `Your organisation's policy, ${file}, applies. No other layer can loosen it.`;
  const problemLines = sources.flatMap((source) => {
    const { file, problems } = source.written;
    const broken = file?.broken && `line ${file.broken.line} is broken (${file.broken.message})`;
    const messages = broken ? [`${broken}, so the file permits nothing.`] : problems.map(({ message }) => message);
    return messages.map((message) => `- ${escaped(`${nameOf(source)}: ${message}`)}`);
  });
  const changes = (heading: string, which: 'waiting' | 'declined'): string[] => {
    const rows = sources.flatMap((source) =>
      source[which].map((change) => [
        escaped(describeChange(change, source.base).text),
        change.setting,
        escaped(`${source.layer} (${nameOf(source)})`),
      ]),
    );
    return rows.length > 0 ? [`## ${heading}`, table(['Change', 'Setting', 'Layer'], rows)] : [];
  };
  const sections = [
    '# Effective policy',
    ...(organisation ? [escaped(ofOrganisation(organisation.key))] : []),
    ...(problemLines.length > 0 ? ['## Problems', problemLines.join('\n')] : []),
    ...changes(trusted ? 'Waiting for your answer' : 'Waiting until you trust the workspace', 'waiting'),
    ...changes('Declined', 'declined'),
    ...policies.flatMap((policy) => [
      policy.folder === undefined ? '## In force' : `## In force in ${escaped(policy.folder)}`,
      inForce(policy, sourcesOf(resolved, policy.folder)),
    ]),
  ];
  return `${sections.join('\n\n')}\n`;
}
