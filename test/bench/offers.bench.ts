// How many of the patterns that "Stop asking…" offers match no other card of their project, and the cards that are left
// for a person who always saves the narrow offer, or always the broadest.
import { decide } from '../../src/policy/decide';
import { offerPatterns, withPatterns } from '../../src/policy/patterns/offer';
import { patternsCovering } from '../../src/policy/patterns/pattern';
import { recordOf, rulesFor } from '../support/history';
import { corpusProjects, type Project } from './corpus';

const PICKS = { narrow: 0, broadest: -1 };

function measure({ source, folder, commands, settings }: Project) {
  const rules = rulesFor(folder, settings);
  const { context } = rules;
  const policy = rules.policyOf(folder)!;
  const cards = commands
    .map((command) => recordOf(command, folder, { rules }))
    .filter(({ verdict }) => verdict.decision === 'ask');
  const asking = cards.map(({ verdict }) => verdict.parts?.filter(({ decision }) => decision === 'ask') ?? []);
  const offers = cards.map(({ action, verdict }) => offerPatterns(action, verdict, policy, context));

  return Object.entries(PICKS).map(([offer, pick]) => {
    const offered = offers.flatMap((choices, card) => (choices.at(pick) ?? []).map((text) => ({ text, card })));
    const once = offered.filter(({ text, card }) => {
      const list = [text];
      const matches = ({ words }) => patternsCovering(list, words).length > 0;
      return !asking.some((parts, other) => other !== card && parts.some(matches));
    });

    let [saved, left] = [policy, 0];
    for (const { action } of cards) {
      const verdict = decide(action, saved, context);
      if (verdict.decision === 'allow') continue;
      left++;
      const patterns = offerPatterns(action, verdict, saved, context).at(pick);
      if (patterns) saved = withPatterns(saved, patterns, 'user');
    }
    return { source, offer, patterns: offered.length, 'never again': once.length, cards: cards.length, left };
  });
}

console.table(corpusProjects().flatMap(measure));
