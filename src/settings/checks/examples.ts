import { messageOf } from '../../common/errors';
import { subjectOf, type Action } from '../../policy/action';
import type { Context } from '../../policy/context';
import { decide } from '../../policy/decide';
import type { Policy } from '../../policy/policy';
import { DECISIONS, type Verdict } from '../../policy/verdict';
import { choiceIn, readActionLine } from './action-line';
import { policyAt } from '../files/folders';
import { quote, wrongValue, type Problem } from '../schema/values';
import type { Written } from '../files/written';

/** Decides as a window does: by the policy of the folder that the action is in, with `policy` as the default. */
export function decideIn(action: Action, policy: Policy, context: Context): Verdict {
  const others = context.policies?.filter((other) => other !== policy) ?? [];
  const place = ('paths' in action ? action.paths[0] : undefined) ?? action.cwd ?? undefined;
  return decide(action, policyAt([policy, ...others], place, context.files), context);
}

function failureOf(example: unknown, policy: Policy, context: Context): string | undefined {
  let action, expected;
  try {
    action = readActionLine(example, policy.folder);
    expected = choiceIn(example as Record<string, unknown>, 'expect', DECISIONS);
  } catch (error) {
    return `This example cannot be run: ${messageOf(error)}`;
  }
  const { decision, reasons } = decideIn(action, policy, context);
  if (decision === expected) return undefined;
  const subject = quote((example as { path?: unknown }).path ?? subjectOf(action));
  const why = reasons.map(({ message }) => message);
  return [`Expected ${expected} for ${action.kind} ${subject}, but the policy says ${decision}.`, ...why].join(' ');
}

/** Decides each of a layer's `examples`. Nothing is run. */
export function tryExamples(
  { raw: { examples = [] } }: Written,
  policy: Policy,
  context: Context,
): { total: number; failures: Problem[] } {
  if (!Array.isArray(examples))
    return { total: 1, failures: [wrongValue(['examples'], examples, 'a list of actions')] };
  const failures = examples.flatMap((example: unknown, index): Problem[] => {
    const message = failureOf(example, policy, context);
    return message === undefined ? [] : [{ severity: 'error', path: ['examples', index], message }];
  });
  return { total: examples.length, failures };
}
