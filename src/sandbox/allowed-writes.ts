import { createHash } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../common/errors';
import { readRegularFile } from '../common/files';
import { disk } from '../policy/paths/disk';
import { namesIn } from './paths/listing';

const digestOf = (content: string | Buffer): string => createHash('sha256').update(content).digest('hex');

function digestAt(path: string): string | undefined {
  return attempt(() => (disk.typeOf(path) === 'link' ? `link ${readlinkSync(path)}` : digestOf(readRegularFile(path))));
}

/**
 * What the person has written or allowed while confined processes run. It goes by content, because those processes
 * can write a file that did not exist when they started.
 */
export class AllowedWrites {
  private readonly digests = new Map<string, string | undefined>();
  /** The paths of the edits that are under way, by the edit's id. */
  private readonly pending = new Map<string, readonly string[]>();

  /** Allows this text, or else what is at the path now. */
  add(path: string, text?: string): void {
    if (text === undefined && disk.typeOf(path) === 'folder') {
      for (const name of namesIn(path)) this.add(join(path, name));
    } else this.digests.set(path, text === undefined ? digestAt(path) : digestOf(text));
  }

  beginEdit(id: string, paths: readonly string[]): void {
    this.pending.set(id, paths);
  }

  endEdit(id: string): void {
    for (const path of this.pending.get(id) ?? []) if (disk.typeOf(path) === 'file') this.add(path);
    this.pending.delete(id);
  }

  /** A folder is covered if all its files are. */
  covers(path: string): boolean {
    if (disk.typeOf(path) === 'folder') return namesIn(path).every((name) => this.covers(join(path, name)));
    if ([...this.pending.values()].some((paths) => paths.includes(path))) return true;
    const digest = this.digests.get(path);
    return digest !== undefined && digest === digestAt(path);
  }

  forget(): void {
    this.digests.clear();
  }
}
