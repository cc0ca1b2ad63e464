import { messageOf } from '../../common/errors';
import { subjectOf } from '../../policy/action';
import type { Context } from '../../policy/context';
import { evaluate } from '../../policy/evaluate';
import type { Policy } from '../../policy/policy';
import { DECISIONS } from '../../policy/verdict';
import { choiceIn, readActionLine } from './action-line';
import { quote, wrongValue, type Problem } from '../schema/values';
import type { Written } from '../files/written';

function failureOf(example: unknown, policy: Policy, context: Context): string | undefined {
  let action, expected;
  try {
    action = readActionLine(example, policy.folder);
    expected = choiceIn(example as Record<string, unknown>, 'expect', DECISIONS);
  } catch (error) {
    return `This example cannot be run: ${messageOf(error)}`;
  }
  const { decision, reasons } = evaluate(action, { own: policy }, context).verdict;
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
