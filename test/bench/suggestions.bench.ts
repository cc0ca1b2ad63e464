// Cards per 100 commands on a seeded half of each source, with the rules suggested from its other half and without.
// The person is taken to allow every card. The commands are only ever decided, never run.
import { changedPolicies, pastCalls, type ReplayPolicies } from '../../src/history/calls';
import { suggest } from '../../src/history/suggest';
import { withPatterns } from '../../src/policy/patterns/offer';
import type { Verdict } from '../../src/policy/verdict';
import { runsAnything } from '../../src/policy/patterns/width';
import { logged, recordOf, rulesFor, seeded } from '../support/history';
import { corpusProjects, type Project } from './corpus';

const SEED = 1;
const MOST_RULES = 20;

function causeOf({ reasons, parts = [] }: Verdict): string {
  const asking = parts.filter(({ decision }) => decision === 'ask');
  const other = reasons.find(({ rule }) => rule !== 'no-pattern');
  if (asking.some(({ risky }) => risky)) return 'risky';
  if (other) return other.rule;
  const programs = asking.map(({ words }) => words[0] ?? '');
  return `no-pattern: ${programs.find(runsAnything) ?? programs[0]}`;
}

async function measure({ source, folder, commands: all, settings }: Project) {
  const random = seeded(SEED);
  const commands = all
    .map((command) => ({ command, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ command }) => command);
  const learning = commands.splice(0, Math.floor(commands.length / 2));
  const rules = rulesFor(folder, settings);
  const history = pastCalls(learning.map((command) => logged(command, folder, { rules })));
  const suggestions = await suggest(history.calls, rules, MOST_RULES);
  const patterns = suggestions.flatMap(({ rule }) => rule.names);

  const cardsUnder = (rules: ReplayPolicies) =>
    commands.map((command) => recordOf(command, folder, { rules })).filter(({ verdict }) => verdict.decision === 'ask');
  const [without, remaining] = [rules, changedPolicies(rules, (policy) => withPatterns(policy, patterns, 'user'))].map(
    cardsUnder,
  );
  const per100 = (cards: number) => Number(((100 * cards) / commands.length).toFixed(1));
  const causes = new Map<string, number>();
  for (const cause of remaining.map(({ verdict }) => causeOf(verdict))) causes.set(cause, (causes.get(cause) ?? 0) + 1);
  const commonest = [...causes].sort((a, b) => b[1] - a[1]).slice(0, 10);

  console.log(`\n${source}: rules, with the cards each saved in the half it was learnt from`);
  for (const { rule, cardsSaved } of suggestions)
    console.log(`${`${cardsSaved}`.padStart(6)}  ${rule.names.join('  +  ')}`);
  console.log(`  Still asking, per 100: ${commonest.map(([cause, cards]) => `${cause} ${per100(cards)}`).join('; ')}`);
  return {
    source,
    commands: commands.length,
    rules: patterns.length,
    without: per100(without.length),
    with: per100(remaining.length),
  };
}

async function main() {
  const rows = [];
  for (const project of corpusProjects()) rows.push(await measure(project));
  console.log(
    '\nCards per 100 commands in the other half, without the suggested rules and with them (aim: 30 or fewer)',
  );
  console.table(rows);
}

void main();
