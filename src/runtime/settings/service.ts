import { unwatchFile, watchFile } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { Emitter, type Disposable } from '../../common/events';
import { stateFolder } from '../../common/state';
import type { Context } from '../../policy/context';
import { policyAt, type Neighbour } from '../../policy/evaluate';
import { machineContext } from '../../policy/machine';
import type { Policy } from '../../policy/policy';
import { findNeighbours } from '../../settings/layers/neighbours';
import { resolveLayers, type Resolved, type Workspace } from '../../settings/layers/resolve';
import { ConsentStore } from '../../settings/consent/store';
import type { RuntimeHost } from '../host';

/** The host reports most changes at once. Polling finds the rest: a file that breaks, another window's answer. */
const POLL_MS = 500;

/** The window's settings as they are written and as they are in force, kept up to date. */
export class PolicyService implements Disposable {
  readonly stateFolder: string;
  readonly consentStore: ConsentStore;
  workspace: Workspace;
  resolved: Resolved;
  private readonly refreshed = new Emitter();
  private readonly changed = new Emitter();
  /** Anything may have changed: a file, an answer, a fault. */
  readonly onRefresh = this.refreshed.event;
  /** A policy has changed, or whether the workspace has one. */
  readonly onChange = this.changed.event;
  private watched = new Set<string>();
  private readonly subscription: Disposable;

  constructor(readonly host: RuntimeHost) {
    this.stateFolder = stateFolder(host.home);
    this.consentStore = new ConsentStore(this.stateFolder, this.refresh);
    this.workspace = host.settings.read();
    this.resolved = this.resolve();
    this.subscription = host.settings.onChange(this.refresh);
  }

  /** The policy of the folder or worktree that holds the path, or else of the first folder. */
  at(path?: string): Policy {
    const { policies } = this.resolved;
    return policies.length === 1 ? policies[0] : policyAt(path, policies[0], this.context());
  }

  neighboursAt(paths: readonly string[]): Neighbour[] {
    return findNeighbours(paths, this.resolved.policies, this.stateFolder);
  }

  /** Made anew each time, since an agent can be connected in a moved home while the window is open. */
  context(): Context {
    const { home, settings } = this.host;
    return { ...machineContext(home), protectedPaths: settings.protectedPaths, policies: this.resolved.policies };
  }

  /** The workspace has Countersign settings of its own, accepted or not. */
  hasTeamPolicy(): boolean {
    return this.resolved.sources.some(
      ({ layer, written, values }) => layer !== 'user' && Object.keys({ ...written.values, ...values }).length > 0,
    );
  }

  readonly refresh = (): void => {
    const [before, hadTeamPolicy] = [this.resolved.policies, this.hasTeamPolicy()];
    this.workspace = this.host.settings.read();
    const resolved = this.resolve();
    const same = isDeepStrictEqual(resolved.policies, before);
    // What is compiled from a policy is cached by its identity.
    this.resolved = same ? { ...resolved, policies: before } : resolved;
    if (!same || hadTeamPolicy !== this.hasTeamPolicy()) this.changed.fire();
    this.refreshed.fire();
  };

  dispose(): void {
    this.subscription.dispose();
    this.watch([]);
  }

  private resolve(): Resolved {
    const resolved = resolveLayers(this.workspace, (key) => this.consentStore.recall(key));
    const workspaceFile = resolved.sources.find(({ layer }) => layer === 'workspace')?.written.file?.path;
    const files = [...this.host.settings.userFiles];
    for (const { key, layer, written, values } of resolved.sources) {
      files.push(this.consentStore.fileOf(key), ...(written.file ? [written.file.path] : []));
      if (written.file?.broken) continue;
      this.consentStore.hold(key, { values, workspaceFile: layer === 'folder' ? workspaceFile : undefined });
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
