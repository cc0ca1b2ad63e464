// A mount can guard only a path that exists. This finds the protected paths that appear, and sets them aside.
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { attempt } from '../common/errors';
import { realPath } from '../common/paths';
import { AllowedWrites } from './allowed-writes';
import { permissionAt, type Confinement } from './confinement';
import type { FolderIndex } from './paths/folder-index';
import { needsNoAnswer } from './paths/harmless';
import { hasHardLink } from './paths/links';
import { isWatched, openFolders, readWorkspace, rootsOf, type WorkspaceContents } from './paths/workspace';
import { setAside, type SetAside } from './set-aside';

/** A command whose processes may still be running. */
interface Started {
  readonly session: string;
  readonly index: FolderIndex;
  readonly before: WorkspaceContents;
  readonly confinement: Confinement;
}

export interface WatchListener {
  onSetAside(session: string, files: readonly SetAside[]): void;
  onFailure(path: string, error: unknown): void;
}

/** Setting one file aside can bring another to light, as with settings that kept git from reading its index. */
const MAX_ROUNDS = 4;

export class ProtectedWatch {
  readonly allowed = new AllowedWrites();
  private started: Started[] = [];
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly state: string,
    private readonly listener: WatchListener,
  ) {}

  /** Reads the workspace for a new command, which is watched from then on. */
  begin(
    session: string,
    index: FolderIndex,
    plan: (contents: WorkspaceContents) => Promise<Confinement>,
  ): Promise<Started> {
    return this.inTurn(async () => {
      const searches = await this.checkAll();
      const roots = rootsOf(index);
      const before =
        searches.find((each) => isSameSearch(each, index, roots))?.before ?? (await readWorkspace(index, roots));
      this.refuseOtherRepository(index, before);
      const started = { session, index, before, confinement: await plan(before) };
      this.started.push(started);
      return started;
    });
  }

  /** If the session has no processes left, this is its last check. */
  check(session: string, hasProcesses: () => boolean = () => true): Promise<void> {
    return this.inTurn(async () => {
      const isOver = !hasProcesses();
      try {
        await this.checkAll();
      } finally {
        if (isOver) this.started = this.started.filter((each) => each.session !== session);
        if (this.started.length === 0) this.allowed.forget();
      }
    });
  }

  /** Whether the processes of a session, or of any, may still be running. */
  isWatching(session?: string): boolean {
    return this.started.some((each) => each.session === (session ?? each.session));
  }

  /** A running process can lead the workspace to another repository for a moment, to get that one mounted. */
  private refuseOtherRepository(index: FolderIndex, { ownRepositories }: WorkspaceContents): void {
    const folders = openFolders(index);
    const earliest = this.started.find(({ before }) => folders.every((folder) => before.roots.includes(folder)));
    const other = ownRepositories
      .flatMap(({ gitFolder, commonFolder }) => [gitFolder, commonFolder])
      .find((folder) => earliest && !isWatched(folder, earliest.before));
    if (other) throw new Error(`The workspace's repository has become ${other} while a confined process runs.`);
  }

  /** Each command is judged by the policy and the folders that it started with. Returns the searches that still hold. */
  private async checkAll(rounds = MAX_ROUNDS): Promise<Pick<Started, 'index' | 'before'>[]> {
    const searches: Pick<Started, 'index' | 'before'>[] = [];
    let hasMoved = false;
    for (const { index, before } of this.started) {
      if (searches.some((each) => isSameSearch(each, index, before.roots))) continue;
      // A command must not end the check by making too many folders.
      const now = await readWorkspace(index, before.roots, Infinity);
      searches.push({ index, before: now });
      const commands = this.started.filter((each) => isSameSearch(each, index, before.roots));
      hasMoved = (await this.setAsideNew(now, commands)) || hasMoved;
    }
    if (!hasMoved) return searches;
    return rounds > 1 ? this.checkAll(rounds - 1) : [];
  }

  private async setAsideNew(now: WorkspaceContents, commands: readonly Started[]): Promise<boolean> {
    const bySession = new Map<string, SetAside[]>();
    for (const path of now.protected.keys()) {
      const maker = commands.findLast((command) => mayHaveMade(command, path, now));
      if (!maker) continue;
      const mayStay = (await needsNoAnswer(path, now, maker.before)) || this.allowed.covers(path);
      if (mayStay && !hasHardLink(path)) continue;
      const fail = (error: unknown): void => this.listener.onFailure(path, error);
      const file = attempt(() => setAside(path, this.state), fail);
      if (file) bySession.set(maker.session, [...(bySession.get(maker.session) ?? []), file]);
    }
    for (const [session, files] of bySession) this.listener.onSetAside(session, files);
    return bySession.size > 0;
  }
}

function isSameSearch(one: Pick<Started, 'index' | 'before'>, index: FolderIndex, roots: readonly string[]): boolean {
  return one.index === index && one.before.roots.join('\0') === roots.join('\0');
}

function mayHaveMade({ before, confinement }: Started, path: string, now: WorkspaceContents): boolean {
  if (before.protected.has(path) && before.protected.get(path) === now.protected.get(path)) return false;
  // New settings are checked themselves. What they name may be the person's own work.
  if (now.namedByGit.has(path) && !before.namedByGit.has(path)) return false;
  // A link in a read-only folder can be led elsewhere from its other end.
  const ends = [dirname(path), ...(before.protected.has(path) ? [realPath(path)] : [])];
  return isWatched(path, before) && ends.some((end) => permissionAt(confinement.paths, end) === 'writable');
}
