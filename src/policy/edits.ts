import type { EditKind } from './action';
import { autoAll, modeOf } from './mode';
import { allow, ask, source } from './reason';
import type { PathForm, PathResolver } from './paths/resolver';
import { toolRule } from './tools';
import type { Reason } from './verdict';

/** What lets one file be edited without a card, or else why it asks. Each form is judged by its own folder. */
export function editPermission(
  forms: readonly PathForm[],
  kind: EditKind,
  tool: string | undefined,
  resolver: PathResolver,
): Reason {
  const reasons = forms.map((form) => formPermission(form, kind, tool, resolver));
  return reasons.find(({ decision }) => decision !== 'allow') ?? reasons[0] ?? ask('mode', 'It names no file.');
}

function formPermission(form: PathForm, kind: EditKind, tool: string | undefined, resolver: PathResolver): Reason {
  const { context } = resolver;
  const policy = form.owner?.policy ?? resolver.policy;
  const given = toolRule(policy, kind, tool) ?? autoAll(policy, context);
  if (given) return given;
  if (context.grants?.some((grant) => grant.type === 'path' && resolver.isIn(grant.path, form.path))) {
    return allow('grant', 'Edits here are allowed for this session.');
  }
  if (!resolver.isInside(form))
    return ask('outside-workspace', `${resolver.show(form.path)} is outside the workspace.`);
  return modeOf(policy, context) === 'autoEdits'
    ? allow('auto-edits', 'The mode is Auto-approve file edits.', source(policy, 'approvalMode'))
    : ask('mode', 'File edits need your approval in this mode.', source(policy, 'approvalMode'));
}
