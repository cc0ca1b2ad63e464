import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stripComments } from 'jsonc-parser';
import * as vscode from 'vscode';
import { readRegularFile } from '../../common/files';
import { BOM, withoutBom } from '../../common/lines';
import { replaceFile, withFile } from '../../common/writing';
import { sourceOf } from '../../jsonc/edit';
import { parseJson } from '../../jsonc/read';
import { disk } from '../../policy/disk';
import type { Layer } from '../../policy/policy';
import { changesIn } from '../../settings/consent';
import { SECTION, SETTING_NAMES, type Values } from '../../settings/declarations';
import { policyAt } from '../../settings/folders';
import { REMOTE, USER, type Settled } from '../../settings/layers';
import { withoutPattern, withValues } from '../../settings/rewrite';
import { readValues } from '../../settings/values';
import { writtenIn } from '../../settings/written';
import type { Target } from '../services';
import { userFiles } from './sources';
import type { PolicyState } from './state';

export type Rewrite = (path: string, text: string) => string;

const EDITOR_MS = 5000;

function unsavedDocument(path: string): vscode.TextDocument | undefined {
  const { fsPath } = vscode.Uri.file(path);
  return vscode.workspace.textDocuments.find(({ isDirty, uri }) => isDirty && uri.fsPath === fsPath);
}

/** With any byte order mark. Throws for text that is not UTF-8, which saving would spoil. */
function textOnDisk(path: string): string {
  return existsSync(path)
    ? new TextDecoder('utf-8', { ignoreBOM: true, fatal: true }).decode(readRegularFile(path))
    : '';
}

/** What a file holds at this moment, with what the person has typed and not yet saved. */
export function currentText(path: string): string {
  return unsavedDocument(path)?.getText() ?? withoutBom(textOnDisk(path));
}

export async function rewriteFile(path: string, rewrite: Rewrite): Promise<void> {
  const before = currentText(path);
  const after = rewrite(path, before);
  const document = unsavedDocument(path);
  if (document) {
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), after);
    const saved = (await vscode.workspace.applyEdit(edit)) && (await document.save());
    if (!saved) throw new Error(`${path} has unsaved changes and could not be saved.`);
  } else if (after !== before) {
    mkdirSync(dirname(path), { recursive: true });
    withFile(path, 'written', () => replaceFile(path, (textOnDisk(path).startsWith(BOM) ? BOM : '') + after));
  }
}

/** The settings that the editor gave for a source, as the text of a file. */
export function standInText({ written }: Settled): string {
  const keyed = Object.entries(written.raw).map(([name, value]) => [`${SECTION}.${name}`, value]);
  return `${JSON.stringify(Object.fromEntries(keyed), null, 2)}\n`;
}

/**
 * The API replaces a whole value and loses the comments in it, but only it knows the profile in use. So the user's
 * file can be edited directly only when it holds the very settings that the editor has.
 */
export function fileOf(state: PolicyState, source: Settled): string | undefined {
  const { key, written } = source;
  if (written.file) return written.file.path;
  if (key !== USER && key !== REMOTE) return undefined;
  const path = userFiles(state.extension)[key];
  const same = JSON.stringify(writtenIn(path).raw) === JSON.stringify(written.raw);
  return same && Object.keys(written.raw).length > 0 ? path : undefined;
}

/** In a browser the editor does not watch the user's file, but reads it after any update, even one of nothing. */
async function nudgeEditor(path: string, { written }: Settled): Promise<void> {
  const { raw } = writtenIn(path);
  const unset = SETTING_NAMES.findLast((name) => !(name in raw) && !(name in written.raw));
  if (unset) await vscode.workspace.getConfiguration(SECTION).update(unset, undefined, true);
}

