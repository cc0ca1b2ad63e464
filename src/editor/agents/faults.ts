// Each known cause of an agent's being ungated, with what mends it.
import * as vscode from 'vscode';
import type { AgentId } from '../../bridge/message';
import { AGENTS } from '../../connect/agents';
import type { Health } from '../../connect/health';
import type { Warning } from '../../views/panel';

export interface Fault extends Warning {
  /** The command that the button runs, with its arguments. */
  readonly command: readonly [string, ...unknown[]];
}

const CONNECT = { fix: 'Connect Agents', command: ['countersign.connect'] } as const;
const HOOK_FOLDER = '~/.copilot/hooks';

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
  return vscode.workspace.getConfiguration('chat').inspect('useHooks')?.defaultValue !== undefined;
}

function settingFault(name: string, cause: string): Fault {
  const inWorkspace = vscode.workspace.getConfiguration().inspect(name)?.workspaceValue !== undefined;
  return {
    id: `agents.${name}`,
    message: `VS Code's agent is not gated: ${cause}`,
    fix: 'Open the Setting',
    command: inWorkspace
      ? ['workbench.action.openWorkspaceSettings', { query: name }]
      : ['workbench.action.openSettings', name],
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
  const chat = vscode.workspace.getConfiguration('chat');
  if (chat.get('useHooks') === false) {
    const set = chat.inspect('useHooks');
    const who = set?.globalValue === false || set?.workspaceValue === false ? 'the setting' : "your organization's";
    return settingFault('chat.useHooks', `${who} chat.useHooks switches hooks off.`);
  }
  if (chat.get<Record<string, unknown> | null>('hookFilesLocations')?.[HOOK_FOLDER] === false) {
    return settingFault('chat.hookFilesLocations', `the setting chat.hookFilesLocations leaves out ${HOOK_FOLDER}.`);
  }
  return undefined;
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
