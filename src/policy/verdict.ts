import type { Layer, SettingName } from './policy';
import type { RuleId } from './rules';

/** In order of strictness. */
export const DECISIONS = ['allow', 'ask', 'deny'] as const;
export type Decision = (typeof DECISIONS)[number];

export function strictest(a: Decision, b: Decision): Decision {
  return a === 'deny' || b === 'allow' ? a : b;
}

/** `Id` is `string` in the exported API, so that a new rule breaks no caller. */
export interface Reason<Id extends string = RuleId> {
  /** A stable id; docs/rules.md lists them. */
  readonly rule: Id;
  readonly decision: Decision;
  /** One sentence, for people. */
  readonly message: string;
  /** Set when no mode, pattern or grant can change this reason. */
  readonly limit?: true;
  readonly setting?: SettingName;
  readonly layer?: Layer;
  /** The text of the command's part that it is about. */
  readonly part?: string;
  /** The `why` of the entry that matched. The message ends with it. */
  readonly why?: string;
  /** For a denial: the exact change that would let the action pass. It is shown to the person, never to the agent. */
  readonly exception?: string;
}

export interface PartVerdict<Id extends string = RuleId> {
  readonly text: string;
  /** The program and its arguments as patterns see them, up to the first computed word. */
  readonly words: readonly string[];
  readonly decision: Decision;
  /** Set when it can lose work, or a flag makes a reading program write or run something. */
  readonly risky?: true;
  readonly reasons: readonly Reason<Id>[];
}

export interface Verdict<Id extends string = RuleId> {
  readonly decision: Decision;
  /** The reasons for the decision: its parts' reasons too, but only those with the same decision. */
  readonly reasons: readonly Reason<Id>[];
  /** For a command: each part with its own verdict, in the order written. */
  readonly parts?: readonly PartVerdict<Id>[];
  /** Set when the command will run confined, and so never with `deny`. */
  readonly sandboxed?: true;
}

export function withReason(verdict: Verdict, reason: Reason): Verdict {
  return mergeVerdicts({ decision: reason.decision, reasons: [reason] }, verdict);
}

/**
 * Merges the verdicts on two interpretations of a call: the stricter decision, with the reasons from both. If one is
 * confined, so is the result, unless it asks to run outside.
 */
export function mergeVerdicts(first: Verdict, second: Verdict): Verdict {
  const parts = first.parts && second.parts ? mergeParts(first.parts, second.parts) : (first.parts ?? second.parts);
  const merged = mergeReasons(first, second);
  const sandboxed =
    (first.sandboxed ?? second.sandboxed) &&
    merged.decision !== 'deny' &&
    !merged.reasons.some(({ rule }) => rule === 'outside-sandbox');
  return { ...merged, ...(parts && { parts }), ...(sandboxed && { sandboxed }) };
}

function mergeReasons(first: Verdict, second: Verdict): Verdict {
  const decision = strictest(first.decision, second.decision);
  const idOf = ({ rule, message, part, limit }: Reason): string => JSON.stringify([rule, message, part, limit]);
  const given = new Set(first.reasons.map(idOf));
  const reasons = [...first.reasons, ...second.reasons.filter((reason) => !given.has(idOf(reason)))];
  return { decision, reasons: reasons.filter((reason) => reason.decision === decision) };
}

function mergeParts(first: readonly PartVerdict[], second: readonly PartVerdict[]): PartVerdict[] {
  const merged = first.map((part, index) => {
    const other = second[index];
    return other?.text === part.text ? { ...other, ...part, ...mergeReasons(part, other) } : part;
  });
  return [...merged, ...second.filter(({ text }, index) => text !== first[index]?.text)];
}
