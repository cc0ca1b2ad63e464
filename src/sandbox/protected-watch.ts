// A mount can guard only a path that exists. This finds the protected paths that appear, and sets them aside.
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { attempt } from '../common/errors';
import { containsPath } from '../common/paths';
import { AllowedWrites } from './allowed-writes';
import { permissionAt, type Confinement } from './confinement';
import type { FolderIndex } from './paths/folder-index';
import { needsNoAnswer } from './paths/harmless';
import { readWorkspace, rootsOf, type WorkspaceContents } from './paths/workspace';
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
      const roots = rootsOf(index);
      const checked = (await this.checkAll()).find((each) => isSameSearch(each, index, roots));
      const before = checked?.before ?? (await readWorkspace(index, roots));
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

  /** Each command is judged by the policy and the folders that it started with. Returns the searches that still hold. */
  private async checkAll(): Promise<Pick<Started, 'index' | 'before'>[]> {
    const searches: Pick<Started, 'index' | 'before'>[] = [];
    let hasMoved = false;
    for (const { index, before } of this.started) {
      if (searches.some((each) => isSameSearch(each, index, before.roots))) continue;
      const now = await readWorkspace(index, before.roots);
      searches.push({ index, before: now });
      const commands = this.started.filter((each) => isSameSearch(each, index, before.roots));
      hasMoved = (await this.setAsideNew(now, commands)) || hasMoved;
    }
    return hasMoved ? [] : searches;
  }

  private async setAsideNew(now: WorkspaceContents, commands: readonly Started[]): Promise<boolean> {
    const bySession = new Map<string, SetAside[]>();
    for (const path of now.protected.keys()) {
      const maker = commands.findLast((command) => mayHaveMade(command, path, now));
      if (!maker || (await needsNoAnswer(path, now, maker.before))) continue;
      if (this.allowed.covers(path)) continue;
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
  const places = [...before.roots, ...before.ownRepositories.map(({ commonFolder }) => commonFolder)];
  return (
    places.some((place) => containsPath(place, path)) && permissionAt(confinement.paths, dirname(path)) === 'writable'
  );
}
