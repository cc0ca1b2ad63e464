import * as vscode from 'vscode';
import { AGENT_IDS, type AgentId } from '../../bridge/message';
import { AGENTS, thisMachine } from '../../connect/agents';
import { disconnect } from '../../connect/connect';
import { terminalsWithRule } from './conversation';
import { namesOf, showProblems } from './words';
import type { AgentStatus } from './status';

async function pickAgents(connected: AgentId[]): Promise<AgentId[] | undefined> {
  if (connected.length === 1) return connected;
  const items = connected.map((agent) => ({ agent, label: AGENTS[agent].name, picked: true }));
  const picked = await vscode.window.showQuickPick(items, { title: 'Disconnect Agents', canPickMany: true });
  return picked?.map((item) => item.agent);
}

export async function disconnectAgents(status: AgentStatus): Promise<void> {
  const connected = AGENT_IDS.filter((agent) => status.health(agent).status !== 'disconnected');
  if (connected.length === 0) {
    void vscode.window.showInformationMessage('No agent is connected.');
    return;
  }
  const agents = await pickAgents(connected);
  if (!agents?.length) return;

  const terminals = agents.includes('gemini') ? terminalsWithRule() : [];
  const detail = [
    'The hooks are removed, and neither cards nor limits apply any more, in any window.',
    ...(terminals.length > 0
      ? ['Gemini CLI is closed in the terminals where it leaves all asking to Countersign.']
      : []),
  ].join(' ');
  const question = `Disconnect ${namesOf(agents)}?`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Disconnect'))) return;

  const { problems } = disconnect(thisMachine(), agents.length === connected.length ? AGENT_IDS : agents);
  status.refresh();
  await showProblems('Not every hook could be removed.', problems);
}
