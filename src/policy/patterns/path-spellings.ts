// Matches a path that a command and a pattern spell differently.
import type { Part } from '../../shell/part';
import { isComputed } from '../../shell/word';
import { below, CLIMBS } from '../paths/path';
import type { PathResolver } from '../paths/resolver';

/** Whether the text that a pattern's last `*` stands for stays in the folder that the pattern names. */
export function staysBelow(prefix: string, word: string): boolean {
  const steps = (text: string): number => text.split(/[/\\]/).filter((name) => name === '..').length;
  return steps(word) <= steps(prefix) && !(isComputed(word) && /[/\\]/.test(prefix));
}

/** A part's words from `start` on, with its files named from the workspace folder: without `./`, and with it. */
export function pathSpellings(
  { words, invocations, files, cwd }: Part,
  start: number,
  resolver: PathResolver,
): string[][] {
  // With `-C` or the like, its paths start somewhere else.
  if (invocations.some((call) => call.cwd !== cwd) || files.some((file) => file.cwd !== cwd)) return [];
  if (files.length === 0 && !invocations.some((call) => call.script ?? call.words[0]?.includes('/'))) return [];
  const programs = new Set(invocations.map((call) => call.words[0]));
  const paths = new Set(invocations.map(({ script }) => script?.words[0]));
  for (const { path, redirect } of files) if (!redirect) paths.add(path);
  const rest = words.slice(start);
  // A program without a slash is looked up in PATH.
  const isPath = (word: string): boolean => (programs.has(word) ? word.includes('/') : paths.has(word));
  if (!rest.some(isPath)) return [];
  const names = rest.map((word) => (isPath(word) ? nameInWorkspace(word, cwd, resolver) : undefined));
  const needsDot = (name: string, at: number): boolean =>
    name.startsWith('-') || (programs.has(rest[at]) && !name.includes('/'));
  return [false, true].map((dotted) =>
    names.map((name, at) => (name ? (dotted || needsDot(name, at) ? `./${name}` : name) : (rest[at] ?? ''))),
  );
}

function nameInWorkspace(word: string, cwd: string | null, resolver: PathResolver): string | undefined {
  const forms = isComputed(word) ? [] : resolver.writtenAndReal(word, cwd);
  const [written] = forms;
  // After a link, `..` does not lead where the text says.
  if (!written?.owner || (forms.length > 1 && CLIMBS.test(word))) return undefined;
  return below(written.owner.root, written.path, resolver.windows);
}

/** The absolute paths, in lower case, that a word has as a path. A pattern's may start with `~` or `$HOME`. */
export function pathsOf(word: string, cwd: string | null, resolver: PathResolver): string[] {
  const path = resolver.expandHome(word.replace(/^\$(?:HOME|\{HOME\})(?=\/|$)/, '~'));
  return isComputed(path) ? [] : resolver.writtenAndReal(path, cwd).map((form) => form.path.toLowerCase());
}
