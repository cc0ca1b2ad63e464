import { ORGANISATION_FILE } from '../common/state';
import type { Layer, Policy, SingleName } from './policy';
import { type RuleId, type RuleRow, RULES } from './rules';
import { type Decision, type Reason, strictest, type Verdict } from './verdict';

type Details = Pick<Reason, 'setting' | 'layer' | 'exception' | 'why'>;
type Draft = { -readonly [Key in keyof Reason]: Reason[Key] };

interface Options<Id extends RuleId> extends Details {
  /** Default: the first of the rule's decisions. */
  readonly decision?: (typeof RULES)[Id]['decision'][number];
  /** For the case in which a rule that is usually a limit is not one. */
  readonly limit?: false;
}

/** A reason from the table of rules. Without a message it has the rule's usual one. */
export function reasonFor<Id extends RuleId>(
  rule: Id,
  ...rest: [options?: Options<Id>] | [message: string, options?: Options<Id>]
): Reason {
  const row: RuleRow = RULES[rule];
  const message = typeof rest[0] === 'string' ? rest[0] : row.message;
  const options = typeof rest[0] === 'string' ? rest[1] : rest[0];
  // Field by field, because a spread is slow and most decisions make several reasons.
  const reason: Draft = { rule, decision: options?.decision ?? row.decision[0], message };
  if (options?.setting) reason.setting = options.setting;
  if (options?.layer) reason.layer = options.layer;
  const isImposed = options?.layer === 'organisation' && reason.decision !== 'allow';
  if (isImposed) reason.message += ` Your organisation's policy, ${ORGANISATION_FILE}, says so.`;
  if (options?.why) {
    reason.why = options.why;
    reason.message += ` ${options.why}${/[.!?]$/.test(options.why) ? '' : '.'}`;
  }
  if (options?.exception) reason.exception = isImposed ? 'Ask an administrator.' : options.exception;
  if ((options?.limit ?? row.limit) && reason.decision !== 'allow') reason.limit = true;
  return reason;
}

/** Says which part of a command a reason is about. The reason must have been made for that part alone. */
export function setPart(made: Draft, part: string): void {
  made.part = part;
}

/** Links a reason to a setting, and to the layer that set it. */
export function settingOf(policy: Policy, setting: SingleName): Details {
  return { setting, layer: policy[setting].layer };
}

/** Like `settingOf`, and also tells the person which value would lift the denial. */
export function withHowToLift(policy: Policy, setting: SingleName, value: string | number): Details {
  const { layer } = policy[setting];
  return { setting, layer, exception: `Set countersign.${setting} to ${JSON.stringify(value)}${inLayer(layer)}.` };
}

export function inLayer(layer: Layer): string {
  return layer === 'default' ? '' : ` in the ${layer} settings`;
}

/** Text from an agent, cut to fit in a sentence. */
export function shorten(text: string): string {
  const line = text.slice(0, 61).replace(/\s+/g, ' ');
  return text.length > 60 ? `${line.slice(0, 59)}…` : line;
}

/** The strictest decision among the reasons, with those that give it. */
export function verdictOf(reasons: readonly Reason[]): Verdict {
  let decision: Decision = 'allow';
  for (const reason of reasons) decision = strictest(decision, reason.decision);
  if (reasons.length < 2) return { decision, reasons };
  // Drops repeated messages, except those about parts: two parts can have the same reason.
  let seen: Set<string> | undefined;
  const isNew = ({ message, part }: Reason): boolean =>
    part !== undefined || (seen ??= new Set()).size < seen.add(message).size;
  return { decision, reasons: reasons.filter((reason) => reason.decision === decision && isNew(reason)) };
}
