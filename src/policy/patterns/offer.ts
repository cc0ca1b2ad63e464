import type { Analysis } from '../../shell/part';
import type { Action } from '../action';
import type { Context } from '../context';
import { decide } from '../decide';
import type { Layer, Policy } from '../policy';
import type { PartVerdict, Verdict } from '../verdict';
import { runsAnything, widthWarning } from './width';

/** More than this are too many to review on a card. */
const MAX_PATTERNS = 8;
const MAX_WORD_LENGTH = 200;

export function withPatterns(policy: Policy, patterns: readonly string[], layer: Layer): Policy {
  return { ...policy, allowedCommands: [...policy.allowedCommands, { value: patterns, layer }] };
}

/** The pattern that spells out these words. */
export function patternOf(words: readonly string[]): string {
  // Unquoted, a last `*` would cover every command that starts the same way.
  const quote = (word: string): string => (word.includes("'") ? JSON.stringify(word) : `'${word}'`);
  return words.map((word) => (/^[^\s'"\\;&|<>()`$#]*[^\s'"\\;&|<>()`$#*]$/.test(word) ? word : quote(word))).join(' ');
}

/** All the part's words, up to any one-off text such as a commit message. */
function narrowest({ words }: PartVerdict): string {
  const prose = words.findIndex((word) => word.length > MAX_WORD_LENGTH || /[\r\n]/.test(word));
  if (prose < 0) return patternOf(words);
  const start = patternOf(words.slice(0, prose));
  return prose < 2 || widthWarning(start) ? '' : start;
}

/** The narrowest patterns that together let this very call run, or none if patterns cannot or should not. */
export function offerPatterns(
  action: Action,
  verdict: Verdict,
  policy: Policy,
  context: Context,
  analysis?: Analysis,
): string[] {
  if (action.kind !== 'command' || verdict.decision !== 'ask' || verdict.reasons.some(({ limit }) => limit)) return [];
  const asking = (verdict.parts ?? []).filter(({ decision }) => decision === 'ask');
  // Literal matching also wants the words that parsed matching skips, such as `CI=1`.
  const written = action.command.trim();
  const choices = [[...new Set(asking.map(narrowest))], /[\r\n$]|\*$/.test(written) ? [] : [written]];
  const isFit = (pattern: string): boolean => pattern !== '' && !runsAnything(pattern);
  const covers = (patterns: string[]): boolean =>
    patterns.length > 0 &&
    patterns.length <= MAX_PATTERNS &&
    patterns.every(isFit) &&
    decide(action, withPatterns(policy, patterns, 'user'), context, analysis).decision === 'allow';
  return choices.find(covers) ?? [];
}
