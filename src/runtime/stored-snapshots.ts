// Undo for a front end that takes no snapshots itself, and so cannot know which folder was open when one was taken.
import { containsPath, realPath } from '../common/paths';
import type { Policy } from '../policy/policy';
import { resolvePolicies } from '../settings/layers/resolve';
import { workspaceWithoutEditor } from '../settings/layers/without-editor';
import { foldersOf, type SnapshotHost } from '../undo/host';
import { subjectOf, withFolders } from '../undo/restore/confirmation';
import { isTarget, planUndo, type UndoItem, type UndoPlan, type UndoTarget } from '../undo/restore/plan';
import { restore, type Restored } from '../undo/restore/restore';
import { allStores } from '../undo/store/all';
import { pathOf } from '../undo/store/name';
import { listUndoables, type Undoable } from '../undo/store/undoables';
import type { Services } from './services';
import { snapshotHost } from './snapshots';

/** The snapshots of every folder. It never trims them, and listing writes nothing. */
export class StoredSnapshots {
  private readonly here: readonly string[];

  private constructor(
    private readonly services: Services,
    /** Newest first. */
    readonly undoables: readonly Undoable[],
    readonly problems: readonly string[],
  ) {
    this.here = foldersOf(snapshotHost(services));
  }

  static async open(services: Services): Promise<StoredSnapshots> {
    const host = snapshotHost(services);
    const { stores, problems } = await allStores(host);
    const listed = await listUndoables(host, stores);
    return new StoredSnapshots(services, listed.undoables, [...problems, ...listed.problems]);
  }

  /** Whether it changed, or may yet change, something in the workspace or its worktrees. With no workspace, all do. */
  isHere(undoable: Undoable): boolean {
    return this.here.length === 0 || this.here.some((folder) => this.touches(undoable, folder));
  }

  /** Agents may be at work in several worktrees at once, so another's run counts only if the workspace has none. */
  latestRun(): string | undefined {
    const [own] = this.here;
    const actions = this.undoables.filter((each) => each.kind !== 'undo' && this.isHere(each));
    return (actions.find((each) => own !== undefined && this.touches(each, own)) ?? actions[0])?.run;
  }

  async plan(target: UndoTarget): Promise<UndoPlan> {
    const folders = [];
    for (const store of (await allStores(snapshotHost(this.services))).stores)
      if ((await store.entries()).entries.some((entry) => isTarget(entry, target))) folders.push(store.folder);
    return planUndo(this.hostOver(folders), target);
  }

  restore(target: UndoTarget, plan: UndoPlan, chosen: readonly UndoItem[]): Promise<Restored> {
    const host = this.hostOver([...new Set(chosen.map(({ store }) => store.folder))]);
    return restore(host, plan, withFolders(plan, chosen), subjectOf(plan, target));
  }

  private touches({ places }: Undoable, top: string): boolean {
    const nested = this.here.filter((each) => each !== top && containsPath(top, each));
    const isInside = (path: string): boolean =>
      containsPath(top, path) && !nested.some((each) => containsPath(each, path));
    return places.some(({ folder, changes }) => {
      if (!containsPath(folder, top)) return isInside(folder);
      // A command that has not ended has no changes yet.
      return changes.length === 0 || changes.some(({ name }) => isInside(pathOf(folder, name)));
    });
  }

  /** Each folder has its own policy, so that no file that it denies is read into its store. */
  private hostOver(folders: readonly string[]): SnapshotHost {
    const { policies: service } = this.services;
    const policyOf = (folder: string | undefined): Policy => {
      const workspace = workspaceWithoutEditor(folder && realPath(folder), service.stateFolder);
      return resolvePolicies(workspace, (key) => service.consentStore.recall(key)).policies[0];
    };
    const policies = folders.map(policyOf);
    return {
      ...snapshotHost(this.services),
      folders: () => folders,
      policyAt: (path) => policies.find(({ folder }) => folder === path) ?? policyOf(path),
      context: () => ({ ...service.context(), policies }),
    };
  }
}
