import * as vscode from 'vscode';
import { parseJson } from '../../jsonc/read';
import { SECTION } from '../../settings/schema/declarations';
import { tryExamples } from '../../settings/checks/examples';
import { findingsIn, markOf, locate, pathOfEntry } from '../../settings/checks/lint';
import { resolvePolicies, type ResolvedSource, type SettingsSource } from '../../settings/layers/resolve';
import { MAX_PROBLEMS } from '../../settings/schema/values';
import { describeChange } from '../../settings/consent/describe';
import { writtenIn } from '../../settings/files/written';
import { diagnosticsOf, type RangeMessage } from '../diagnostics';
import type { Editor } from '../editor';
import { documentOf } from './sources';

/** A source as it is being typed. */
function live(extension: vscode.ExtensionContext, source: SettingsSource): SettingsSource & { uri?: vscode.Uri } {
  const document = documentOf(extension, source);
  const path = source.written.file?.path;
  if (!document) return { ...source, uri: path === undefined ? undefined : vscode.Uri.file(path) };
  return { ...source, uri: document.uri, written: writtenIn(path ?? document.uri.path, parseJson(document.getText())) };
}

/** Marks the lines that are written but not in force, so that no one wonders why. */
function heldBack({ written }: SettingsSource, settled: ResolvedSource | undefined): RangeMessage[] {
  const { file } = written;
  if (!file || file.broken || !settled) return [];
  return [...settled.waiting, ...settled.declined].slice(0, MAX_PROBLEMS).flatMap((change) => {
    const node = change.type !== 'drop' && markOf(file, pathOfEntry(written, change.setting, change.value, change.key));
    const why = settled.waiting.includes(change) ? 'Not in force until you accept it' : 'You declined this';
    const message = `${why}: ${describeChange(change, settled.base).text}.`;
    return node ? [{ offset: node.offset, length: node.length, severity: 'information' as const, message }] : [];
  });
}

/** Each settings file with what is to be fixed in it. */
export function diagnose({ extension, policies: state }: Editor): [vscode.Uri, vscode.Diagnostic[]][] {
  const context = state.context();
  const shared = state.workspace.shared.map((source) => live(extension, source));
  const folders = state.workspace.folders.map(({ path, source }) => ({
    path,
    source: source && live(extension, source),
  }));
  const uris = new Map([...shared, ...folders.flatMap(({ source }) => source ?? [])].map(({ key, uri }) => [key, uri]));
  // A team's examples must give the same result for everyone and in CI, so nobody's own settings take part.
  const team = resolvePolicies({ trusted: true, shared: shared.filter(({ layer }) => layer !== 'user'), folders });
  const user = resolvePolicies({
    trusted: true,
    shared: shared.filter(({ layer }) => layer === 'user'),
    folders: folders.slice(0, 1).map(({ path }) => ({ path })),
  });
  const all = resolvePolicies({ trusted: true, shared, folders });

  return all.sources.flatMap((source): [vscode.Uri, vscode.Diagnostic[]][] => {
    const { key, layer, written } = source;
    const [uri, file] = [uris.get(key), written.file];
    if (!uri || !file || (file.broken && !file.text.includes(SECTION))) return [];
    const own = layer === 'user' ? user : team;
    const policy = own.sources.find((each) => each.key === key)?.policy ?? source.policy;
    const failures = file.broken ? [] : tryExamples(written, policy, { ...context, policies: own.policies }).failures;
    const settled = state.resolved.sources.find((each) => each.key === key);
    const notes = [
      ...findingsIn(source, source.policy, { ...context, policies: all.policies }),
      ...locate(file, failures),
      ...heldBack(source, settled),
    ];
    return [[uri, diagnosticsOf(file.text, notes)]];
  });
}
