import { isAbsolute } from 'node:path';
import type { Scan } from '../../policy/action';
import { expandBraces, fixedPart, rg, searches } from '../tools/reading';
import { anything, maybeText, tool, type Tool } from '../tools/tool';

/** VS Code's text search, with its default settings. A pattern matches at any depth, and a folder with its contents. */
function editorScan(pattern: string, includesIgnored: boolean): Scan {
  const flags = ['--hidden', '--follow', '--no-require-git', includesIgnored ? '--no-ignore' : '--no-ignore-parent'];
  flags.push('--glob-case-insensitive', '--ignore-file-case-insensitive');
  const skipped = includesIgnored ? [] : ['!.git', '!.svn', '!.hg', '!node_modules', '!bower_components'];
  const command = (globs: readonly string[], folder?: string): Scan['commands'][number] => ({
    words: rg([...globs.flatMap((glob) => [glob, `${glob}/**`]), ...skipped], ...flags),
    folder,
  });
  // Unlike `**/*`, which also matches ignored files, `**` counts as no pattern.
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

export const editorGrep = tool({ includePattern: maybeText, includeIgnoredFiles: anything }, (input, context) => {
  const scan = editorScan(input.includePattern ?? '', Boolean(input.includeIgnoredFiles));
  return searches([], input.includePattern, context, scan);
});

/** It can return excerpts of any file that is not ignored. */
export const editorSemanticSearch: Tool = (_, context) =>
  searches([], [], context, {
    ...editorScan('', false),
    exclusion: 'use grep_search on a folder or a kind of file',
  });
