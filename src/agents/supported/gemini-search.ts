// Gemini's tools that search files, as the commands that open the same files.
import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { selfAndParents } from '../../common/paths';
import type { Scan } from '../../policy/action';
import { expandBraces, flagEach, pathsOf, rg, searches } from '../tools/reading';
import { anything, maybeText, texts, tool, type MaybeText, type ToolContext } from '../tools/tool';

function gitGrep(flags: readonly string[], pathspecs: readonly string[]): string[] {
  return ['git', 'grep', '-e', '.', ...flags, '--', ...pathspecs];
}

function startsInRepository(folder: string, { cwd }: ToolContext): boolean {
  if (cwd === undefined && !isAbsolute(folder)) return false;
  return selfAndParents(resolve(cwd ?? '', folder)).some((each) => existsSync(join(each, '.git')));
}

const SKIPPED = ['.git', '.svn', '.hg', 'node_modules', 'bower_components'];

/** Gemini runs ripgrep if it can. Otherwise it runs git grep in a repository, and grep outside one. */
function grepCommands(path: MaybeText, include: MaybeText, noIgnore: unknown, context: ToolContext): Scan['commands'] {
  const [folder = '.'] = pathsOf(path, context);
  const skipped = noIgnore ? [] : SKIPPED.map((name) => `!${name}`);
  const first = rg([include, ...skipped], ...(noIgnore ? ['--no-ignore'] : []), '--', folder);
  const second = startsInRepository(folder, context)
    ? gitGrep(['--untracked'], include ? [include] : [])
    : ['grep', '-r', ...flagEach('--exclude-dir', SKIPPED), ...flagEach('--include', [include]), '-e', '.'];
  return [{ words: first }, { words: second, folder }];
}

const grepInput = { dir_path: maybeText, include_pattern: maybeText, path: maybeText, include: maybeText };

/** Older versions take `path` and `include`, which newer ones ignore, so the search is judged both ways. */
export const grep = tool({ ...grepInput, no_ignore: anything }, (input, context) => {
  const folders = [...new Set([input.dir_path, input.path ?? input.dir_path])];
  const globs = [...new Set([input.include_pattern, input.include ?? input.include_pattern])];
  const commands = folders.flatMap((at) => globs.flatMap((glob) => grepCommands(at, glob, input.no_ignore, context)));
  const orEmpty = (value: MaybeText): string => value ?? '';
  return searches(folders.map(orEmpty), globs.map(orEmpty), context, { commands });
});

const readManyInput = {
  include: texts,
  exclude: z.nullish(texts),
  useDefaultExcludes: anything,
  file_filtering_options: z.nullish(z.object({ respect_git_ignore: anything })),
};

export const readMany = tool(readManyInput, (input, context) => {
  const defaultsToOn = (value: unknown): boolean => (value ?? true) === true;
  const defaults = defaultsToOn(input.useDefaultExcludes) ? ['**/.env', ...SKIPPED.map((name) => `**/${name}/**`)] : [];
  const ignores = defaultsToOn(input.file_filtering_options?.respect_git_ignore) && startsInRepository('.', context);
  // git has no groups such as @(a|b), so a group and all that follows it become `**`.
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
