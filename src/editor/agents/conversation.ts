import * as vscode from 'vscode';
import { AGENT_IDS, type AgentId } from '../../agents/constants';
import { NO_PROMPTS_VARIABLE, WINDOW_VARIABLE } from '../../bridge/message';
import { AGENTS, noPromptFlags, programOf, thisMachine } from '../../connect/agents';
import { findOnPath } from '../../connect/health';
import { openFolders } from './listen';
import type { AgentStatus } from './status';

const DESCRIPTIONS = { connected: '', disconnected: 'not connected', broken: 'not gated' };

/** The terminals in which the agent was started with its own prompts turned off. */
export function terminalsWithoutPrompts(agent: AgentId): vscode.Terminal[] {
  const file = AGENTS[agent].noPrompts?.file;
  return vscode.window.terminals.filter(
    ({ creationOptions: options }) => file && 'shellArgs' in options && String(options.shellArgs).includes(file),
  );
}

async function pickProgram(status: AgentStatus): Promise<{ agent: AgentId; program: string } | undefined> {
  const items = AGENT_IDS.flatMap((agent) => {
    const program = findOnPath(agent, thisMachine());
    const description = DESCRIPTIONS[status.health(agent).status];
    return program === undefined ? [] : [{ agent, program, label: AGENTS[agent].name, description }];
  });
  if (items.length > 0) return vscode.window.showQuickPick(items, { title: 'New Conversation' });
  const message = `No agent's CLI is on the PATH. Countersign looks for ${AGENT_IDS.map(programOf).join(', ')}.`;
  return void vscode.window.showInformationMessage(message);
}

/** Whether to go on. An ungated agent may have to be started to be fixed, so the person chooses. */
async function mayStart(agent: AgentId, folders: string[], status: AgentStatus): Promise<boolean> {
  const { name } = AGENTS[agent];
  if (status.health(agent, folders).status === 'disconnected') {
    await vscode.commands.executeCommand('countersign.connect');
  }
  const health = status.health(agent, folders);
  if (health.status !== 'broken') return health.status === 'connected';
  const options = { modal: true, detail: health.message };
  return Boolean(await vscode.window.showWarningMessage(`${name} is not gated yet.`, options, `Start ${name}`));
}

export async function newConversation(windowId: string, status: AgentStatus): Promise<void> {
  const picked = await pickProgram(status);
  if (!picked) return;
  const { agent, program } = picked;
  const open = openFolders();
  const cwd = open.length > 1 ? (await vscode.window.showWorkspaceFolderPick())?.uri.fsPath : open[0];
  if (open.length > 1 && cwd === undefined) return;
  const machine = thisMachine();
  const folders = [cwd ?? machine.home];
  if (!(await mayStart(agent, folders, status))) return;

  // In a workspace that the editor does not trust, an agent may run no hooks.
  const hookRuns = vscode.workspace.isTrusted && status.health(agent, folders).status === 'connected';
  const flags = hookRuns ? noPromptFlags(agent, machine) : [];
  // The CLI is the terminal's own process: no shell reads its path, and no history keeps the flags for later.
  const terminal = vscode.window.createTerminal({
    name: AGENTS[agent].name,
    shellPath: program,
    shellArgs: flags,
    cwd: folders[0],
    env: { [WINDOW_VARIABLE]: windowId, ...(flags.length > 0 && { [NO_PROMPTS_VARIABLE]: '1' }) },
    iconPath: new vscode.ThemeIcon('shield'),
    // After a restart the editor would start it again with the same flags, whatever had changed meanwhile.
    isTransient: AGENTS[agent].noPrompts !== undefined,
  });
  terminal.show();
}
