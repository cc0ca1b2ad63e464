import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { lineAt, memberOf } from '../../jsonc/read';
import type { Policy } from '../../policy/policy';
import { folderSource, workspaceFileSource } from '../files/folders';
import type { SettingsSource, Workspace } from './resolve';
import { mergeLayers } from './merge';
import { isWorkspaceFile, lineOf, writtenIn, type Written } from '../files/written';

/** The policies as they are for someone who has accepted everything and has no settings of their own. */
export interface Loaded {
  /** One for each folder. */
  readonly policies: readonly [Policy, ...Policy[]];
  /** Each file that was read, with the policy that its examples are about. */
  readonly sources: readonly (SettingsSource & { readonly policy: Policy })[];
  /** Wrong values, which were left out, and misspelt keys. Each message starts with its file and line. */
  readonly problems: readonly { readonly severity: 'error' | 'warning'; readonly message: string }[];
}

/** The folders on this machine that a workspace file lists. */
function foldersIn(path: string, { file }: Written): string[] {
  return (memberOf(file?.root, 'folders')?.children ?? []).flatMap((folder) => {
    const [given, uri] = ['path', 'uri'].map((key): unknown => memberOf(folder, key)?.value);
    if (typeof given === 'string') return [resolve(dirname(path), given.replaceAll('\\', '/'))];
    return typeof uri === 'string' && uri.startsWith('file:') ? [fileURLToPath(uri)] : [];
  });
}

function refuseBroken({ written: { file } }: SettingsSource): void {
  if (file?.broken) throw new Error(`${file.path}:${lineAt(file.text, file.broken.offset)}: ${file.broken.message}`);
}

function readWorkspace(path: string): Omit<Workspace, 'trusted'> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${path} does not exist.`);
  if (stats.isDirectory()) return { shared: [folderSource(path, 'workspace')], folders: [{ path }] };
  if (!isWorkspaceFile(path)) throw new Error(`${path} is neither a folder nor a .code-workspace file.`);
  const source = workspaceFileSource(path);
  refuseBroken(source);
  const folders = [...new Set(foldersIn(path, source.written))];
  return { shared: [source], folders: folders.map((each) => ({ path: each, source: folderSource(each, 'folder') })) };
}

function givenSource(file: string): SettingsSource {
  const key = resolve(file);
  if (!existsSync(key)) throw new Error(`${key} does not exist.`);
  return { key, layer: 'workspace', written: writtenIn(key) };
}

export function policiesOf({ shared, folders }: Omit<Workspace, 'trusted'>): Omit<Loaded, 'problems'> {
  const merge = (sources: readonly SettingsSource[], folder?: string): Policy =>
    mergeLayers(
      sources.map(({ written, layer }) => ({ value: written.values, layer })),
      folder,
    );
  const each = folders.map(({ path, source }) => ({
    source,
    policy: merge(source ? [...shared, source] : shared, path),
  }));
  const [first = merge(shared), ...others] = each.map(({ policy }) => policy);
  return {
    policies: [first, ...others],
    sources: [
      ...shared.map((source) => ({ ...source, policy: first })),
      ...each.flatMap(({ source, policy }) => (source ? [{ ...source, policy }] : [])),
    ],
  };
}

/**
 * Reads a folder's `.vscode/settings.json`, or a `.code-workspace` file and its folders' settings, or the files in
 * `settings` in place of them all, as layers in that order. Throws, naming the file and line, if one is broken.
 */
export function loadPolicies(options: { workspace?: string; settings?: readonly string[] }): Loaded {
  let workspace = readWorkspace(resolve(options.workspace ?? '.'));
  if (options.settings) {
    const folders = workspace.folders.map(({ path }) => ({ path }));
    workspace = { shared: options.settings.map(givenSource), folders };
  }
  const loaded = policiesOf(workspace);
  loaded.sources.forEach(refuseBroken);
  const problems = loaded.sources.flatMap(({ written: { file, problems } }) =>
    problems.map(({ severity, path, message, node }) => ({
      severity,
      message: file ? `${file.path}:${lineOf(file, path, node)}: ${message}` : message,
    })),
  );
  return { ...loaded, problems };
}
