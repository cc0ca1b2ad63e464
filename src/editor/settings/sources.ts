import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { objectAt } from '../../common/collections';
import { stateFolder } from '../../common/state';
import { SECTION } from '../../settings/schema/declarations';
import { folderSource, workspaceFileSource, writtenByUser } from '../../settings/files/sources';
import { readOrganisation } from '../../settings/layers/organisation';
import { HOME, HOME_NAME, REMOTE, USER, type SettingsSource, type Workspace } from '../../settings/layers/resolve';
import { homeSource } from '../../settings/layers/without-editor';
import { writtenFrom } from '../../settings/files/written';

/** VS Code gives these beside `globalValue`, which is the two merged, though its types do not list them. */
interface UserValues {
  readonly globalLocalValue?: unknown;
  readonly globalRemoteValue?: unknown;
}

/** The editor's `User` folder on the machine where the extension runs. */
export function userFolder({ globalStorageUri }: vscode.ExtensionContext): string {
  return dirname(dirname(globalStorageUri.fsPath));
}

/** The settings file of the default profile, and the one of a remote machine. The API names neither. */
export function userFiles(extension: vscode.ExtensionContext): Record<typeof USER | typeof REMOTE, string> {
  const folder = userFolder(extension);
  return { [USER]: join(folder, 'settings.json'), [REMOTE]: join(dirname(folder), 'Machine', 'settings.json') };
}

function userSource(key: string, section: unknown, path: string): SettingsSource {
  return { key, layer: 'user', written: writtenByUser(objectAt(section), path) };
}

/**
 * A workspace's files are read as the command line reads them, since the editor applies half of a broken one.
 * A remote machine's settings need consent too: a repository's devcontainer.json can write them.
 */
export function readWorkspace(extension: vscode.ExtensionContext): Workspace {
  const { workspaceFile, workspaceFolders = [], isTrusted: trusted } = vscode.workspace;
  const seen = vscode.workspace.getConfiguration().inspect(SECTION);
  const { globalLocalValue, globalRemoteValue } = (seen ?? {}) as UserValues;
  const files = userFiles(extension);
  const shared = [userSource(USER, globalRemoteValue ? globalLocalValue : seen?.globalValue, files[USER])];
  if (vscode.env.remoteName) shared.push(userSource(REMOTE, globalRemoteValue, files[REMOTE]));
  shared.push(homeSource(stateFolder()));

  const organisation = readOrganisation();
  const paths = workspaceFolders.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath);
  if (!workspaceFile) {
    shared.push(...paths.map((path) => folderSource(path, 'workspace')));
    return { shared, folders: paths.map((path) => ({ path })), trusted, organisation };
  }
  shared.push(
    workspaceFile.scheme === 'file'
      ? workspaceFileSource(workspaceFile.fsPath)
      : { key: workspaceFile.toString(), layer: 'workspace', written: writtenFrom(objectAt(seen?.workspaceValue)) },
  );
  return {
    shared,
    folders: paths.map((path) => ({ path, source: folderSource(path, 'folder') })),
    trusted,
    organisation,
  };
}

/** The files that set the window's own settings, and that a repository can write. */
export function repositorySettings(extension: vscode.ExtensionContext): string[] {
  const { workspaceFile, workspaceFolders = [] } = vscode.workspace;
  const own = workspaceFile
    ? [workspaceFile]
    : workspaceFolders.map(({ uri }) => vscode.Uri.joinPath(uri, '.vscode', 'settings.json'));
  const paths = own.filter(({ scheme }) => scheme === 'file').map(({ fsPath }) => fsPath);
  return vscode.env.remoteName ? [userFiles(extension)[REMOTE], ...paths] : paths;
}

/** What a person calls the place where a source's settings are. */
export function nameOf({ key, layer, written: { file } }: SettingsSource): string {
  if (key === HOME) return HOME_NAME;
  if (layer === 'user') return key === USER ? 'your user profile' : 'this remote machine';
  const folder = layer === 'folder' && file && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file.path));
  return folder ? folder.name : (vscode.workspace.name ?? 'this workspace');
}

/** The open document that holds a source's settings. The user's comes under a scheme of its own. */
export function documentOf(
  extension: vscode.ExtensionContext,
  source: SettingsSource,
): vscode.TextDocument | undefined {
  const { key, written } = source;
  const path = key === USER || key === REMOTE ? userFiles(extension)[key] : written.file?.path;
  const isUsers = ({ scheme, path }: vscode.Uri): boolean =>
    scheme === 'vscode-userdata' && path.endsWith('/settings.json');
  const { textDocuments } = vscode.workspace;
  return (
    textDocuments.find(({ uri }) => uri.scheme === 'file' && path && uri.fsPath === vscode.Uri.file(path).fsPath) ??
    textDocuments.find(({ uri }) => key === USER && isUsers(uri))
  );
}
