import type { VNode } from 'preact';
import type { AllowRule } from '../../policy/allow-rule';
import { ruleText } from '../../views/offer';
import { Text } from '../common/text';

/** What a rule allows, with a line about it below. */
export function Rule({ rule, note }: { rule: AllowRule; note: string }): VNode {
  const { label, text } = ruleText(rule);
  return (
    <span class="grow">
      {label}
      <Text class="code" value={text} />
      <span class="muted saving">{note}</span>
    </span>
  );
}
