import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import manifest from '../../package.json';

export const CHECKOUT = join(__dirname, '../..');
export const OUTPUT = join(CHECKOUT, 'test-output');
export const VSIX = process.env.COUNTERSIGN_VSIX ?? join(CHECKOUT, `${manifest.name}-${manifest.version}.vsix`);

/** Paths to contents. Anything but text and bytes is written as JSON. */
export type Files = Record<string, string | Buffer | object>;

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const file = resolve(folder, name);
    mkdirSync(dirname(file), { recursive: true });
    const isJson = typeof content !== 'string' && !Buffer.isBuffer(content);
    writeFileSync(file, isJson ? JSON.stringify(content, null, 2) + '\n' : content);
  }
}
