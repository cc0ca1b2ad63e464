// Reads the settings that --workspace and --settings name.
import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stateFolder } from '../common/state';
import { memberOf } from '../jsonc/read';
import type { Context } from '../policy/context';
import { folderSource, workspaceFileSource } from '../settings/files/sources';
import { isWorkspaceFile, lineOf, writtenIn, type Written } from '../settings/files/written';
import { readOrganisation } from '../settings/layers/organisation';
import { resolvePolicies, type Resolved, type SettingsSource, type Workspace } from '../settings/layers/resolve';
import { contextWithoutWindow } from '../settings/layers/without-editor';
import { warn } from './output';

export const SETTINGS_OPTIONS = {
  workspace: { type: 'string' },
  settings: { type: 'string', multiple: true },
} as const;

export const SETTINGS_HELP = `  --workspace DIR  a folder or a .code-workspace file (default: this folder)
  --settings FILE  read this file instead of DIR/.vscode/settings.json; each
                   further one is a layer over it`;

/** The folders on this machine that a workspace file lists. */
function foldersIn(path: string, { file }: Written): string[] {
  return (memberOf(file?.root, 'folders')?.children ?? []).flatMap((folder) => {
    const [written, uri] = ['path', 'uri'].map((key): unknown => memberOf(folder, key)?.value);
    if (typeof written === 'string') return [resolve(dirname(path), written.replaceAll('\\', '/'))];
    return typeof uri === 'string' && uri.startsWith('file:') ? [fileURLToPath(uri)] : [];
  });
}

export function throwIfBroken({ written: { file } }: SettingsSource): void {
  if (file?.broken) throw new Error(`${file.path}:${file.broken.line}: ${file.broken.message}`);
}

function readWorkspace(path: string): Omit<Workspace, 'trusted'> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${path} does not exist.`);
  if (stats.isDirectory()) return { shared: [folderSource(path, 'workspace')], folders: [{ path }] };
  if (!isWorkspaceFile(path)) throw new Error(`${path} is neither a folder nor a .code-workspace file.`);
  const source = workspaceFileSource(path);
  throwIfBroken(source);
  const folders = [...new Set(foldersIn(path, source.written))];
  return { shared: [source], folders: folders.map((each) => ({ path: each, source: folderSource(each, 'folder') })) };
}

function fileSource(file: string): SettingsSource {
  const key = resolve(file);
  if (!existsSync(key)) throw new Error(`${key} does not exist.`);
  return { key, layer: 'workspace', written: writtenIn(key) };
}

export type Loaded = Resolved & { readonly context: Context };

/** The policies for someone who has accepted everything and has no user settings. Throws for a broken file. */
export function loadSettings(
  options: { workspace?: string; settings?: string[] },
  { withOrganisation = true } = {},
): Loaded {
  const organisation = withOrganisation ? readOrganisation() : undefined;
  let { shared, folders } = readWorkspace(resolve(options.workspace ?? '.'));
  if (options.settings) {
    shared = options.settings.map(fileSource);
    folders = folders.map(({ path }) => ({ path }));
  }
  const { sources, policies } = resolvePolicies({ shared, folders, trusted: true, organisation });
  sources.forEach(throwIfBroken);
  return { sources, policies, context: { ...contextWithoutWindow(stateFolder()), policies } };
}

export function hasWrongValue({ sources }: Resolved): boolean {
  return sources.some(({ written }) => written.problems.some(({ severity }) => severity === 'error'));
}

/** Prints each wrong value and misspelt key, with its file and line. */
export function warnOfProblems({ sources }: Resolved): void {
  for (const { file, problems } of sources.map(({ written }) => written)) {
    for (const { path, node, message } of problems)
      if (file) warn(`${file.path}:${lineOf(file, path, node)}: ${message}`);
  }
}
