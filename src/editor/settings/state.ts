import { unwatchFile, watchFile } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { stateFolder } from '../../bridge/home';
import { SECTION } from '../../settings/declarations';
import { resolveLayers, type Resolved, type Workspace } from '../../settings/layers';
import { Memories } from '../../settings/memories';
import { readWorkspace, userFiles } from './sources';

/** The editor reports most changes at once. Polling finds the rest: a file that breaks, another window's answer. */
const POLL_MS = 500;

/** The window's settings as they are written and as they are in force, kept up to date. */
export class PolicyState {
  readonly memories = new Memories(stateFolder(), () => this.refresh());
  workspace: Workspace;
  resolved: Resolved;
  private readonly refreshed = new vscode.EventEmitter<void>();
  private readonly changed = new vscode.EventEmitter<void>();
  /** Anything may have changed: a file, an answer, a fault. */
  readonly onRefresh = this.refreshed.event;
  /** A policy has changed, or whether the workspace has one. */
  readonly onChange = this.changed.event;
  private watched = new Set<string>();

  constructor(readonly extension: vscode.ExtensionContext) {
    this.workspace = readWorkspace(extension);
    this.resolved = this.resolve();
    extension.subscriptions.push(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(SECTION)) this.refresh();
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(this.refresh),
      vscode.workspace.onDidGrantWorkspaceTrust(this.refresh),
      { dispose: () => this.watch([]) },
    );
  }

  hasTeamPolicy(): boolean {
    return this.resolved.sources.some(
      ({ layer, written, values }) => layer !== 'user' && Object.keys({ ...written.values, ...values }).length > 0,
    );
  }

  readonly refresh = (): void => {
    const [before, hadTeamPolicy] = [this.resolved.policies, this.hasTeamPolicy()];
    this.workspace = readWorkspace(this.extension);
    const resolved = this.resolve();
    const same = isDeepStrictEqual(resolved.policies, before);
    // What is compiled from a policy is cached by its identity.
    this.resolved = same ? { ...resolved, policies: before } : resolved;
    if (!same || hadTeamPolicy !== this.hasTeamPolicy()) this.changed.fire();
    this.refreshed.fire();
  };

  private resolve(): Resolved {
    const resolved = resolveLayers(this.workspace, (key) => this.memories.recall(key));
    const workspaceFile = resolved.sources.find(({ layer }) => layer === 'workspace')?.written.file?.path;
    const files = Object.values(userFiles(this.extension));
    for (const { key, layer, written, values } of resolved.sources) {
      files.push(this.memories.fileOf(key), ...(written.file ? [written.file.path] : []));
      if (written.file?.broken) continue;
      this.memories.hold(key, { values, workspaceFile: layer === 'folder' ? workspaceFile : undefined });
    }
    this.watch(files);
    return resolved;
  }

  private watch(files: readonly string[]): void {
    const wanted = new Set(files);
    for (const file of this.watched) if (!wanted.has(file)) unwatchFile(file, this.refresh);
    for (const file of wanted) {
      if (!this.watched.has(file)) watchFile(file, { interval: POLL_MS, persistent: false }, this.refresh);
    }
    this.watched = wanted;
  }
}
