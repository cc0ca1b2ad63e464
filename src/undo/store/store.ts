import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { lock } from 'proper-lockfile';
import { messageOf } from '../../common/errors';
import { entryFormat, latestFormat, readStored, storeFormat, writeStored, type Latest, type UndoEntry } from './format';
import { git, gitStream, type GitOptions } from './git';

/** A lock whose holder has not touched it for this long was left by a killed window. */
export const STALE_LOCK_MS = 10_000;
const LOCK_WAIT_MS = 60_000;

const GIT_FILES = {
  HEAD: 'ref: refs/heads/none\n',
  config: `[core]
  repositoryFormatVersion = 0
  looseCompression = 1
  protectNTFS = ${String(process.platform === 'win32')}
  fileMode = ${String(process.platform !== 'win32')}
  ignoreCase = ${String(process.platform === 'win32' || process.platform === 'darwin')}
  longPaths = true
[splitIndex]
  sharedIndexExpire = 1.hour.ago
`,
  // This outranks every .gitattributes of the workspace, so bytes are kept as they are.
  'info/attributes': '* -text -eol -filter -ident -working-tree-encoding\n',
};

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 24);
}

/** The id that git gives these bytes. */
export function blobId(bytes: Uint8Array): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** The private git repository that holds the snapshots of one folder, with an entry for each action. */
export class Store {
  /** Why this window's latest snapshot of the whole folder failed, as a sentence. */
  lastFailure: string | undefined;
  private readonly inTurn = pLimit(1);
  /** An entry that has ended never changes. */
  private ended = new Map<string, UndoEntry>();

  /** `folder` is a real path. */
  constructor(
    readonly path: string,
    readonly folder: string,
  ) {}

  /** Runs the work under a lock that all windows share, after this window's earlier work. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      const release = await this.acquire();
      try {
        await this.prepare();
        return await work();
      } finally {
        // It fails only if another window took the lock for stale; every write is atomic, so nothing is torn.
        await release().catch(() => undefined);
      }
    });
  }

  /** Git on this store, with the folder as its work tree. An empty folder stands in for one that was removed. */
  async git(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    const tree = existsSync(this.folder) ? this.folder : join(this.path, 'empty');
    if (tree !== this.folder) await mkdir(tree, { recursive: true });
    return git(['-C', tree, `--git-dir=${this.path}`, '--work-tree=.', ...args], options);
  }

  /** Git on the objects alone, which works when the folder is gone. */
  objects(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    return git([`--git-dir=${this.path}`, '--bare', ...args], options);
  }

  /** Never used twice, so neither a lock file nor a git process that a killed window left can get in the way. */
  newIndexName(): string {
    return `index-${randomUUID()}`;
  }

  async put(bytes: Uint8Array): Promise<string> {
    return (await this.objects(['hash-object', '-w', '--stdin'], { input: bytes })).toString().trim();
  }

  async blob(oid: string): Promise<Buffer> {
    return this.objects(['cat-file', 'blob', oid]);
  }

  /** Each item with its blobs, which are read while the items before it are dealt with. A lost blob is left out. */
  async *withBlobs<T>(
    items: readonly T[],
    oidsOf: (item: T) => readonly string[],
  ): AsyncGenerator<[T, Map<string, Buffer>]> {
    const input = Buffer.from(
      items
        .flatMap(oidsOf)
        .map((oid) => `${oid}\n`)
        .join(''),
    );
    const output = gitStream([`--git-dir=${this.path}`, 'cat-file', '--batch=%(objectsize)', '--buffer'], input);
    let rest = Buffer.of();
    const fill = async (length: number): Promise<void> => {
      const chunks: Buffer[] = [rest];
      for (let filled = rest.length; filled < length;) {
        const { value } = await output.next();
        if (!value) throw new Error(`Git could not read the snapshots in ${this.path}.`);
        chunks.push(value);
        filled += value.length;
      }
      rest = Buffer.concat(chunks);
    };
    try {
      for (const item of items) {
        const blobs = new Map<string, Buffer>();
        for (const oid of oidsOf(item)) {
          while (!rest.includes('\n')) await fill(rest.length + 1);
          const start = rest.indexOf('\n') + 1;
          // For a lost blob, the line says so in place of the size, and nothing follows it.
          const size = Number(rest.toString('latin1', 0, start));
          const end = Number.isNaN(size) ? start : start + size + 1;
          if (rest.length < end) await fill(end);
          if (end > start) blobs.set(oid, rest.subarray(start, end - 1));
          rest = rest.subarray(end);
        }
        yield [item, blobs];
      }
    } finally {
      await output.return(undefined);
    }
  }

  latest(): Promise<Latest | undefined> {
    return readStored(join(this.path, 'latest.json'), latestFormat);
  }

  /** The entries, oldest first, and the files that could not be read as one. */
  async entries(): Promise<{ entries: UndoEntry[]; unreadable: { path: string; message: string }[] }> {
    const folder = join(this.path, 'entries');
    const entries: UndoEntry[] = [];
    const unreadable = [];
    const ended = new Map<string, UndoEntry>();
    for (const file of await readdir(folder).catch(() => [])) {
      if (!file.endsWith('.json')) continue;
      const path = join(folder, file);
      try {
        const entry = this.ended.get(file) ?? (await readStored(path, entryFormat));
        if (entry) entries.push(entry);
        if (entry?.ended !== undefined) ended.set(file, entry);
      } catch (error) {
        unreadable.push({ path, message: messageOf(error) });
      }
    }
    this.ended = ended;
    return { entries: entries.sort((a, b) => a.started - b.started), unreadable };
  }

  save(entry: UndoEntry): void {
    writeStored(this.fileOf(entry), entry);
  }

  /** For an entry that has ended. One that changed nothing is removed, unless the undo of its run needs its notes. */
  async saveIfChanged(entry: UndoEntry): Promise<void> {
    if (entry.changes.length || (entry.kind === 'command' && entry.notes.length)) this.save(entry);
    else await this.forget(entry);
  }

  forget(entry: UndoEntry): Promise<void> {
    return rm(this.fileOf(entry), { force: true });
  }

  private fileOf(entry: UndoEntry): string {
    return join(this.path, 'entries', `${entry.started}-${digest(entry.id)}.json`);
  }

  private async acquire(): Promise<() => Promise<void>> {
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    await chmod(dirname(this.path), 0o700);
    try {
      return await lock(this.path, {
        realpath: false,
        stale: STALE_LOCK_MS,
        update: 1000,
        retries: { retries: LOCK_WAIT_MS / 50, factor: 1, minTimeout: 50 },
        onCompromised: () => undefined,
      });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      throw new Error(`Another window kept the snapshots locked for ${LOCK_WAIT_MS / 1000} s.`, { cause: error });
    }
  }

  /** store.json is written last, so a store that a kill left half made is made again. */
  private async prepare(): Promise<void> {
    const marker = join(this.path, 'store.json');
    if (await readStored(marker, storeFormat)) return;
    for (const part of ['objects', 'refs', 'info', 'entries']) {
      await mkdir(join(this.path, part), { recursive: true, mode: 0o700 });
    }
    for (const [file, text] of Object.entries(GIT_FILES)) await writeFile(join(this.path, file), text);
    writeStored(marker, { folder: this.folder });
  }
}
