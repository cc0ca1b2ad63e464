// The agents' tools that search the text of files, each told as the commands that open the same files.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Scan } from '../policy/action';
import { expandBraces, fixedPart, pathsOf, searches } from './tools/reading';
import { maybeText, texts, tool, type Tool, type ToolContext } from './tools/tool';

type Maybe = string | null | undefined;
type Command = Scan['commands'][number];

/** Hosts differ in what they take for a switch, so any value is let in. */
const toggle = z.optional(z.unknown());

function each(flag: string, values: readonly Maybe[]): string[] {
  return values.flatMap((value) => (value ? [flag, value] : []));
}

function rg(globs: readonly Maybe[], ...more: string[]): string[] {
  return ['rg', '-e', '.', ...each('-g', globs), ...more];
}

function gitGrep(flags: readonly string[], pathspecs: readonly string[]): string[] {
  return ['git', 'grep', '-e', '.', ...flags, '--', ...pathspecs];
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}

function startsInRepository(folder: string, { cwd }: ToolContext): boolean {
  return (cwd !== undefined || isAbsolute(folder)) && isInRepository(resolve(cwd ?? '', folder));
}

export const claudeGrep = tool(
  { path: maybeText, glob: maybeText, type: maybeText },
  ({ path, glob, type }, context) => {
    const globs = (glob ?? '').split(/\s+/).flatMap((one) => (/\{.*\}/.test(one) ? one : one.split(',')));
    const words = rg(['!.git', '!.svn', '!.hg', ...globs], '--hidden', ...each('-t', [type]));
    const [folder] = pathsOf(path, context);
    return searches(path, glob, context, {
      // Its versions differ on where a glob with a slash starts.
      commands: folder === undefined ? [{ words }] : [{ words, folder }, { words: [...words, '--', folder] }],
      exclusion: glob?.trim() ? 'add " !%" to its glob' : 'set its glob to "!%"',
    });
  },
);

const copilotInput = { path: maybeText, paths: z.nullish(texts), glob: maybeText, type: maybeText };

export const copilotGrep = tool(copilotInput, ({ path, paths, glob, type }, context) => {
  const folders = [path ?? '', ...(paths ?? [])];
  const words = rg([glob, '!.git'], '--hidden', ...each('-t', [type]), '--', ...pathsOf(folders, context));
  // It takes one glob, which cannot both choose and exclude.
  return searches(folders, glob, context, {
    commands: [{ words }],
    ...(!glob && { exclusion: 'set its glob to "!%"' }),
  });
});

const SKIPPED_BY_GEMINI = ['.git', '.svn', '.hg', 'node_modules', 'bower_components'];

/** Gemini runs ripgrep if it can. Otherwise it runs git grep in a repository, and grep outside one. */
export const geminiGrep = tool(
  { dir_path: maybeText, include_pattern: maybeText, no_ignore: toggle },
  (input, context) => {
    const { dir_path: path, include_pattern: include } = input;
    const [folder = '.'] = pathsOf(path, context);
    const skipped = input.no_ignore ? [] : SKIPPED_BY_GEMINI.map((name) => `!${name}`);
    const first = rg([include, ...skipped], ...(input.no_ignore ? ['--no-ignore'] : []), '--', folder);
    const second = startsInRepository(folder, context)
      ? gitGrep(['--untracked'], include ? [include] : [])
      : ['grep', '-r', ...each('--exclude-dir', SKIPPED_BY_GEMINI), ...each('--include', [include]), '-e', '.'];
    return searches(path, include, context, { commands: [{ words: first }, { words: second, folder }] });
  },
);

const readManyInput = {
  include: texts,
  exclude: z.nullish(texts),
  useDefaultExcludes: toggle,
  file_filtering_options: z.nullish(z.object({ respect_git_ignore: toggle })),
};

export const geminiReadMany = tool(readManyInput, (input, context) => {
  const isOn = (value: unknown): boolean => (value ?? true) === true;
  const defaults = isOn(input.useDefaultExcludes)
    ? ['**/.env', ...SKIPPED_BY_GEMINI.map((name) => `**/${name}/**`)]
    : [];
  const ignores = isOn(input.file_filtering_options?.respect_git_ignore) && startsInRepository('.', context);
  // git has no groups such as @(a|b), so one stands for all that follows.
  const included = input.include
    .flatMap((pattern) => expandBraces(pattern.replaceAll('\\', '/')))
    .flatMap((pattern) => [pattern, pattern.replace(/[^/]*\(.*/s, '**')]);
  const excluded = [...defaults, ...(input.exclude ?? []).flatMap(expandBraces)];
  const words = gitGrep(
    ['--no-index', ...(ignores ? ['--exclude-standard'] : [])],
    [...new Set(included.map((glob) => `:(glob,icase)${glob}`)), ...excluded.map((glob) => `:(glob,exclude)${glob}`)],
  );
  return searches([], input.include, context, { commands: [{ words }], exclusion: 'add "**/%{,/**}" to its exclude' });
});

/** VS Code's text search, with its default settings. A pattern matches at any depth, and a folder with all in it. */
function editorScan(pattern: string, takesIgnored: boolean): Scan {
  const flags = ['--hidden', '--follow', '--no-require-git', takesIgnored ? '--no-ignore' : '--no-ignore-parent'];
  flags.push('--glob-case-insensitive', '--ignore-file-case-insensitive');
  const skipped = takesIgnored ? [] : ['!.git', '!.svn', '!.hg', '!node_modules', '!bower_components'];
  const command = (globs: readonly string[], folder?: string): Command => ({
    words: rg([...globs.flatMap((glob) => [glob, `${glob}/**`]), ...skipped], ...flags),
    folder,
  });
  // Unlike `**/*`, which takes ignored files back, `**` is no pattern at all.
  const written = pattern === '**' ? '' : pattern.trim().replaceAll('\\', '/');
  const globs = written === '' ? [] : expandBraces(written).map((glob) => glob.replace(/^\.\/|(?<=.)\/$/g, ''));
  if (!globs.some((glob) => isAbsolute(glob))) {
    return { commands: [command(globs.map((glob) => `**/${glob}`))], everyFolder: true };
  }
  const commands = globs.map((glob) => {
    const folder = isAbsolute(glob) ? fixedPart(glob.split('/')) : '';
    return command([`**/${glob.slice(folder.length).replace(/^\//, '') || '*'}`], folder || undefined);
  });
  return { commands };
}

export const editorGrep = tool({ includePattern: maybeText, includeIgnoredFiles: toggle }, (input, context) =>
  searches(
    [],
    input.includePattern,
    context,
    editorScan(input.includePattern ?? '', Boolean(input.includeIgnoredFiles)),
  ),
);

/** It answers with pieces of any file that is not ignored. */
export const editorSemanticSearch: Tool = (_, context) =>
  searches([], [], context, { ...editorScan('', false), exclusion: 'use grep_search on a folder or a kind of file' });
