import type { Guesser } from '../../shell/unknown-wrappers';
import { changesNothing, type Dialect, hidesCommand, type Part } from '../../shell/part';
import { shown } from '../../shell/word';
import { ownCommandIn } from './own-commands';
import { addPathLimits, formsOf } from './paths';
import { dangersOf, isSystemOrHome, type PathChecks } from './danger';
import { planLimit } from '../mode';
import { below } from '../paths/path';
import type { Policy } from '../policy';
import { shorten, inLayer, withHowToLift, reasonFor } from '../reason';
import type { PathResolver } from '../paths/resolver';
import { type DangerousCategory, RULES } from '../rules';
import type { Reason } from '../verdict';
import { findEntry, programsIn } from '../patterns/list-matching';

/** What one part is judged with. */
interface PartContext {
  readonly dialect: Dialect;
  /** The command's own, and that of the folder where the part runs. */
  readonly policies: readonly Policy[];
  readonly resolver: PathResolver;
  readonly guess: Guesser;
}

/** Every limit on one part. */
export function partLimits(part: Part, context: PartContext): Reason[] {
  const { dialect, policies, resolver } = context;
  const reasons: Reason[] = [];
  for (const doubt of part.doubts) if (hidesCommand(doubt)) reasons.push(reasonFor(doubt.rule, doubt.message));
  const changes = !changesNothing(part);
  const dangers = changes ? dangersOf(part, pathChecksOf(resolver)) : [];
  for (const policy of policies) {
    for (const category of dangers) reasons.push(dangerLimit(category, policy));
    for (const reason of listLimits(part, dialect, policy, resolver)) reasons.push(reason);
    if (part.network && policy.networkPolicy.value === 'denied') {
      const message = 'It uses the network, which is denied.';
      reasons.push(reasonFor('network-policy', message, withHowToLift(policy, 'networkPolicy', 'gated')));
    }
    if (!changes) continue;
    if (policy.shellPolicy.value === 'readonly') {
      const message = 'Only read-only commands may run, and this is not known to be one.';
      reasons.push(reasonFor('shell-policy', message, withHowToLift(policy, 'shellPolicy', 'gated')));
    }
    const plan = planLimit(policy, resolver.context);
    if (plan) reasons.push(plan);
  }
  const own = ownCommandIn(part, resolver);
  if (own) reasons.push(reasonFor('own-command', own, { decision: 'ask' }));
  addPathLimits(reasons, part, resolver);
  if (part.mayRun.length > 0) for (const reason of guessedLimits(part, context)) reasons.push(reason);
  return reasons;
}

/** An unknown program may be a wrapper. If its arguments, read as a command, would meet a limit, it asks. */
function guessedLimits(part: Part, { dialect, policies, resolver, guess }: PartContext): Reason[] {
  const named = new Set(['git', 'rm']);
  for (const policy of policies) {
    for (const { value } of [...policy.deniedCommands, ...policy.askCommands])
      for (const name of programsIn(value, dialect)) named.add(name);
  }
  const guesses = guess(part, named);
  if (!guesses) return [reasonFor('too-complex', 'Too many of its arguments could be commands to check them all.')];
  return guesses.flatMap((each) => [
    // A word by itself, as in `service shutdown`, is more often a subcommand.
    ...(each.words.length > 1 ? dangersOf(each, pathChecksOf(resolver)) : []).map((category) =>
      reasonFor(category, `It may run "${shorten(shown(each.text))}". ${RULES[category].message}`, { decision: 'ask' }),
    ),
    ...policies.flatMap((policy) => listLimits(each, dialect, policy, resolver, false)),
  ]);
}

function pathChecksOf(resolver: PathResolver): PathChecks {
  return {
    pathsOf(file) {
      const paths = formsOf(file, resolver).map(({ path }) => path);
      // Removing a link leaves what it leads to.
      const onlyLink = file.how === 'remove' && !/\/\.?$/.test(file.path) && resolver.typeOf(paths[0] ?? '') === 'link';
      return onlyLink ? paths.slice(0, 1) : paths;
    },
    isFolder: (path) => resolver.isFolder(path),
    // A project may well live in /usr/src or /opt.
    isSystemOrHome: (path) =>
      isSystemOrHome(path, resolver.home) &&
      (below(path, resolver.home, true) !== undefined || resolver.ownerOf(path) === undefined),
  };
}

function dangerLimit(category: DangerousCategory, policy: Policy): Reason {
  const set = policy.dangerousCommands.findLast(({ value }) => value[category] !== undefined);
  const details = { setting: 'dangerousCommands', layer: set?.layer ?? 'default' } as const;
  if (set?.value[category] === 'ask') return reasonFor(category, { ...details, decision: 'ask' });
  const exception = `Set "${category}" to "ask" in countersign.dangerousCommands${inLayer(details.layer)}.`;
  return reasonFor(category, { ...details, exception });
}

const LISTS = ['deniedCommands', 'askCommands'] as const;

/** The limits of `deniedCommands` and `askCommands` on a part. If it is not certain to run or to match, it asks. */
function listLimits(part: Part, dialect: Dialect, policy: Policy, resolver: PathResolver, runs = true): Reason[] {
  const reasons: Reason[] = [];
  if (policy.deniedCommands.length + policy.askCommands.length === 0) return reasons;
  for (const setting of LISTS) {
    for (const { value, layer } of policy[setting]) {
      const match = findEntry(value, part, dialect, resolver);
      if (!match) continue;
      const { text, why } = match.pattern;
      const isCertain = runs && match.certain;
      const verb = isCertain ? 'matches' : 'may match';
      const denied = `It ${verb} the denied command "${text}".`;
      const exception = `Remove "${text}" from countersign.${setting}${inLayer(layer)}.`;
      if (setting === 'askCommands') {
        reasons.push(reasonFor('ask-command', `It ${verb} "${text}", which always asks.`, { setting, layer, why }));
      } else if (isCertain) reasons.push(reasonFor('denied-command', denied, { setting, layer, exception, why }));
      else reasons.push(reasonFor('denied-command', denied, { setting, layer, decision: 'ask', why }));
    }
  }
  return reasons;
}
