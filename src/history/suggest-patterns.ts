import { forEachYielding } from '../common/yielding';
import { decide } from '../policy/decide';
import { withPatterns } from '../policy/patterns/offer';
import { patternOf } from '../policy/patterns/pattern';
import { projectPaths, stemOf, type Words } from '../policy/patterns/stem';
import { otherSpellings } from '../shell/equivalent-commands';
import { changedPolicies, verdictOn, type PastCall, type ReplayPolicies } from './calls';
import { GAP } from './entry';
import { bestBundle, MAX_CARDS, MIN_CARDS, type Bundle } from './rank';
import { ruleWords, settleStems, startsWith } from './stems';

/** A card that patterns could save, with each part that asks. */
interface Card {
  readonly call: PastCall;
  readonly parts: { readonly words: Words; stem: Words }[];
}

/** How many words into a command the one that it wraps may start. */
const MAX_WRAPPER_WORDS = 20;

function adding(policies: ReplayPolicies, patterns: readonly string[]): ReplayPolicies {
  return changedPolicies(policies, (policy) => withPatterns(policy, patterns, 'user'));
}

/** The call's card, or none if no pattern should save it. */
function cardOf(call: PastCall, policies: ReplayPolicies): Card[] {
  const verdict = verdictOn(call, policies);
  if (verdict?.decision !== 'ask' || verdict.reasons.some(({ limit }) => limit)) return [];
  const isInProject = projectPaths(call.folder, policies.context.files);
  const parts: Card['parts'] = [];
  for (const { decision, words, risky } of verdict.parts ?? []) {
    if (decision === 'allow') continue;
    const stem = risky ? undefined : stemOf(ruleWords(words), isInProject);
    if (!stem) return [];
    parts.push({ words, stem });
  }
  return parts.length > 0 ? [{ call, parts }] : [];
}

/** The allowed cards that still ask today, and that patterns alone would save. */
async function savableCards(
  calls: readonly PastCall[],
  policies: ReplayPolicies,
  signal?: AbortSignal,
): Promise<Card[]> {
  const allowed = calls.filter(
    ({ result, action, shortened, folder }) =>
      result === 'allowed' && action.kind === 'command' && !shortened && policies.policyOf(folder),
  );
  const cards: Card[] = [];
  await forEachYielding(allowed.slice(0, MAX_CARDS), (call) => cards.push(...cardOf(call, policies)), signal);
  const parts = cards.flatMap((card) => card.parts);
  const stems = settleStems(parts);
  parts.forEach((part, index) => (part.stem = stems[index] ?? part.stem));
  const all = adding(policies, [...new Set(stems.map(patternOf))]);
  const savable: Card[] = [];
  await forEachYielding(cards, (card) => verdictOn(card.call, all)?.decision === 'allow' && savable.push(card), signal);
  return savable;
}

/** The words of every part of every command that the person denied, in any folder: a user pattern applies in all. */
async function deniedParts(
  calls: readonly PastCall[],
  policies: ReplayPolicies,
  signal?: AbortSignal,
): Promise<Words[]> {
  const policy = calls.map(({ folder }) => policies.policyOf(folder)).find(Boolean);
  const denied = calls.filter(({ result, action }) => result === 'denied' && action.kind === 'command');
  const parts = new Map<string, Words>();
  const collect = ({ action, programs = [] }: PastCall): void => {
    for (const program of programs) parts.set(`${program} ${GAP}`, [program, GAP]);
    const verdict = policy && decide(action, policy, policies.context);
    // A pattern can also cover what a wrapper runs, and another spelling of a package's script.
    const commands = (verdict?.parts ?? []).flatMap(({ words }) =>
      words.slice(0, MAX_WRAPPER_WORDS).map((_, start) => words.slice(start)),
    );
    for (const words of commands.flatMap((each) => [each, ...otherSpellings(each, 0)]))
      parts.set(words.join(' '), words);
  };
  await forEachYielding(denied, collect, signal);
  return [...parts.values()];
}

/** Each stem's pattern: as many words as all its commands have in common. */
function narrowestPatterns(cards: readonly Card[]): Map<string, Words> {
  const patterns = new Map<string, Words>();
  for (const { words, stem } of cards.flatMap(({ parts }) => parts)) {
    const known = patterns.get(patternOf(stem)) ?? ruleWords(words);
    const differs = known.findIndex((word, index) => word !== words[index]);
    patterns.set(patternOf(stem), differs < 0 ? known : known.slice(0, differs));
  }
  return patterns;
}

/** The narrow patterns that save most cards. Each bundle is counted with those before it in place. */
export async function suggestPatterns(
  calls: readonly PastCall[],
  policies: ReplayPolicies,
  mostPatterns: number,
  signal?: AbortSignal,
): Promise<Bundle[]> {
  const savable = await savableCards(calls, policies, signal);
  if (savable.length < MIN_CARDS) return [];
  const denied = await deniedParts(calls, policies, signal);
  const patterns = new Map<string, string>();
  const admit = ([stem, words]: [string, Words]): void => {
    const covers = (part: Words): boolean => {
      // Past a gap, the denied part may have continued as the pattern does.
      const gap = part.findIndex((word) => word.includes(GAP));
      return startsWith(part, words) || (gap > 0 && startsWith(words, part.slice(0, gap)));
    };
    if (!denied.some(covers)) patterns.set(stem, patternOf(words));
  };
  await forEachYielding(narrowestPatterns(savable), admit, signal);

  let open = savable
    .map(({ call, parts }) => ({ call, need: [...new Set(parts.map(({ stem }) => patternOf(stem)))] }))
    .filter(({ need }) => need.every((stem) => patterns.has(stem)));
  const taken = new Set<string>();
  const patternsOf = (stems: Iterable<string>): string[] => [...stems].flatMap((stem) => patterns.get(stem) ?? []);
  const suggestions: Bundle[] = [];
  for (;;) {
    const needs = open.map(({ need }) => need);
    const bundle = bestBundle(needs, taken, mostPatterns - taken.size);
    if (!bundle || bundle.cards < MIN_CARDS) return suggestions;
    const stems = new Set([...taken, ...bundle.patterns]);
    const covered = new Set(open.filter(({ need }) => need.every((stem) => stems.has(stem))));
    open = open.filter((card) => !covered.has(card));
    // The count that is shown comes from the policy itself, not from the estimate above.
    const trial = adding(policies, patternsOf(stems));
    let cardsSaved = 0;
    await forEachYielding(covered, ({ call }) => verdictOn(call, trial)?.decision === 'allow' && cardsSaved++, signal);
    if (cardsSaved < MIN_CARDS) continue;
    for (const stem of bundle.patterns) taken.add(stem);
    suggestions.push({ patterns: patternsOf(bundle.patterns), cards: cardsSaved });
  }
}
