import { textOf, type Fields } from './json';

/** The folders that Cursor has open. On Windows it may write them as /C:/folder. */
export function workspaceRoots({ workspace_roots: roots }: Fields): string[] {
  const paths = Array.isArray(roots) ? roots.flatMap((root) => textOf(root) ?? []) : [];
  return process.platform === 'win32' ? paths.map((path) => path.replace(/^\/(?=[a-z]:)/i, '')) : paths;
}
