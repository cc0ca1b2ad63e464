import type { Layer, Policy, SettingName, Sourced } from './policy';
import { type Decision, type Reason, strictest, type Verdict } from './verdict';

type Details = Pick<Reason, 'setting' | 'layer' | 'exception'>;
type Draft = { -readonly [Key in keyof Reason]: Reason[Key] };
type SingleSetting = { [Name in SettingName]: Policy[Name] extends Sourced<unknown> ? Name : never }[SettingName];

/** Written out, because spreading `details` is slow and most decisions make several reasons. */
function draft(rule: string, decision: Decision, message: string, details: Details | undefined): Draft {
  const made: Draft = { rule, decision, message };
  if (details?.setting) made.setting = details.setting;
  if (details?.layer) made.layer = details.layer;
  if (details?.exception) made.exception = details.exception;
  return made;
}

export function limit(rule: string, decision: 'ask' | 'deny', message: string, details?: Details): Reason {
  const made = draft(rule, decision, message, details);
  made.limit = true;
  return made;
}

export function allow(rule: string, message: string, details?: Details): Reason {
  return draft(rule, 'allow', message, details);
}

/** An ask that a mode, a pattern or a grant could answer. */
export function ask(rule: string, message: string, details?: Details): Reason {
  return draft(rule, 'ask', message, details);
}

/** Says which part of a command a reason is about. The reason must have been made for that part alone. */
export function attach(made: Draft, part: string): void {
  made.part = part;
}

/** A setting with one value, and the layer that set it. */
export function source(policy: Policy, setting: SingleSetting): Details {
  return { setting, layer: policy[setting].layer };
}

/** The same, with the value that would lift its denial. */
export function liftedBy(policy: Policy, setting: SingleSetting, value: string | number): Details {
  const { layer } = policy[setting];
  return { setting, layer, exception: `Set countersign.${setting} to ${JSON.stringify(value)}${inLayer(layer)}.` };
}

export function inLayer(layer: Layer): string {
  return layer === 'default' ? '' : ` in the ${layer} settings`;
}

/** Text from an agent, cut to fit in a sentence. */
export function brief(text: string): string {
  const line = text.slice(0, 61).replace(/\s+/g, ' ');
  return text.length > 60 ? `${line.slice(0, 59)}…` : line;
}

/** The strictest decision among the reasons, with those that give it. */
export function verdictOf(reasons: readonly Reason[]): Verdict {
  let decision: Decision = 'allow';
  for (const reason of reasons) decision = strictest(decision, reason.decision);
  if (reasons.length < 2) return { decision, reasons };
  // A part's reasons are already without repeats. Two parts may well give the same one.
  const seen = new Set<string>();
  const isNew = ({ message, part }: Reason): boolean => part !== undefined || seen.size < seen.add(message).size;
  return { decision, reasons: reasons.filter((reason) => reason.decision === decision && isNew(reason)) };
}