/** The editor reads a file a moment after it is written. */
async function editorHasRead(state: PolicyState, key: string, path: string): Promise<void> {
  for (const end = Date.now() + EDITOR_MS; Date.now() < end;) {
    state.refresh();
    const source = state.resolved.sources.find((each) => each.key === key);
    if (isDeepStrictEqual(source?.written.values, writtenIn(path).values)) return;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  throw new Error(`${path} is saved, but the editor has not read it. It may be using another profile's settings.`);
}

/** The user's settings, with any change to their file that the editor has not read yet. */
async function latestOfUser(state: PolicyState, source: Settled): Promise<Settled> {
  const path = userFiles(state.extension)[USER];
  if (fileOf(state, source) !== undefined || Object.keys(writtenIn(path).raw).length === 0) return source;
  await nudgeEditor(path, source);
  return sourceFor(state, 'user');
}

function hasCommentsInValues(path: string): boolean {
  const { text, places } = writtenIn(path).file;
  return places.map(({ node }) => sourceOf(text, node)).some((value) => stripComments(value) !== value);
}

async function rewriteSource(state: PolicyState, known: Settled, rewrite: Rewrite): Promise<void> {
  const source = known.key === USER ? await latestOfUser(state, known) : known;
  const path = fileOf(state, source);
  // After a write behind its back, a browser that has the user's file open can save no setting until it reads it again.
  if (path !== undefined && (source.key !== USER || hasCommentsInValues(path))) {
    await rewriteFile(path, rewrite);
    if (source.layer === 'user') await nudgeEditor(path, source);
    await editorHasRead(state, source.key, path);
  } else {
    const { raw } = writtenIn('settings.json', parseJson(rewrite('settings.json', standInText(source))));
    const { Global, Workspace } = vscode.ConfigurationTarget;
    for (const name of SETTING_NAMES) {
      if (JSON.stringify(raw[name]) === JSON.stringify(source.written.raw[name])) continue;
      await vscode.workspace
        .getConfiguration(SECTION)
        .update(name, raw[name], source.layer === 'user' ? Global : Workspace);
    }
    state.refresh();
  }
  await state.memories.saved();
}

/** For the team: the given folder's own file, which travels with its repository, or else the workspace's. */
export function sourceFor(state: PolicyState, target: Target, folder?: string): Settled {
  state.refresh();
  const { workspace, resolved } = state;
  if (target === 'workspace' && !workspace.trusted)
    throw new Error('Trust this workspace to save a rule for the team.');
  const path = folder && policyAt(resolved.policies, folder, disk).folder;
  const own = workspace.folders.find((each) => each.path === path)?.source;
  const source = resolved.sources.find(({ key, layer }) =>
    target === 'user' ? key === USER : own ? key === own.key : layer === 'workspace',
  );
  if (!source) throw new Error('Open a folder to save a rule for the team.');
  return source;
}

/** What the person adds here is accepted already. Anything else in the file that waits goes on waiting. */
export async function addValues(state: PolicyState, source: Settled, given: Values): Promise<void> {
  const { values: additions, problems } = readValues(given);
  if (problems[0]) throw new Error(problems[0].message);
  await rewriteSource(state, source, (path, text) => {
    const after = withValues(path, text, additions);
    if (source.key !== USER) state.memories.answer(source.key, changesIn(additions, source.values, source.base), true);
    return after;
  });
}

export async function removePattern(state: PolicyState, pattern: string, layer: Layer): Promise<void> {
  state.refresh();
  for (const source of state.resolved.sources) {
    if (source.layer !== layer || !source.values.allowedCommands?.includes(pattern)) continue;
    await rewriteSource(state, source, (path, text) => withoutPattern(path, text, pattern));
    // Whoever puts it back must ask again.
    if (source.key !== USER)
      state.memories.forget(source.key, [{ setting: 'allowedCommands', type: 'add', value: pattern }]);
  }
}

export async function useParsed(state: PolicyState, folder?: string): Promise<void> {
  const user = sourceFor(state, 'user');
  const policy = policyAt(state.resolved.policies, folder, disk);
  const { layer } = policy.commandMatching;
  const setter = state.resolved.sources.findLast((each) => each.layer === layer && 'commandMatching' in each.values);
  const source = layer === 'folder' ? sourceFor(state, 'workspace', policy.folder) : (setter ?? user);
  if (source.layer !== 'user' && !state.workspace.trusted)
    throw new Error('Trust this workspace to change its policy.');
  await addValues(state, source, { commandMatching: 'parsed' });
}
