// When git cannot work in the sandbox: it needs the person's credentials, or writes its configuration.
import type { Invocation } from '../../part';
import { has } from '../../table/flags';
import { setOf } from '../../word';

const ALWAYS = setOf('push fetch pull ls-remote svn send-email credential maintenance');

const startsAtRemote = (operands: readonly string[]): boolean =>
  operands.some((word) => /^(?:origin|upstream|(?:refs\/)?remotes)\//.test(word));

export function gitNeedsOutside(call: Invocation): boolean {
  const [subcommand = '', ...operands] = call.operands;
  const [first] = operands;
  // A new branch that follows a remote one is noted in the configuration.
  const tracks = (creates: boolean): boolean =>
    has(call, '-t', '--track') || (creates && startsAtRemote(operands) && !has(call, '--no-track'));
  switch (subcommand) {
    case 'clone':
      return /^(?:ssh:|git:|[^/:]+:(?!\/\/))/.test(first ?? '');
    case 'config':
      if (has(call, '-f', '--get', '--get-all', '--get-regexp', '-l') || /^(?:get|list)$/.test(first ?? ''))
        return false;
      return operands.length > 1 || has(call, '--unset', '--unset-all', '--remove-section', '-e', '--edit');
    case 'remote':
      return first !== undefined && first !== 'get-url';
    case 'submodule':
      return first !== undefined && !/^(?:status|summary|foreach)$/.test(first);
    case 'lfs':
      return !/^(?:ls-files|status|track|untrack|version|env)$/.test(first ?? 'version');
    case 'sparse-checkout':
      return first !== 'list';
    case 'branch':
      return (
        has(call, '-u', '--set-upstream-to', '--unset-upstream', '--edit-description', '-m', '-M', '--move') ||
        tracks(call.flags.every(({ name }) => name === '-f'))
      );
    case 'checkout':
    case 'switch':
    case 'worktree':
      return tracks(has(call, '-b', '-B', ...(subcommand === 'switch' ? ['-c', '-C'] : [])));
    default:
      return ALWAYS.has(subcommand);
  }
}
