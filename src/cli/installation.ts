import { dirname } from 'node:path';
import { realPath } from '../common/paths';

/** The folder that holds this command's `dist`. */
export function installationFolder(): string {
  return dirname(dirname(realPath(process.argv[1] ?? '')));
}
