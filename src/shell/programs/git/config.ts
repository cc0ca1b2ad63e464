import { CONFIGURES_GIT } from '../../part';
import { risk, use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { ProgramContext } from '../../table/program';

/** Keys that name no program and no other file of settings. Git has too many that do to list those. */
export const HARMLESS_KEYS = new RegExp(
  `^(?:${[
    'user\\.(?:name|email|signingkey|useconfigonly)',
    'core\\.(?:autocrlf|safecrlf|eol|filemode|ignorecase|quotepath|longpaths|symlinks|sparsecheckout|whitespace)',
    '(?:advice|color|rerere|status|log)\\.\\w+',
    'branch\\.\\S+\\.(?:remote|merge|rebase|description)',
    'submodule\\.\\S+\\.(?:branch|ignore|shallow)',
    'init\\.defaultbranch|fetch\\.prune|gc\\.auto|http\\.postbuffer|(?:commit|tag)\\.gpgsign',
    'pull\\.(?:rebase|ff)|push\\.(?:default|autosetupremote|followtags)',
    'merge\\.(?:ff|conflictstyle)|rebase\\.(?:autostash|autosquash)|diff\\.(?:algorithm|renames)',
  ].join('|')})$`,
  'i',
);

const PLAIN_FLAGS = /^(?:-f|--(?:global|local|system|worktree|add|replace-all|unset|unset-all|all|bool|int|type))$/;

function changesHarmlessKey({ flags, operands }: Arguments): boolean {
  const [key = ''] = operands.slice(/^(?:set|unset)$/.test(operands[0] ?? '') ? 1 : 0);
  return HARMLESS_KEYS.test(key) && flags.every(({ name }) => PLAIN_FLAGS.test(name));
}

export function inspectConfig(args: Arguments, context: ProgramContext): void {
  if (context.part.readOnly) {
    const key = args.operands.find((word) => /extraheader|token|secret|pass(?:word)?$/i.test(word));
    if (key !== undefined) risk(context, `git config ${key}`, 'can print a secret');
    return;
  }
  if (has(args, '--global')) use(context, `${context.position.analysis.machine.home}/.gitconfig`, 'change');
  if (has(args, '--system')) use(context, '/etc/gitconfig', 'change');
  for (const file of valuesOf(args, '-f')) use(context, file, 'change');
  if (!changesHarmlessKey(args)) risk(context, CONFIGURES_GIT, WHY.GIT_RUNS);
}
