import { existsSync, statSync, watch, type FSWatcher } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { attempt } from '../../common/errors';
import { Emitter, type Disposable } from '../../common/events';
import { connectionsFile, ORGANISATION_FILE, stateFolder } from '../../common/state';
import { fileWatcher } from '../../common/watching';
import type { Context } from '../../policy/context';
import { policyAt, type Neighbour } from '../../policy/evaluate';
import { machineContext } from '../../policy/machine';
import { disk, isReal } from '../../policy/paths/disk';
import type { Policy } from '../../policy/policy';
import type { PathResolver } from '../../policy/paths/resolver';
import { findNeighbours, foldersToSkip } from '../../settings/layers/unopened';
import { preferenceOf, resolvePolicies, USER, type Resolved, type Workspace } from '../../settings/layers/resolve';
import type { Preference, PreferenceName } from '../../settings/schema/preferences';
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
  /** Anything may have changed: a file, an answer, a failed write. */
  readonly onRefresh = this.refreshed.event;
  /** A policy has changed, or whether the workspace has one. */
  readonly onChange = this.changed.event;
  readonly writing = new Emitter<{ readonly path: string; readonly text: string }>();
  /** Countersign is about to write this settings file for the person. */
  readonly onWrite = this.writing.event;
  private readonly watch = fileWatcher(POLL_MS, () => this.refresh());
  private readonly subscription: Disposable;
  /** The open folders that have no link in their path. Without this, each decision would ask the disk. */
  private realFolders: readonly string[] = [];
  private readonly linkPoll = setInterval(() => this.checkFolders(), POLL_MS).unref();
  private readonly stateWatcher: FSWatcher | undefined;
  private cachedContext: Context | undefined;
  /** The open folders and those above them that are known to have no neighbour's policy. */
  private notNeighbours = new Set<string>();
  /** The files that the policies were made from, and how they were just before that. */
  private files: readonly string[] = [];
  private stamp = '';

  constructor(readonly host: RuntimeHost) {
    this.stateFolder = stateFolder(host.home);
    this.consentStore = new ConsentStore(this.stateFolder, this.refresh);
    this.workspace = host.settings.read();
    this.resolved = this.resolve();
    this.subscription = host.settings.onChange(this.refresh);
    // Connecting can move an agent's home, which must count from its first call, before the poll would see it.
    const forgetContext = (): void => (this.cachedContext = undefined);
    this.stateWatcher = attempt(() => watch(this.stateFolder, forgetContext).on('error', forgetContext).unref());
  }

  /** Notices an open folder that has been replaced by a link. */
  checkFolders(): void {
    if (!this.realFolders.every(isReal)) this.refresh();
  }

  /** Notices a change to any settings file now, and not at the next poll. */
  checkFiles(): void {
    if (stampOf(this.files) !== this.stamp) this.refresh();
  }

  /** The policy of the folder or worktree that contains the path, or else of the first folder. */
  at(path?: string): Policy {
    const { policies } = this.resolved;
    return policies.length === 1 ? policies[0] : policyAt(path, policies[0], this.context());
  }

  preference<N extends PreferenceName>(name: N): Preference<N> {
    return preferenceOf(this.resolved, name);
  }

  /**
   * False in a terminal beside release 0.1.0 of the editor, which may keep more and does not store how much, and while
   * the organisation's file is broken.
   */
  knowsStorageLimits(): boolean {
    if (this.resolved.organisation?.written.file.broken) return false;
    const editors = this.resolved.sources.find(({ key, isStoredCopy }) => key === USER && isStoredCopy);
    return !editors || editors.preferences !== undefined || !existsSync(this.consentStore.fileOf(USER));
  }

  neighboursAt(paths: readonly string[], resolver: PathResolver): Neighbour[] {
    return findNeighbours(paths, resolver, this.stateFolder, this.notNeighbours);
  }

  /** Making one takes longer than a decision, so it is kept until the next refresh. */
  context(): Context {
    return (this.cachedContext ??= {
      ...machineContext(this.host.home),
      files: { ...disk, isReal: (path) => this.realFolders.includes(path) || isReal(path) },
      protectedPaths: this.host.settings.protectedPaths,
      policies: this.resolved.policies,
    });
  }

  /** The workspace has Countersign settings of its own, accepted or not. */
  hasTeamPolicy(): boolean {
    return this.resolved.sources.some(
      ({ layer, written, values }) => layer !== 'user' && Object.keys({ ...written.values, ...values }).length > 0,
    );
  }

  readonly refresh = (): void => {
    const [before, hadTeamPolicy] = [this.resolved.policies, this.hasTeamPolicy()];
    this.stamp = stampOf(this.files);
    this.workspace = this.host.settings.read();
    const resolved = this.resolve();
    const same = isDeepStrictEqual(resolved.policies, before);
    // What is compiled from a policy is cached by its identity.
    this.resolved = same ? { ...resolved, policies: before } : resolved;
    this.cachedContext = undefined;
    if (!same || hadTeamPolicy !== this.hasTeamPolicy()) this.changed.fire();
    this.refreshed.fire();
  };

  dispose(): void {
    this.subscription.dispose();
    this.watch([]);
    clearInterval(this.linkPoll);
    this.stateWatcher?.close();
  }

  private resolve(): Resolved {
    const resolved = resolvePolicies(this.workspace, (key) => this.consentStore.recall(key));
    const workspaceFile = resolved.sources.findLast(({ layer }) => layer === 'workspace')?.written.file?.path;
    const open = this.workspace.folders.map(({ path }) => path);
    this.realFolders = open.filter(isReal);
    const skipped = foldersToSkip(open, this.stateFolder);
    this.notNeighbours = skipped.folders;
    const { userFiles, protectedPaths } = this.host.settings;
    // The connections say where agents' homes have moved to.
    const files = [...userFiles, ...skipped.files, connectionsFile(this.stateFolder)];
    files.push(resolved.organisation?.key ?? ORGANISATION_FILE);
    for (const { key, layer, written, values, preferences, isStoredCopy } of resolved.sources) {
      files.push(this.consentStore.fileOf(key), ...(written.file ? [written.file.path] : []));
      if (written.file?.broken || isStoredCopy) continue;
      this.consentStore.record(key, {
        values,
        preferences,
        workspaceFile: layer === 'folder' ? workspaceFile : undefined,
        protectedPaths: key === USER ? protectedPaths : undefined,
      });
    }
    this.watch((this.files = files));
    return resolved;
  }
}

function stampOf(files: readonly string[]): string {
  const all = files.map((file) => attempt(() => statSync(file, { throwIfNoEntry: false })));
  return all.map((stats) => stats && `${stats.ino} ${stats.ctimeMs} ${stats.size}`).join();
}
