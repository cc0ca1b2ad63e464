// Changing a settings file on the disk.
import { isUtf8 } from 'node:buffer';
import { accessSync, constants, existsSync, lstatSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { readRegularFile } from '../../common/files';
import { BOM, withoutBom } from '../../common/text';
import { replaceFile, withFile } from '../../common/writing';

/** Gives a settings file's new text. */
export type SettingsRewrite = (path: string, text: string) => string;

/** Keeps a byte order mark. Throws for text that is not UTF-8, which saving would corrupt. */
function decoded(path: string): string {
  if (!existsSync(path)) return '';
  const bytes = withFile(path, 'read', () => readRegularFile(path));
  if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text. Save it as UTF-8 first.`);
  return bytes.toString();
}

/** Empty for a file that is not there. */
export function textOnDisk(path: string): string {
  return withoutBom(decoded(path));
}

export function rewriteOnDisk(path: string, rewrite: SettingsRewrite): void {
  const found = decoded(path);
  const before = withoutBom(found);
  const after = rewrite(path, before);
  if (after === before) return;
  withFile(path, 'written', () => {
    // The rename would get past a read-only mode, and would replace a link that leads nowhere.
    if (existsSync(path)) accessSync(path, constants.W_OK);
    else if (lstatSync(path, { throwIfNoEntry: false })) throw new Error('it is a link to a file that does not exist');
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, (found.startsWith(BOM) ? BOM : '') + after);
  });
}
