// Each known reason why an agent is not gated, with the command that fixes it.
import * as vscode from 'vscode';
import type { AgentId } from '../../agents/constants';
import { AGENTS, BUILT_IN, BUILT_IN_NAME, LOCAL_AGENT_NAME, namesOf } from '../../connect/agents';
import { EDITOR_SWITCHES, readsHookFolder, type EditorSwitch } from '../../connect/editor-switches';
import { describeBroken, type Health } from '../../connect/health';
import { isEnforced } from '../../connect/managed';
import { NONE_CONNECTED } from '../../connect/wording';
import type { AgentView, Warning } from '../../views/panel';
import { showingErrors } from '../ui';

export interface Fault extends Warning {
  /** The command that the button runs, with its arguments. */
  readonly command: readonly [string, ...unknown[]];
}

const CONNECT = { fix: 'Connect Agents', command: ['countersign.connect'] } as const;

export function connectionFault(connected: readonly AgentId[]): Fault | undefined {
  if (connected.length === 0) return { id: 'agents.none', message: NONE_CONNECTED, ...CONNECT };
  if (connected.includes(BUILT_IN) || !editorHasHooks()) return undefined;
  return { id: 'agents.built-in', message: "VS Code's own agent is not connected, so it is not gated.", ...CONNECT };
}

/** Older versions of VS Code, and editors forked from them, do not run the hook for their own agent. */
function editorHasHooks(): boolean {
  return readsHookFolder(vscode.workspace.getConfiguration().inspect('chat.hookFilesLocations')?.defaultValue);
}

const TOO_OLD: Fault = {
  id: 'agents.too-old',
  message: "VS Code's agent is not gated: that needs VS Code 1.112 or later.",
  fix: 'Get VS Code',
  command: ['vscode.open', vscode.Uri.parse('https://code.visualstudio.com/download')],
};

/** The settings that keep the editor from running the hook, by their values in force. */
export function editorSwitches(): EditorSwitch[] {
  const settings = vscode.workspace.getConfiguration();
  return editorHasHooks() ? EDITOR_SWITCHES.filter(({ key, isOff }) => isOff(settings.get(key))) : [];
}

function settingFault({ key, isOff, effect }: EditorSwitch): Fault {
  const { globalValue, workspaceValue } = vscode.workspace.getConfiguration().inspect(key) ?? {};
  const isSet = [globalValue, workspaceValue].some((value) => value !== undefined && isOff(value));
  return {
    id: `agents.${key}`,
    message: `VS Code's agent is not gated: ${isSet ? 'the setting' : "your organisation's"} ${key} ${effect}.`,
    fix: 'Open the Setting',
    command:
      workspaceValue === undefined
        ? ['workbench.action.openSettings', key]
        : ['workbench.action.openWorkspaceSettings', { query: key }],
  };
}

/** Why the editor would not run the hook for its own agent. */
export function editorFault(): Fault | undefined {
  // Without that extension, such an editor has no agent of VS Code's.
  if (!editorHasHooks()) return vscode.extensions.getExtension('GitHub.copilot-chat') && TOO_OLD;
  if (!vscode.workspace.isTrusted) {
    return {
      id: 'agents.untrusted',
      message: "VS Code's agent is not gated: VS Code runs no hooks in a workspace that is not trusted.",
      fix: 'Manage Workspace Trust',
      command: ['workbench.trust.manage'],
    };
  }
  return editorSwitches().map(settingFault)[0];
}

export function agentFault(agent: AgentId, health: Health): Fault | undefined {
  if (health.status !== 'broken') return undefined;
  const fault = { id: `agents.${agent}`, message: describeBroken(agent, health) };
  if (health.reconnect) return { ...fault, ...CONNECT };
  if (health.file) return { ...fault, fix: 'Open the File', command: ['vscode.open', vscode.Uri.file(health.file)] };
  return { ...fault, fix: 'New Conversation', command: ['countersign.newConversation'] };
}

/** An agent's rows in the panel. Agents that share a hook share a row, unless they can differ in whether it runs. */
export function viewsOf(agent: AgentId, found: Health, editor: Fault | undefined): AgentView[] {
  if (agent !== BUILT_IN) return [viewOf(agent, found, editor)];
  const isCliEnforced = isEnforced(agent);
  const cli = viewOf(agent, isCliEnforced ? { status: 'connected' } : found, undefined, AGENTS[agent].name);
  if (!editorHasHooks()) {
    return editor ? [{ name: BUILT_IN_NAME, status: 'broken', detail: editor.message }, cli] : [cli];
  }
  if (isCliEnforced) return [viewOf(agent, found, editor, LOCAL_AGENT_NAME), cli];
  if (found.status !== 'broken' || !found.cliOnly) return [viewOf(agent, found, editor)];
  return [viewOf(agent, { status: 'connected' }, editor, LOCAL_AGENT_NAME), cli];
}

/** `editor` is why the editor would not run the hook for its own agent. */
function viewOf(agent: AgentId, found: Health, editor: Fault | undefined, name = namesOf(agent)): AgentView {
  if (found.status === 'broken') return { name, status: 'broken', detail: found.message };
  if (found.status === 'disconnected') return { name, status: found.status };
  if (agent !== BUILT_IN) return { name, status: found.status, detail: found.advice };
  if (editor) return { name, status: 'broken', detail: editor.message };
  const detail = editorHasHooks() ? found.advice : 'This editor does not run the hook for its own agent.';
  return { name, status: 'connected', detail };
}

/** Something of Countersign's own failed. */
export function ownFault(id: string, message: string): Fault {
  return { id: `agents.${id}`, message, fix: 'Reload Window', command: ['workbench.action.reloadWindow'] };
}

const STALE_HOOKS = ownFault('stale-hooks', "VS Code's agent may not be gated until you reload the window.");

const FULL_NAMES = EDITOR_SWITCHES.map(({ key }) => key).filter((key) => key.includes('.'));

/**
 * VS Code reloads hooks only when one of their settings changes under its full name. After `"chat": { "useHooks": false }`
 * is removed, the setting reads as on but the hooks stay off. Notifies of that, and gives the fault while it lasts.
 */
export function watchStaleHooks(
  extension: vscode.ExtensionContext,
  isConnected: () => boolean,
): () => Fault | undefined {
  const isOff = (): boolean => editorSwitches().length > 0;
  const notify = async (): Promise<unknown> =>
    (await vscode.window.showErrorMessage(STALE_HOOKS.message, 'Reload Window')) &&
    vscode.commands.executeCommand(...STALE_HOOKS.command);
  let wasOff = isOff();
  let isStale = false;
  extension.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => {
      const wasStale = isStale;
      const noticed = FULL_NAMES.some((key) => change.affectsConfiguration(key));
      wasOff = isOff() || (wasOff && !noticed);
      isStale = wasOff && !isOff();
      if (isStale && !wasStale && isConnected()) void showingErrors(notify);
    }),
  );
  return () => (isStale ? STALE_HOOKS : undefined);
}
