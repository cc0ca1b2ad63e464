import { addSearch, depthOf, type IgnoreFiles } from '../../search/search';
import { RUNS, typeOf } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { ProgramContext } from '../../table/program';
import { reporter } from '../../table/rows';
import { IGNORED_BY_GIT, pathspecSearch, WILDCARD } from './pathspecs';
import { revisionsAndPaths } from './queries';

export const GIT_GREP = reporter({
  safeFlags: `-a|--text -i|--ignore-case -I -w|--word-regexp -v|--invert-match -h -H -E|--extended-regexp -G|--basic-regexp
    -P|--perl-regexp -F|--fixed-strings -n|--line-number -l|--files-with-matches|--name-only -L|--files-without-match
    -c|--count -z|--null -r|--recursive --no-recursive -o|--only-matching -p|--show-function -W|--function-context
    -q|--quiet --cached --untracked --no-index --exclude-standard --no-exclude-standard --column --color --no-color
    --heading --break --full-name --and --or --not --all-match --recurse-submodules --no-textconv`,
  values: '-e -A|--after-context -B|--before-context -C|--context -m|--max-count --max-depth --threads',
  attached: '-O',
  reads: '-f',
  risky: { '-O|--open-files-in-pager --textconv': RUNS },
  inspect: inspectGitGrep,
});

function inspectGitGrep(args: Arguments, context: ProgramContext): void {
  const skipped = has(args, '-e', '-f') ? 0 : 1;
  const operands = args.operands.slice(skipped);
  // A `--` before the pattern only ends the flags.
  const dashes = args.dashes === undefined || args.dashes < skipped ? undefined : args.dashes - skipped;
  revisionsAndPaths({ ...args, operands, dashes }, context, true);

  const isPath = (word: string, at: number): boolean =>
    dashes === undefined ? /^:|[*?[]/.test(word) || typeOf(context, word) !== undefined : at >= dashes;
  const paths = operands.filter(isPath);
  const hasWildcard = paths.some((path) => WILDCARD.test(path) && !/^:[!^]/.test(path)) || has(args, '-r');
  const tracked = { submodules: has(args, '--recurse-submodules'), untracked: has(args, '--untracked') };
  addSearch(context, {
    ...pathspecSearch(paths, context),
    depth: hasWildcard ? undefined : depthOf(valuesOf(args, '--max-depth').at(-1), 1),
    ignoring: ignoring(args),
    tracked: has(args, '--no-index') ? undefined : tracked,
  });
}

function ignoring(args: Arguments): IgnoreFiles | undefined {
  const said = args.flags.findLast(({ name }) => name.endsWith('-exclude-standard'))?.name;
  if (!has(args, '--no-index')) return said === '--no-exclude-standard' ? undefined : IGNORED_BY_GIT;
  return said === '--exclude-standard' ? { ...IGNORED_BY_GIT, parents: false, needsRepository: false } : undefined;
}
