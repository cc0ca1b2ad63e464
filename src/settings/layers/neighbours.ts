// A folder's settings limit what happens in it, also for an agent whose window is on another folder, above or below.
import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { containsPath, realPath, selfAndParents } from '../../common/paths';
import type { Action } from '../../policy/action';
import type { Context } from '../../policy/context';
import { decide, decideLimits } from '../../policy/decide';
import { effectsOf } from '../../policy/commands/effects';
import type { Policy } from '../../policy/policy';
import { reasonFor } from '../../policy/reason';
import type { Reason } from '../../policy/verdict';
import { hasPolicy, storedPolicy } from './stored';
import { inMainCheckout, type Governed } from '../files/worktrees';

/** No system opens a longer path. */
const MAX_PATH = 4096;

/** The real paths that an action is known to work in or on. */
function placesOf(action: Action, policy: Policy, context: Context): string[] {
  const { cwd } = action;
  const named = 'paths' in action ? action.paths.map((path) => (cwd ? resolve(cwd, path) : path)) : [];
  const parts = action.kind === 'command' ? effectsOf(action, policy, context).parts : [];
  const used = parts.flatMap((part) => [part.cwd, ...part.reads, ...part.writes.map(({ path }) => path)]);
  return [...new Set([cwd, ...named, ...used])].flatMap((path) =>
    path && path.length <= MAX_PATH && isAbsolute(path) ? realPath(path) : [],
  );
}

function neighboursOf(action: Action, policy: Policy, context: Context, stateFolder: string): Governed[] {
  const open = [policy, ...(context.policies ?? [])].flatMap(({ folder }) => folder ?? []);
  const isOpen = (folder: string): boolean =>
    open.some((each) => realPath(each) === folder) ||
    open.some((each) => context.files.worktrees(each).map(realPath).includes(folder));
  const folders = [...new Set(placesOf(action, policy, context).flatMap(selfAndParents))];
  return [...folders.map((folder) => ({ folder, settingsOf: folder })), ...inMainCheckout(folders)]
    .filter(({ settingsOf }) => ['.vscode', '.git'].some((mark) => existsSync(join(settingsOf, mark))))
    .filter(({ folder, settingsOf }) => !isOpen(folder) && !isOpen(settingsOf) && hasPolicy(settingsOf, stateFolder));
}

function limitsOf(neighbour: Policy, settingsOf: string, action: Action, policy: Policy, context: Context): Reason[] {
  const { folder = '', allowAutoApprove } = neighbour;
  // An open folder inside the neighbour must not take its paths away from it.
  const policies = context.policies?.filter((other) => other.folder && !containsPath(folder, realPath(other.folder)));
  const { reasons, parts = [] } = decideLimits(action, neighbour, { ...context, policies, planApproved: true });
  const own = new Set([...reasons, ...parts.flatMap((part) => part.reasons)]);

  const without = (each: Policy): Policy => ({ ...each, allowAutoApprove });
  const reliesOnAuto = (): boolean =>
    decide(action, policy, context).decision === 'allow' &&
    decide(action, without(policy), { ...context, policies: context.policies?.map(without) }).decision !== 'allow';
  if (!allowAutoApprove.value && reliesOnAuto()) {
    own.add(reasonFor('no-auto-approve', { layer: allowAutoApprove.layer }));
  }

  // The built-in limits have been applied with the open folder's exceptions, and a link would open the wrong file.
  return [...own]
    .filter(({ layer }) => layer === 'workspace' || layer === 'folder')
    .map((reason) => ({
      ...reason,
      setting: undefined,
      message: `${reason.message} The settings of ${settingsOf} say so.`,
      exception: reason.exception && `Open ${settingsOf}. ${reason.exception}`,
    }));
}

/** The limits of each folder with a policy that the action reaches into, other than those of `policy` and the window. */
export function neighbourLimits(asked: Action, policy: Policy, context: Context, stateFolder: string): Reason[] {
  const action = { ...asked, cwd: asked.cwd === undefined ? (policy.folder ?? null) : asked.cwd };
  return neighboursOf(action, policy, context, stateFolder).flatMap(({ folder, settingsOf }) =>
    limitsOf({ ...storedPolicy(settingsOf, stateFolder), folder }, settingsOf, action, policy, context),
  );
}
