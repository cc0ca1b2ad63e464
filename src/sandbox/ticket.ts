import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { attempt } from '../common/errors';
import { readRegularFile } from '../common/files';
import { realPath } from '../common/paths';
import type { Policy } from '../policy/policy';
import type { Connecting } from './network/host-answers';
import type { FolderIndex } from './paths/folder-index';
import { FOLDER_DESCRIPTOR, ticketsFolder } from './scripts';

/** A command that has been allowed to run confined. */
export interface ConfinedCommand {
  readonly command: string;
  readonly policy: Policy;
  readonly index: FolderIndex;
  readonly writesGit: boolean;
  /** If its `cd` has to last: the folders that its text can lead to. `null` is an unknown one. */
  readonly foldersAfter?: readonly (string | null)[];
}

const MAX_PATH_BYTES = 4096;

/** A ticket's folder may hold empty folders that nobody can read, at which newer Nodes' `rmSync` stops. */
export function removeFolder(folder: string): void {
  for (const name of attempt(() => readdirSync(folder)) ?? []) attempt(() => rmdirSync(join(folder, name)));
  rmSync(folder, { recursive: true, force: true });
}

/** Lets one command run once. Its folder holds the scripts, and is hidden from every command. */
export class Ticket implements Connecting {
  readonly id = randomBytes(6).toString('hex');
  readonly folder: string;
  readonly command: string;
  readonly refused = new Set<string>();
  /** Known once the command has ended. */
  status: number | undefined;
  /** The sandbox has printed a line about it. */
  isExplained = false;

  constructor(
    readonly allowed: ConfinedCommand,
    state: string,
  ) {
    this.command = allowed.command;
    this.folder = join(ticketsFolder(state), this.id);
    mkdirSync(this.folder, { mode: 0o700 });
  }

  write(name: 'start' | 'run' | 'folder', text: string): void {
    writeFileSync(join(this.folder, name), text);
  }

  bashArguments(): string[] {
    // On the command's own first line, so that Bash's messages keep their line numbers.
    const reportsFolder = this.allowed.foldersAfter ? `trap 'pwd >&${FOLDER_DESCRIPTOR}' EXIT; ` : '';
    return ['-c', reportsFolder + this.command, 'bash'];
  }

  /** Hands the command's last folder to the shell outside, if it is one that the gate expects that shell to be in. */
  passFolderOn(): void {
    const { foldersAfter } = this.allowed;
    if (!foldersAfter) return;
    const written = attempt(() => readRegularFile(join(this.folder, 'last-folder'), MAX_PATH_BYTES).toString());
    const [, folder] = /^(\/[^\p{Cc}]*)\n$/u.exec(written ?? '') ?? [];
    if (folder !== undefined && foldersAfter.some((each) => each === null || realPath(each) === realPath(folder)))
      this.write('folder', `${folder}\n`);
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true }).catch(() => undefined);
  }
}
