import { risk, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext } from '../../table/program';
import { UNKNOWN } from '../../word';
import { currentBranches } from './current-branch';

const OVERWRITES_REMOTE = 'can overwrite commits on the remote';
const DELETES_REMOTE = 'deletes branches on the remote';

export const GIT_PUSH: Program = {
  network: true,
  values: '-o|--push-option --repo --receive-pack',
  flags: '-u|--set-upstream --all|--branches --tags',
  risky: {
    '--force|-f --force-with-lease --mirror': OVERWRITES_REMOTE,
    '--delete|-d --prune': DELETES_REMOTE,
    '--receive-pack|--exec': WHY.RUNS,
  },
  canonical: pushedBranches,
  inspect: ({ operands }, context) => {
    if (operands.some(isForced)) risk(context, 'git push --force', OVERWRITES_REMOTE);
    if (operands.some(isDeletion)) risk(context, 'git push --delete', DELETES_REMOTE);
  },
};

export const isForced = (refspec: string): boolean => refspec.startsWith('+');
const isDeletion = (refspec: string): boolean => /^\+?:./.test(refspec);

/** The remote, then each branch that is changed there. A `*` stands for any text, such as a remote that is left out. */
function pushedBranches(args: Arguments, context: ProgramContext): Pick<Arguments, 'flags' | 'operands'> {
  const [remote = valuesOf(args, '--repo')[0], ...refspecs] = args.operands;
  const branches = refspecs.map((refspec) => {
    const target = refspec.slice(refspec.lastIndexOf(':') + 1).replace(/^\+?(?:(?:refs\/)?heads\/)?/, '');
    return target === '' ? '*' : target === '@' ? 'HEAD' : target;
  });
  if (has(args, '--all', '--mirror')) branches.push('*');
  else if (branches.includes('HEAD') || (branches.length === 0 && !has(args, '--tags', '--help', '-h'))) {
    branches.push(...currentBranches(context));
  }
  const flags = [...args.flags];
  if (refspecs.some(isForced)) flags.push({ name: '--force' });
  if (refspecs.some(isDeletion)) flags.push({ name: '--delete' });
  // An address may be that of any remote.
  const remotes = remote !== undefined && /[/:]/.test(remote) ? [UNKNOWN, remote] : [remote ?? '*'];
  return { flags, operands: remote === undefined && branches.length === 0 ? [] : [...remotes, ...branches] };
}
