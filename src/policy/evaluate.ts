// The one entry point for decisions. The window, the hook, the command line, examples, replay and the library call it.
import { containsPath, realPath } from '../common/paths';
import type { Analysis } from '../shell/part';
import type { Action } from './action';
import { analyzeCommand, type Effects, effectsInAnyShell } from './commands/effects';
import { MAX_PATH } from './commands/paths';
import type { Context } from './context';
import { decide, decideLimits, decideWith } from './decide';
import { native } from './paths/path';
import { PathResolver } from './paths/resolver';
import type { Policy } from './policy';
import { reasonFor } from './reason';
import { unenforcedLimit } from './confined/grounds';
import { mergeVerdicts, type Reason, type Verdict, withReason } from './verdict';

/** A folder that is not open, but whose settings limit what happens in it. */
export interface Neighbour {
  readonly policy: Policy;
  /** The folder that the settings come from: its own, or the same place in a worktree's main checkout. */
  readonly settingsFolder: string;
}

/** The policies that bind an agent, besides those of the open folders, which are in the context. */
export interface Policies {
  /** The policy of the folder where the agent started. It decides unless the action is in another open folder. */
  readonly own: Policy;
  /** Policies that also decide, wherever the action is. The strictest verdict counts. */
  readonly others?: readonly Policy[];
  /** Finds the neighbours that contain any of these real paths. The resolver knows which folders are open. */
  readonly neighboursAt?: (paths: readonly string[], resolver: PathResolver) => readonly Neighbour[];
  /** Leaves out the mode, the patterns and the grants, so that `allow` means only that no limit applies. */
  readonly limitsOnly?: boolean;
}

export interface Evaluation {
  readonly verdict: Verdict;
  /** The policy that decided. */
  readonly policy: Policy;
  /** For a command: its parts, so that it can be decided under other rules without being parsed again. */
  readonly analysis?: Analysis;
  /** For a command: what it reads and writes, and where it leaves its shell. */
  readonly effects?: Effects;
}

/** Picks the policy, parses a command once, and applies every limit and permission. It runs and changes nothing. */
export function evaluate(action: Action, policies: Policies, context: Context): Evaluation {
  const { own, others = [], neighboursAt, limitsOnly = false } = policies;
  const policy = policyAt(('paths' in action ? action.paths[0] : undefined) ?? action.cwd, own, context);
  const resolver = new PathResolver(policy, context, action.agentName);
  const analysis = action.kind === 'command' ? analyzeCommand(action, resolver) : undefined;
  // These two come before the decision, during which the resolver starts to follow links that the command would make.
  const effects = action.kind === 'command' ? effectsInAnyShell(action, analysis, resolver) : undefined;
  const paths = neighboursAt ? pathsUsed(action, effects, resolver) : [];

  // Under another folder's policy, relative paths must still start in the same place.
  const withCwd = action.cwd === undefined ? { ...action, cwd: policy.folder ?? null } : action;
  const verdictUnder = (each: PathResolver): Verdict => {
    let verdict = decideWith(each === resolver ? action : withCwd, each, !limitsOnly, analysis);
    for (const neighbour of neighboursAt?.(paths, each) ?? []) {
      verdict = neighbourLimits(neighbour, withCwd, each, analysis, verdict).reduce(withReason, verdict);
    }
    return verdict;
  };
  let verdict = verdictUnder(resolver);
  for (const other of others)
    verdict = mergeVerdicts(verdict, verdictUnder(new PathResolver(other, context, action.agentName)));
  return { verdict, policy, analysis, effects };
}

/** The policy of the innermost open folder, or worktree of one, that contains the path, or else `fallback`. */
export function policyAt(path: string | null | undefined, fallback: Policy, context: Context): Policy {
  const { policies = [] } = context;
  if (!path || policies.length < 2 || !policies.includes(fallback)) return fallback;
  return (
    new PathResolver(fallback, context).writtenAndReal(path, null).findLast(({ owner }) => owner)?.owner?.policy ??
    fallback
  );
}

/** The real paths that an action is known to work in or on. */
function pathsUsed(action: Action, effects: Effects | undefined, resolver: PathResolver): string[] {
  const cwd = resolver.start(action.cwd);
  const real: string[] = [];
  const add = (path: string | null | undefined): void => {
    if (path && path.length <= MAX_PATH) real.push(native(resolver.real(path), resolver.windows));
  };
  // Effects have resolved paths, but on Windows with backslashes.
  const resolved = (path: string | null): string | null | undefined =>
    path && resolver.windows ? resolver.resolve(path, cwd) : path;
  add(cwd);
  if ('paths' in action) for (const path of action.paths) add(resolver.resolve(resolver.expandHome(path), cwd));
  for (const part of effects?.parts ?? []) {
    if (part.cwd !== cwd) add(resolved(part.cwd));
    for (const path of part.reads) add(resolved(path));
    for (const { path } of part.writes) add(resolved(path));
  }
  return real;
}

/** The limits that a neighbour's own settings put on an action that `policy` decides. */
function neighbourLimits(
  { policy: neighbour, settingsFolder }: Neighbour,
  action: Action,
  { policy, context }: PathResolver,
  analysis: Analysis | undefined,
  soFar: Verdict,
): Reason[] {
  const { folder = '', allowAutoApprove } = neighbour;
  // Leaves out open folders inside the neighbour, whose policies would otherwise decide for their paths.
  const policies = context.policies?.filter((open) => open.folder && !containsPath(folder, realPath(open.folder)));
  const forNeighbour = { ...context, policies, planApproved: true };
  const { reasons, parts = [] } = decideLimits(action, neighbour, forNeighbour, analysis);
  const limits = new Set([...reasons, ...parts.flatMap((part) => part.reasons)]);

  const without = (each: Policy): Policy => ({ ...each, allowAutoApprove });
  const needsAutoApprove = (): boolean =>
    decide(action, policy, context, analysis).decision === 'allow' &&
    decide(action, without(policy), { ...context, policies: context.policies?.map(without) }, analysis).decision !==
      'allow';
  if (!allowAutoApprove.value && needsAutoApprove()) {
    limits.add(reasonFor('no-auto-approve', { layer: allowAutoApprove.layer }));
  }
  const unenforced = soFar.reasons.some(({ rule }) => rule === 'sandboxed') && unenforcedLimit(neighbour);
  if (unenforced) limits.add(unenforced);

  // Built-in limits are left out: they were applied already, with the open folder's exceptions.
  // `setting` is removed because its link would open the wrong folder's file.
  return [...limits]
    .filter(({ layer }) => layer === 'workspace' || layer === 'folder')
    .map((reason) => ({
      ...reason,
      setting: undefined,
      message: `${reason.message} The settings of ${settingsFolder} say so.`,
      exception: reason.exception && `Open ${settingsFolder}. ${reason.exception}`,
    }));
}
