import { isDeepStrictEqual } from 'node:util';
import { stripComments } from 'jsonc-parser';
import * as vscode from 'vscode';
import { sourceOf } from '../../jsonc/edit';
import { parseJson } from '../../jsonc/read';
import { rewriteOnDisk, textOnDisk, type SettingsRewrite } from '../../settings/files/disk';
import { SECTION, SETTING_NAMES } from '../../settings/schema/declarations';
import { REMOTE, USER, type SettingsSource } from '../../settings/layers/resolve';
import { writtenIn } from '../../settings/files/written';
import { unsavedDocument } from '../documents';
import { readWorkspace, userFiles } from './sources';

const EDITOR_MS = 5000;

/** What a file holds at this moment, with what the person has typed and not yet saved. */
export function currentText(path: string): string {
  return unsavedDocument(path)?.getText() ?? textOnDisk(path);
}

export async function rewriteFile(path: string, rewrite: SettingsRewrite): Promise<void> {
  const document = unsavedDocument(path);
  if (!document) {
    rewriteOnDisk(path, rewrite);
    return;
  }
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), rewrite(path, document.getText()));
  const saved = (await vscode.workspace.applyEdit(edit)) && (await document.save());
  if (!saved) throw new Error(`${path} has unsaved changes and could not be saved.`);
}

/** For a source whose file is not known: its settings as JSON text. */
export function settingsAsText({ written }: SettingsSource): string {
  const keyed = Object.entries(written.raw).map(([name, value]) => [`${SECTION}.${name}`, value]);
  return `${JSON.stringify(Object.fromEntries(keyed), null, 2)}\n`;
}

/**
 * The file to edit, if it is known. Editing keeps comments, which VS Code's API loses, but only the API knows the active
 * profile. So the default profile's file counts only when it holds exactly the settings that the editor reports.
 */
export function fileOf(extension: vscode.ExtensionContext, source: SettingsSource): string | undefined {
  const { key, written } = source;
  if (written.file) return written.file.path;
  if (key !== USER && key !== REMOTE) return undefined;
  const path = userFiles(extension)[key];
  const same = JSON.stringify(writtenIn(path).raw) === JSON.stringify(written.raw);
  return same && Object.keys(written.raw).length > 0 ? path : undefined;
}

/** In a browser VS Code does not watch the user's file, but reloads it after any update, even one that changes nothing. */
async function reloadUserSettings(path: string, { written }: SettingsSource): Promise<void> {
  const { raw } = writtenIn(path);
  const unset = SETTING_NAMES.findLast((name) => !(name in raw) && !(name in written.raw));
  if (unset) await vscode.workspace.getConfiguration(SECTION).update(unset, undefined, true);
}

function sourceNow(extension: vscode.ExtensionContext, key: string): SettingsSource | undefined {
  const { shared, folders } = readWorkspace(extension);
  return [...shared, ...folders.map(({ source }) => source)].find((source) => source?.key === key);
}

/** The editor reads a file a moment after it is written. */
async function editorHasRead(extension: vscode.ExtensionContext, key: string, path: string): Promise<void> {
  for (const end = Date.now() + EDITOR_MS; Date.now() < end;) {
    const source = sourceNow(extension, key);
    if (isDeepStrictEqual(source?.written.values, writtenIn(path).values)) return;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  throw new Error(`${path} is saved, but the editor has not read it. It may be using another profile's settings.`);
}

/** The user's settings, with any change to their file that the editor has not read yet. */
async function latestOfUser(extension: vscode.ExtensionContext, source: SettingsSource): Promise<SettingsSource> {
  const path = userFiles(extension)[USER];
  if (fileOf(extension, source) !== undefined || Object.keys(writtenIn(path).raw).length === 0) return source;
  await reloadUserSettings(path, source);
  return sourceNow(extension, USER) ?? source;
}

function hasCommentsInValues(path: string): boolean {
  const { text, places } = writtenIn(path).file;
  return places.map(({ node }) => sourceOf(text, node)).some((value) => stripComments(value) !== value);
}

export async function rewriteSource(
  extension: vscode.ExtensionContext,
  known: SettingsSource,
  rewrite: SettingsRewrite,
): Promise<void> {
  const source = known.key === USER ? await latestOfUser(extension, known) : known;
  const path = fileOf(extension, source);
  // The user's file is edited directly only to keep comments: afterwards a browser cannot save settings until it reloads it.
  if (path !== undefined && (source.key !== USER || hasCommentsInValues(path))) {
    await rewriteFile(path, rewrite);
    if (!source.written.file) await reloadUserSettings(path, source);
    await editorHasRead(extension, source.key, path);
  } else {
    const { raw } = writtenIn('settings.json', parseJson(rewrite('settings.json', settingsAsText(source))));
    const target = vscode.ConfigurationTarget[source.layer === 'user' ? 'Global' : 'Workspace'];
    for (const name of SETTING_NAMES) {
      if (JSON.stringify(raw[name]) === JSON.stringify(source.written.raw[name])) continue;
      await vscode.workspace.getConfiguration(SECTION).update(name, raw[name], target);
    }
  }
}
