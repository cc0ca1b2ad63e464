import * as vscode from 'vscode';
import { AGENT_IDS, WINDOW_VARIABLE, type AgentId } from '../../bridge/message';
import { AGENTS, thisMachine } from '../../connect/agents';
import { geminiFlags } from '../../connect/gemini-rule';
import { findProgram } from '../../connect/health';
import { openFolders } from './listen';
import type { AgentStatus } from './status';

/** The terminals in which Gemini has been told not to ask. */
export function terminalsWithRule(): vscode.Terminal[] {
  return vscode.window.terminals.filter(({ creationOptions }) => {
    return 'shellArgs' in creationOptions && String(creationOptions.shellArgs).includes('gemini-rule.toml');
  });
}

async function pickProgram(status: AgentStatus): Promise<{ agent: AgentId; program: string } | undefined> {
  const items = AGENT_IDS.flatMap((agent) => {
    const program = findProgram(agent, thisMachine());
    const description = { connected: '', disconnected: 'not connected', broken: 'not gated' }[
      status.health(agent).status
    ];
    return program === undefined ? [] : [{ agent, program, label: AGENTS[agent].cli, description }];
  });
  if (items.length > 0) return vscode.window.showQuickPick(items, { title: 'New Conversation' });
  const programs = AGENT_IDS.map((agent) => AGENTS[agent].program).join(', ');
  void vscode.window.showInformationMessage(`No agent's CLI is on the PATH. Countersign looks for ${programs}.`);
  return undefined;
}

/** Whether to go on. An agent that is broken may have to be started to be mended, so that is the person's choice. */
async function mayStart(agent: AgentId, folders: string[], status: AgentStatus): Promise<boolean> {
  const { cli } = AGENTS[agent];
  if (status.health(agent, folders).status === 'disconnected') {
    await vscode.commands.executeCommand('countersign.connect');
  }
  const health = status.health(agent, folders);
  if (health.status !== 'broken') return health.status === 'connected';
  const options = { modal: true, detail: health.message };
  return Boolean(await vscode.window.showWarningMessage(`${cli} is not gated yet.`, options, `Start ${cli}`));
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

  // In an untrusted workspace Gemini may take the editor's word for it, and run no hooks.
  const hookRuns = vscode.workspace.isTrusted && status.health(agent, folders).status === 'connected';
  // The CLI is the terminal's own process: no shell reads its path, and no history keeps the flags for later.
  const terminal = vscode.window.createTerminal({
    name: AGENTS[agent].cli,
    shellPath: program,
    shellArgs: agent === 'gemini' && hookRuns ? geminiFlags(machine) : [],
    cwd: folders[0],
    env: { [WINDOW_VARIABLE]: windowId },
    iconPath: new vscode.ThemeIcon('shield'),
    // After a restart the editor would start it again with the same flags, whatever had changed meanwhile.
    isTransient: agent === 'gemini',
  });
  terminal.show();
}
