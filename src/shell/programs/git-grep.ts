import { has } from '../flags';
import { type Program, RUNS } from '../program';
import { revisionsAndPaths } from './git-queries';

export const GIT_GREP: Program = {
  readOnly: true,
  operands: 'text',
  only: `-a|--text -i|--ignore-case -I -w|--word-regexp -v|--invert-match -h -H -E|--extended-regexp -G -P|--perl-regexp
      -F|--fixed-strings -n|--line-number -l|--files-with-matches|--name-only -L|--files-without-match -c|--count -z -r
      -o|--only-matching -p|--show-function -W|--function-context -q|--quiet --cached --untracked --no-index --column
      --color --no-color --heading --break --full-name --and --or --not --all-match --recurse-submodules`,
  values: '-e -A|--after-context -B|--before-context -C|--context -m|--max-count --max-depth --threads',
  attached: '-O',
  reads: '-f',
  risky: { '-O|--open-files-in-pager': RUNS },
  inspect: (args, scene) => {
    const skipped = has(args, '-e', '-f') ? 0 : 1;
    revisionsAndPaths({ ...args, operands: args.operands.slice(skipped) }, scene, true);
  },
};
