import type { Reason } from '../policy/verdict';
import type { CardView } from './card';

/** The card's reasons that no part shows already. */
export function reasonsBesideParts({ body, reasons }: CardView): readonly Reason[] {
  if (body.type !== 'command') return reasons;
  const shown = new Set(body.parts.flatMap((part) => part.reasons.map(({ message }) => message)));
  return reasons.filter(({ message }) => !shown.has(message));
}

/** One for each sentence. */
export function distinctReasons(reasons: readonly Reason<string>[]): Reason<string>[] {
  return [...new Map(reasons.map((reason) => [reason.message, reason])).values()];
}
