// Chooses the window that a hook's request goes to, and waits for it while it reloads.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { AgentId } from '../agents/constants';
import { depthIn, realPath, selfAndParents } from '../common/paths';
import { connectionsFile } from '../common/state';
import { BACKGROUND } from './background';
import { exchange } from './client';
import { readFields, readText, textOf, type Fields } from './json';
import { isBuiltInAgent, NO_PROMPTS_VARIABLE, refusal, WINDOW_VARIABLE, type HookReply } from './message';
import * as registry from './registry';
import type { Registration, SessionWindow } from './registry';
import { workspaceRoots } from './workspace-roots';

export interface Caller {
  readonly stateFolder: string;
  /** Where the agent is, the most likely first. */
  readonly folders: readonly string[];
  readonly session: string | undefined;
  /** The id of the window that started the agent. */
  readonly starter: string | undefined;
  /** An editor started it, though perhaps without saying which window. */
  readonly inEditor: boolean;
  /** It is the window's own agent, whose calls cannot run once that window is closed or reloaded. */
  readonly builtIn: boolean;
  /** Its own prompts are off, so a call cannot be left to them. */
  readonly neverPrompts: boolean;
}

/** The process that the agent started. */
interface HookProcess {
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
  readonly stateFolder: string;
}

function isFromEditor(env: HookProcess['env']): boolean {
  // VS Code's Copilot, Claude and Codex harnesses get none of its own variables.
  const isHarness = env.AI_AGENT === 'github_copilot_vscode_agent';
  return isHarness || env.TERM_PROGRAM === 'vscode' || 'VSCODE_PID' in env || 'VSCODE_ESM_ENTRYPOINT' in env;
}

export function callerOf(agent: AgentId, payload: Fields, { env, cwd, stateFolder }: HookProcess): Caller {
  return {
    stateFolder,
    // A payload's folder may be one that the agent changed to. The hook's own is where the session began.
    folders: [textOf(payload.cwd), ...workspaceRoots(payload), textOf(env.CLAUDE_PROJECT_DIR), cwd].filter(
      (folder) => folder !== undefined,
    ),
    // A child of Copilot has a session id of its own, and belongs in its parent's window.
    session: [payload.parentAgentId, payload.session_id, payload.sessionId, payload.conversation_id]
      .map(textOf)
      .find(Boolean),
    starter: textOf(env[WINDOW_VARIABLE]),
    inEditor: isFromEditor(env),
    builtIn: isBuiltInAgent({ agent, payload }),
    neverPrompts: NO_PROMPTS_VARIABLE in env,
  };
}

/** How long a window may run without taking a connection, as when very many arrive at once. */
const BUSY_MS = 5000;
/** How long a session's own window has to reload, before another may take the session without its step count. */
const TAKEOVER_MS = 10_000;
/** How long any window has to appear, after the session's own went away. */
const REOPEN_MS = 30_000;
const RETRY_MS = 200;
const ASK_TO_REOPEN = 'Ask the person to reopen the folder in the editor, or to run "countersign watch" in it.';

/** The windows to try, best first. Lazy, because the first nearly always answers. */
function* candidates(
  stateFolder: string,
  own: string[],
  folders: string[],
  tryOthers: () => boolean,
  mayServe: (id: string) => boolean,
): Iterable<Registration> {
  for (const id of own) {
    const window = registry.readRegistration(stateFolder, id);
    if (window) yield window;
    if (!tryOthers()) return;
  }
  const others = registry.readRegistrations(stateFolder).filter(({ id }) => !own.includes(id) && mayServe(id));
  for (const folder of folders) yield* windowsHolding(folder, others);
}

/** A denial, if one of these windows is open and might have the call, but its registration cannot be read. */
async function refusalForDamage(stateFolder: string, ids: readonly string[]): Promise<HookReply | undefined> {
  for (const id of ids) {
    if (!(await registry.isOpenButDamaged(stateFolder, id))) continue;
    const file = registry.registrationFile(stateFolder, id);
    const advice = `Try again in ${registry.RENEW_MS / 1000} seconds, then ask the person to reload the window.`;
    return refusal(`the registration of an editor window, ${file}, is damaged. ${advice}`);
  }
  return undefined;
}

/** The background runtime's reply, or nothing if the person has not chosen to have one. */
export type AskBackground = (
  session: SessionWindow | undefined,
  interrupted: boolean,
) => Promise<HookReply | undefined>;

