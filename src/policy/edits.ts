import type { EditKind } from './action';
import { autoAll, modeOf } from './mode';
import { reasonFor, source } from './reason';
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
  return reasons.find(({ decision }) => decision !== 'allow') ?? reasons[0] ?? reasonFor('mode', 'It names no file.');
}

function formPermission(form: PathForm, kind: EditKind, tool: string | undefined, resolver: PathResolver): Reason {
  const { context } = resolver;
  const policy = form.owner?.policy ?? resolver.policy;
  const given = toolRule(policy, kind, tool) ?? autoAll(policy, context);
  if (given) return given;
  if (context.grants?.some((grant) => grant.type === 'path' && resolver.isIn(grant.path, form.path))) {
    return reasonFor('grant', 'Edits here are allowed for this session.');
  }
  if (!resolver.isInside(form))
    return reasonFor('outside-workspace', `${resolver.show(form.path)} is outside the workspace.`);
  return modeOf(policy, context) === 'autoEdits'
    ? reasonFor('auto-edits', source(policy, 'approvalMode'))
    : reasonFor('mode', 'File edits need your approval in this mode.', source(policy, 'approvalMode'));
}
