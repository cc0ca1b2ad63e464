import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Files, writeFiles } from '../../rig/files';

/** Call it in a `describe`. Each test gets an empty folder. */
export function useScratch() {
  let root: string;
  beforeEach(() => (root = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-settings-')))));
  afterEach(() => rmSync(root, { recursive: true }));
  return { path: (name = '.') => join(root, name), write: (files: Files) => writeFiles(root, files) };
}
