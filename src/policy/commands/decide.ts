import { getOrSet } from '../../common/collections';
import { wrappedCommandGuesser } from '../../shell/unknown-wrappers';
import type { Analysis, Dialect, Part } from '../../shell/part';
import { isComputed } from '../../shell/word';
import { type CommandAction, otherReadings } from '../action';
import { analyzeCommand } from './effects';
import { partLimits } from './limits';
import { partPermission } from './permissions';
import { listedFileLimits } from './listed-files';
import { autoAll } from '../mode';
import type { Policy } from '../policy';
import { setPart, withHowToLift, reasonFor, settingOf, verdictOf } from '../reason';
import { deniedFor, unconfinedLimit } from '../confined/required';
import { withSandbox } from '../confined/verdict';
import { searchLimiter } from '../search/limits';
import type { PathResolver } from '../paths/resolver';
import { toolPermissionReason } from '../tool-permissions';
import { mergeVerdicts, type PartVerdict, type Reason, type Verdict } from '../verdict';
import { machineViewOf } from './machine-view';

/** What keeps a command from matching literally, even inside quotes. */
const OPERATORS: Record<Dialect, RegExp> = {
  bash: /&&|\|\||[;&|<>`\n\r]|\$\(/,
  powershell: /&&|\|\||[;&|<>`\n\r({$]|(?<=^|\s)@\w+(?=\s|$)/,
  cmd: /&&|\|\||[;&|<>`\n\r({$%^]/,
};

interface Judged {
  readonly part: Part;
  readonly limits: readonly Reason[];
  /** The policy of the folder where the part runs. */
  readonly policy: Policy;
}

export function decideCommand(
  action: CommandAction,
  resolver: PathResolver,
  withPermissions: boolean,
  analysis: Analysis | undefined = analyzeCommand(action, resolver),
): Verdict {
  const verdict = decideReading(action, resolver, withPermissions, analysis);
  if (!action.otherShells) return verdict;
  const others = otherReadings(action).map((each) => decideCommand(each, resolver, withPermissions));
  return others.reduce(mergeVerdicts, verdict);
}

function decideReading(
  action: CommandAction,
  resolver: PathResolver,
  withPermissions: boolean,
  analysis: Analysis | undefined,
): Verdict {
  const { shell = 'bash' } = action;
  if (!analysis) return verdictOf([reasonFor('too-long')]);
  const { parts } = analysis;
  const guess = wrappedCommandGuesser(shell, () => machineViewOf(resolver));
  let searchLimits: ReturnType<typeof searchLimiter> | undefined;
  const judged = parts.map((part): Judged => {
    const policy = policyIn(part.folders.at(-1) ?? part.cwd, resolver);
    const policies = policy === resolver.policy ? [policy] : [resolver.policy, policy];
    const limits = partLimits(part, { dialect: shell, policies, resolver, guess });
    if (part.searches.length > 0) limits.push(...(searchLimits ??= searchLimiter(parts, resolver))(part));
    return { part, policy, limits };
  });
  const policies = [resolver.policy];
  for (const { policy } of judged) if (!policies.includes(policy)) policies.push(policy);
  const limits = listedFileLimits(parts, resolver);
  for (const policy of policies) limits.push(...wholeLimits(action, policy));
  if (!withPermissions) {
    const { cannotConfine } = resolver.context;
    const unconfined = cannotConfine === undefined ? undefined : unconfinedLimit(parts, cannotConfine, resolver);
    return deniedFor(
      unconfined,
      combine(limits, judged, () => []),
    );
  }
  const verdict = withPermissionsOf(action, judged, limits, policies, resolver);
  return policies.some(hasSandbox) ? withSandbox(verdict, action, parts, policies, resolver) : verdict;
}

const hasSandbox = ({ sandbox }: Policy): boolean => sandbox.value;

/** The verdict of the limits together with the mode, the patterns and the grants. */
function withPermissionsOf(
  action: CommandAction,
  judged: readonly Judged[],
  limits: readonly Reason[],
  policies: readonly Policy[],
  resolver: PathResolver,
): Verdict {
  const { command, shell = 'bash' } = action;
  const blanket = (policy: Policy): Reason | undefined => {
    const reason = toolPermissionReason(policy, 'command', action.tool);
    return reason?.decision === 'allow' ? reason : autoAll(policy, resolver.context);
  };
  const verdictWith = (literal: boolean, whole: readonly Reason[] = limits): Verdict =>
    combine(whole, judged, ({ part, policy }) => {
      const given = blanket(policy);
      return given ? [given] : partPermission(part, { policy, dialect: shell, literal }, resolver);
    });
  if (judged.length === 0)
    return verdictWith(false, [...limits, blanket(resolver.policy) ?? nothingToRun(resolver.policy)]);

  const strict = policies.find(
    (each) => !blanket(each) && (shell === 'cmd' || each.commandMatching.value === 'literal'),
  );
  if (!strict) {
    const parsed = verdictWith(false);
    // A pattern that covers a plain PowerShell command literally does so under either kind of matching.
    const isPlain = shell === 'powershell' && parsed.decision === 'ask' && !OPERATORS[shell].test(command.trim());
    const literally = isPlain ? verdictWith(true) : undefined;
    return literally?.decision === 'allow' ? literally : parsed;
  }
  const operator = OPERATORS[shell].exec(command.trim())?.[0] ?? leadingSyntax(command, judged[0]?.part);
  const literally = operator === undefined ? verdictWith(true) : undefined;
  if (literally && (literally.decision !== 'ask' || shell === 'cmd')) return literally;
  const setting = settingOf(strict, 'commandMatching');
  const parsed = verdictWith(false);
  if (shell !== 'cmd' && parsed.decision === 'allow') {
    return { ...parsed, ...verdictOf([reasonFor('literal-matching', setting)]) };
  }
  if (literally) return literally;
  const has = /\s/.test(operator ?? '') ? 'a line break' : `"${operator ?? ''}"`;
  const reason =
    shell !== 'cmd'
      ? reasonFor('operator', `Under literal matching no pattern covers a command with ${has}.`, setting)
      : reasonFor('operator', `No pattern covers a cmd command with ${has}.`);
  return { ...parsed, ...verdictOf([...parsed.reasons, reason]) };
}

function policyIn(folder: string | null, resolver: PathResolver): Policy {
  if (folder === null || (resolver.context.policies?.length ?? 0) < 2) return resolver.policy;
  return resolver.writtenAndReal(folder, null).at(-1)?.owner?.policy ?? resolver.policy;
}

function wholeLimits({ tool }: CommandAction, policy: Policy): Reason[] {
  const reason = toolPermissionReason(policy, 'command', tool);
  const reasons = reason?.limit ? [reason] : [];
  if (policy.shellPolicy.value === 'denied') {
    reasons.push(reasonFor('shell-policy', withHowToLift(policy, 'shellPolicy', 'gated')));
  }
  return reasons;
}

/** An empty line can still answer the prompt of a program in a terminal. */
function nothingToRun({ allowReadOnlyCommands, commandMatching }: Policy): Reason {
  return allowReadOnlyCommands.value && commandMatching.value === 'parsed'
    ? reasonFor('no-program', 'It runs nothing.')
    : reasonFor('no-pattern', { setting: 'allowedCommands' });
}

/** The `(` or `!` before the first part, which no pattern has. */
function leadingSyntax(command: string, first: Part | undefined): string | undefined {
  const text = command.trimStart().replace(/^time\s+/, '');
  return first && !text.startsWith(first.text) && /^[(!{]/.test(text) ? text.charAt(0) : undefined;
}

/** One verdict for each piece of text, however many times it was judged, and one for the whole. */
function combine(whole: readonly Reason[], judged: readonly Judged[], permit: (each: Judged) => Reason[]): Verdict {
  const byOrigin = new Map<object, { part: Part; found: Reason[] }>();
  for (const each of judged) {
    const { part } = each;
    const entry = getOrSet(byOrigin, part.origin, () => ({ part, found: [] }));
    if (part.risks.length > 0) entry.part = part;
    for (const reason of each.limits) entry.found.push(reason);
    for (const reason of permit(each)) entry.found.push(reason);
  }
  const all = [...whole];
  const parts: PartVerdict[] = [];
  for (const { part, found } of byOrigin.values()) {
    const { text } = part;
    const { decision, reasons } = verdictOf(found);
    for (const reason of reasons) {
      // The mode is reported once, for the whole command.
      if (reason.rule !== 'auto-all') setPart(reason, text);
      all.push(reason);
    }
    const verdict = { text, words: patternWords(part), decision, reasons };
    parts.push(part.risks.length > 0 ? { ...verdict, risky: true } : verdict);
  }
  const { decision, reasons } = verdictOf(all);
  return { decision, reasons, parts };
}

function patternWords({ words, written, patternStart }: Part): string[] {
  const known: string[] = [];
  for (let at = patternStart; at < words.length && !isComputed(words[at] ?? ''); at++) {
    const word = written[at];
    if (word !== undefined) known.push(word);
  }
  return known;
}