/** Finds the caller's window and gets its reply. Nothing means that only the limits apply. */
export async function askWindow(
  caller: Caller,
  request: Buffer,
  askBackground?: AskBackground,
): Promise<HookReply | undefined> {
  const { stateFolder, session, starter } = caller;
  const stored = session === undefined ? undefined : registry.readSessionWindow(stateFolder, session);
  const sessionWindow = stored === 'damaged' ? undefined : stored;
  const folders = [...(sessionWindow ? [sessionWindow.cwd] : []), ...caller.folders];
  let own = [...new Set([starter, sessionWindow?.window])]
    .filter((id) => id !== undefined)
    .filter((id) => id !== BACKGROUND);
  const knowsEditor = caller.inEditor || stored === 'damaged' || !own.every(registry.isWatch);
  const avoidsEditor = !knowsEditor && readFields(connectionsFile(stateFolder))?.outside === 'limits';
  const mayServe = (id: string): boolean => !avoidsEditor || registry.isWatch(id);

  let dropped: { socket: string; at: number } | undefined;
  let busySince: number | undefined;
  const goneFor = (): number =>
    dropped ? Date.now() - dropped.at : registry.registrationAge(stateFolder, own[0] ?? '');
  // `countersign watch` does not reload, so there is no reason to wait for it.
  const mayTakeOver = (): boolean =>
    !(caller.builtIn && starter !== undefined) && (own.every(registry.isWatch) || goneFor() >= TAKEOVER_MS);
  const inBackground = async (): Promise<HookReply | undefined> =>
    caller.builtIn || caller.neverPrompts ? undefined : askBackground?.(sessionWindow, dropped !== undefined);
  const bindTo = (window: Registration): void => {
    if (session === undefined || (sessionWindow?.window === window.id && !dropped)) return;
    const cwd = folders.find((folder) => windowsHolding(folder, [window]).length > 0) ?? folders[0];
    registry.bind(stateFolder, session, { window: window.id, cwd: realPath(cwd ?? '.') });
  };

  for (;;) {
    const damage = await refusalForDamage(stateFolder, own);
    if (damage) return damage;
    let busy = false;
    for (const window of candidates(stateFolder, own, folders, mayTakeOver, mayServe)) {
      const { id, socket } = window;
      const result = await exchange(socket, request, () => bindTo(window));
      if (typeof result === 'object') return result;
      if (result === 'dropped') {
        // A window that drops every request must not keep the wait alive for ever.
        if (socket !== dropped?.socket) dropped = { socket, at: Date.now() };
        own = [id];
        break;
      }
      busy = !dropped && registry.isAlive(stateFolder, window);
      if (busy) break;
    }
    if (busy) {
      busySince ??= Date.now();
      if (Date.now() - busySince >= BUSY_MS) {
        return refusal("the editor's window is running but cannot be reached. Ask the person to reload it.");
      }
    } else if (own.length === 0) {
      if (session === undefined || stored !== 'damaged')
        return (
          (await refusalForDamage(stateFolder, registry.windowIds(stateFolder).filter(mayServe))) ?? inBackground()
        );
      const file = registry.sessionWindowFile(stateFolder, session);
      return refusal(`the record of this session's window, ${file}, is damaged. ${ASK_TO_REOPEN}`);
    } else {
      const reply = mayTakeOver() ? await inBackground() : undefined;
      if (reply) return reply;
      if (goneFor() >= REOPEN_MS) return refusal(`this session's window is gone. ${ASK_TO_REOPEN}`);
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** For a path in a linked git worktree, the same path in the main one. Any other path is kept. */
function inMainWorktree(path: string): string {
  const top = selfAndParents(path).find((folder) => existsSync(join(folder, '.git')));
  if (top === undefined) return path;
  const link = /^gitdir: (.+)/.exec(readText(join(top, '.git')) ?? '')?.[1];
  // A submodule has a link too, but no commondir.
  const common = link && readText(resolve(top, link, 'commondir'))?.trim();
  if (!link || !common) return path;
  const repository = realPath(resolve(top, link, common));
  return join(basename(repository) === '.git' ? dirname(repository) : repository, relative(top, path));
}

/** The windows that have a folder holding `cwd`: the longest match first, then the one used last. */
export function windowsHolding(cwd: string, windows: readonly Registration[]): Registration[] {
  if (windows.length === 0) return [];
  const path = realPath(cwd);
  const mainPath = inMainWorktree(path);
  // The extra 0.5 ranks a window on the worktree itself before one on its repository.
  const distance = (folder: string): number =>
    Math.min(depthIn(folder, path), depthIn(inMainWorktree(folder), mainPath) + 0.5);
  return windows
    .map((window) => ({ window, distance: Math.min(...window.folders.map(distance)) }))
    .filter((match) => match.distance < Infinity)
    .sort((a, b) => a.distance - b.distance || b.window.focusedAt - a.window.focusedAt)
    .map((match) => match.window);
}
