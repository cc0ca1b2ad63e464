// When a card needs a new answer, because its call is no longer judged as the card showed.
import type { Reason, Verdict } from '../policy/verdict';
import type { Card, Judgement } from './pending-call';

/** Whether a verdict has a reason of some kind that the shown one does not. */
function hasNew(verdict: Verdict, shown: Verdict, counts: (reason: Reason) => boolean): boolean {
  const known = new Set(shown.reasons.filter(counts).map(({ message }) => message));
  return verdict.reasons.some((reason) => counts(reason) && !known.has(reason.message));
}

export function changesSandbox(card: Card, now: Judgement): boolean {
  return card.verdict.sandboxed !== now.verdict.sandboxed;
}

/** For a card that stays although the policy now allows its call: it must still say where the command will run. */
export function withSandboxOf(now: Judgement, card: Card): Partial<Card> {
  return { verdict: { ...card.verdict, sandboxed: now.verdict.sandboxed } };
}

/** Whether a judgement has something that the card did not show: another folder or sandbox, a new limit or risk. */
export function hasNewWarning(card: Card, now: Judgement): boolean {
  const moved = now.action.kind === 'command' && now.action.cwd !== card.action.cwd;
  return (
    moved ||
    changesSandbox(card, now) ||
    hasNew(now.verdict, card.verdict, ({ limit, rule }) => limit ?? rule === 'risky')
  );
}

/** Why the person's version of a call needs a second answer, if it does. `outside`: they chose to leave the sandbox. */
export function whyAskAgain(shown: Verdict, amended: Verdict, outside: boolean): string | undefined {
  if (shown.sandboxed && !amended.sandboxed && !outside)
    return 'Nothing ran yet, because your version would run outside the sandbox. Read why, and answer again.';
  if (hasNew(amended, shown, ({ limit, rule }) => limit === true && !(outside && rule === 'outside-sandbox')))
    return 'Nothing ran yet, because a limit asks about your version. Read why, and answer again.';
  return undefined;
}
