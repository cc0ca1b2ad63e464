// Tools that read files, search them or fetch addresses.
import { isAbsolute } from 'node:path';
import { braceExpand } from 'minimatch';
import type { Scan } from '../../policy/action';
import { pathOf, pathOfUri } from './paths';
import { path, withField, type MaybeText, type Tool, type ToolContext, type ParsedCall } from './tool';

type Strings = readonly string[] | MaybeText;

const WILDCARD = /[*?[]/;
const MAX_ALTERNATIVES = 256;

function listOf(some: Strings): string[] {
  return [some ?? []].flat().filter((one) => one.trim() !== '');
}

export function pathsOf(paths: Strings, context: ToolContext): string[] {
  return listOf(paths).map((one) => pathOf(one, context));
}

export function reads(paths: Strings, context: ToolContext, kind: 'read' | 'search' = 'read'): ParsedCall {
  return { action: { kind, paths: pathsOf(paths, context) } };
}

export const searchesWorkspace: Tool = () => ({ action: { kind: 'search', paths: [] } });

export function readsFile(field: string): Tool {
  return withField(field, path, reads);
}

/** A search of the text of files, which reads any file or folder that an include pattern names. */
export function searches(folders: Strings, includes: Strings, context: ToolContext, scan?: Scan): ParsedCall {
  const named = listOf(includes).flatMap(alternativesOf).map(pathNamedBy);
  return {
    action: { kind: 'search', paths: pathsOf(within(folders, named, context), context), ...(scan && { scan }) },
  };
}

/** A search for names, which reads no file: only the folder that it starts in is judged. */
export function lists(folders: Strings, pattern: Strings, context: ToolContext): ParsedCall {
  const named = listOf(pattern).flatMap(alternativesOf);
  const starts = named.map((one) => fixedPart(one.split('/').slice(0, -1)));
  return reads(within(folders, starts, context), context, 'search');
}

export function expandBraces(pattern: string): string[] {
  const alternatives = braceExpand(pattern, { braceExpandMax: MAX_ALTERNATIVES + 1 });
  if (alternatives.length > MAX_ALTERNATIVES) throw new Error(`a pattern has over ${MAX_ALTERNATIVES} alternatives`);
  return alternatives;
}

function alternativesOf(pattern: string): string[] {
  // Agents also take a list with commas or spaces between its patterns.
  return expandBraces(pattern)
    .flatMap((one) => one.split(/,\s*|\s+(?=[.*])/))
    .map((one) => (one.startsWith('!') ? '' : one.trim()));
}

function pathNamedBy(pattern: string): string {
  const names = pattern.replace(/(?<=[^*/])\*$/, '').split('/');
  return fixedPart(names.filter((name) => name !== '**'));
}

/** The names before the first one with a wildcard. */
export function fixedPart(names: readonly string[]): string {
  const end = names.findIndex((name) => WILDCARD.test(name));
  const fixed = end < 0 ? names : names.slice(0, end);
  return fixed.length === 1 && fixed[0] === '' && names.length > 1 ? '/' : fixed.join('/');
}

/** The folders, and each name in each of them. An empty name stands for the whole folder. */
function within(folders: Strings, names: readonly string[], context: ToolContext): string[] {
  const roots = listOf(folders);
  const paths = names.flatMap((name) => {
    if (name === '') return roots.length > 0 ? [] : ['.'];
    return roots.length === 0 || isAbsolute(pathOf(name, context)) ? [name] : roots.map((root) => `${root}/${name}`);
  });
  return [...new Set([...roots, ...paths])];
}

/** Fetch tools also open local files, which are reads like any other. */
export function fetches(urls: readonly string[]): ParsedCall {
  const local = urls.map((url) => url.trim()).filter((url) => /^(file:|vscode-[\w-]+:|\/(?!\/))/i.test(url));
  if (local.length === 0) return { action: { kind: 'network', urls } };
  if (local.length < urls.length) throw new Error('it mixes local files with web addresses; ask for them separately');
  return { action: { kind: 'read', paths: local.map((url) => pathOfUri(url.startsWith('/') ? `file:${url}` : url)) } };
}

export function flagEach(flag: string, values: readonly MaybeText[]): string[] {
  return values.flatMap((value) => (value ? [flag, value] : []));
}

/** A search tool is described to the policy as a command that opens the same files. */
export function rg(globs: readonly MaybeText[], ...more: string[]): string[] {
  return ['rg', '-e', '.', ...flagEach('-g', globs), ...more];
}
