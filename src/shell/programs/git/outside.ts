// When git cannot work in the sandbox.
import type { Invocation } from '../../part';
import { has } from '../../table/flags';
import { setOf } from '../../word';

const ALWAYS = setOf('push fetch pull ls-remote svn send-email credential maintenance');

/** It needs the person's credentials, or writes their own configuration. */
export function gitNeedsOutside(call: Invocation): boolean {
  const [subcommand = '', first = ''] = call.operands;
  switch (subcommand) {
    case 'clone':
      return /^(?:ssh:|git:|[^/:]+:(?!\/\/))/.test(first);
    case 'config':
      return has(call, '--global', '--system') && configuresRepository(call);
    case 'remote':
      return /^(?:show|update|prune)$/.test(first);
    case 'lfs':
      return !/^(?:ls-files|status|track|untrack|version|env|)$/.test(first);
    default:
      return ALWAYS.has(subcommand);
  }
}

/** It writes the repository's configuration. */
export function configuresRepository(call: Invocation): boolean {
  const [subcommand = '', ...operands] = call.operands;
  const [first] = operands;
  const startsAtRemote = operands.some((word) => /^(?:origin|upstream|(?:refs\/)?remotes)\//.test(word));
  // A new branch that follows a remote one is noted there.
  const tracks = (creates: boolean): boolean =>
    has(call, '-t', '--track') || (creates && startsAtRemote && !has(call, '--no-track'));
  switch (subcommand) {
    case 'config':
      if (has(call, '-f', '--get', '--get-all', '--get-regexp', '-l') || /^(?:get|list)$/.test(first ?? ''))
        return false;
      return operands.length > 1 || has(call, '--unset', '--unset-all', '--remove-section', '-e', '--edit');
    case 'remote':
      return first !== undefined && first !== 'get-url';
    case 'submodule':
      return first !== undefined && !/^(?:status|summary|foreach)$/.test(first);
    case 'sparse-checkout':
      return first !== 'list';
    case 'branch':
      return (
        has(call, '-u', '--set-upstream-to', '--unset-upstream', '--edit-description', '-m', '-M', '--move') ||
        tracks(call.flags.every(({ name }) => name === '-f'))
      );
    case 'checkout':
    case 'worktree':
      return tracks(has(call, '-b', '-B'));
    case 'switch':
      return tracks(has(call, '-c', '-C'));
    default:
      return false;
  }
}
