// Reads a project's files for setup. A file that cannot be read counts as empty, and is reported.
import { readdirSync, statSync, type Dirent } from 'node:fs';
import { join, posix } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { getOrSet } from '../../../common/collections';
import { attempt, messageOf } from '../../../common/errors';
import { readRegularFile } from '../../../common/files';
import { parseJson } from '../../../jsonc/read';

const MAX_BYTES = 512 * 1024;

function parseJsonc(text: string): unknown {
  const { root, broken } = parseJson(text);
  if (broken) throw new Error(`line ${broken.line}: ${broken.message}`);
  return root && getNodeValue(root);
}

/** The project's own folder, or that of one of its packages. */
export class Folder {
  private listing?: Dirent[];
  /** Every package of a monorepo asks for the root's package.json. */
  private readonly parsedJson = new Map<string, unknown>();

  /** `path` is from `root`, with slashes. `unread` collects the cause for each file that could not be read. */
  constructor(
    private readonly root: string,
    readonly unread = new Map<string, string>(),
    readonly path = '.',
    readonly parent?: Folder,
  ) {}

  /** A file's path from the project's own folder. */
  pathOf(name: string): string {
    return posix.join(this.path, name);
  }

  /** The first of these files that it has. */
  find(...names: readonly string[]): string | undefined {
    return names.find((name) => attempt(() => statSync(join(this.root, this.path, name), { throwIfNoEntry: false })));
  }

  /** This folder and those around it, up to the project's own. */
  selfAndParents(): Folder[] {
    return [this, ...(this.parent?.selfAndParents() ?? [])];
  }

  /** Whether this folder or one around it has the file. */
  inherits(name: string): boolean {
    return this.selfAndParents().some((each) => each.find(name));
  }

  files(): string[] {
    return this.entries().flatMap((entry) => (entry.isDirectory() ? [] : entry.name));
  }

  /** Links are left out. */
  subfolders(): Folder[] {
    return this.entries().flatMap((entry) => (entry.isDirectory() ? this.subfolder(entry.name) : []));
  }

  subfolder(name: string): Folder {
    return new Folder(this.root, this.unread, this.pathOf(name), this);
  }

  text(name: string): string {
    return this.read(name, (text) => text) ?? '';
  }

  json(name: string): unknown {
    return getOrSet(this.parsedJson, name, () => this.read(name, parseJsonc));
  }

  toml(name: string): unknown {
    return this.read(name, (text) => parseToml(text, { integersAsBigInt: 'asNeeded' }));
  }

  yaml(name: string): unknown {
    // Comparing each key with all the others would take seconds in a large file.
    return this.read(name, (text): unknown => parseYaml(text, { merge: true, uniqueKeys: false, logLevel: 'error' }));
  }

  private entries(): Dirent[] {
    this.listing ??= attempt(() => readdirSync(join(this.root, this.path), { withFileTypes: true })) ?? [];
    return this.listing;
  }

  private read<T>(name: string, parse: (text: string) => T): T | undefined {
    const path = join(this.root, this.path, name);
    if (!this.find(name)) return undefined;
    const report = (error: unknown): void => {
      const [cause = ''] = messageOf(error).replace(path, 'it').split('\n');
      this.unread.set(this.pathOf(name), cause.replace(/:$/, ''));
    };
    return attempt(() => {
      const bytes = readRegularFile(path, MAX_BYTES);
      // PowerShell's `>` writes UTF-16, with this first byte.
      return parse(new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes));
    }, report);
  }
}
