// Each known cause of an agent's being ungated, with what mends it.
import * as vscode from 'vscode';
import type { AgentId } from '../../bridge/message';
import { AGENTS } from '../../connect/agents';
import type { Health } from '../../connect/health';
import { EDITOR_SWITCHES, type EditorSwitch } from '../../connect/switches/editor';
import type { Warning } from '../../views/panel';

export interface Fault extends Warning {
  /** The command that the button runs, with its arguments. */
  readonly command: readonly [string, ...unknown[]];
}

const CONNECT = { fix: 'Connect Agents', command: ['countersign.connect'] } as const;

export const NOT_CONNECTED: Fault = {
  id: 'agents.none',
  message: 'No agent is connected, so nothing is gated.',
  ...CONNECT,
};

export const BUILT_IN_NOT_CONNECTED: Fault = {
  id: 'agents.built-in',
  message: "VS Code's own agent is not connected, so it is not gated.",
  ...CONNECT,
};

/** Older versions of VS Code, and editors made from them, have no hooks for their own agent. */
export function editorHasHooks(): boolean {
  return vscode.workspace.getConfiguration().inspect('chat.useHooks')?.defaultValue !== undefined;
}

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
    message: `VS Code's agent is not gated: ${isSet ? 'the setting' : "your organization's"} ${key} ${effect}.`,
    fix: 'Open the Setting',
    command:
      workspaceValue === undefined
        ? ['workbench.action.openSettings', key]
        : ['workbench.action.openWorkspaceSettings', { query: key }],
  };
}

/** Why the editor would not run the hook for its own agent. */
export function editorFault(): Fault | undefined {
  if (!editorHasHooks()) return undefined;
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
  const { name, cli } = AGENTS[agent];
  const fault = {
    id: `agents.${agent}`,
    message: `${name} ${name === cli ? 'is' : 'are'} not gated. ${health.message}`,
  };
  if (health.reconnect) return { ...fault, ...CONNECT };
  if (health.file) return { ...fault, fix: 'Open the File', command: ['vscode.open', vscode.Uri.file(health.file)] };
  return { ...fault, fix: 'New Conversation', command: ['countersign.newConversation'] };
}

/** Something of Countersign's own failed. */
export function ownFault(id: string, message: string): Fault {
  return { id: `agents.${id}`, message, fix: 'Reload Window', command: ['workbench.action.reloadWindow'] };
}
