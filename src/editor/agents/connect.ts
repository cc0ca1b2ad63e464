import * as vscode from 'vscode';
import { stateFolder } from '../../bridge/home';
import { AGENT_IDS, type AgentId } from '../../bridge/message';
import { messageOf } from '../../common/errors';
import { AGENTS, hookFiles, thisMachine, type Machine } from '../../connect/agents';
import { shortPath } from '../../connect/causes';
import { connect } from '../../connect/connect';
import { changeConnections, readConnections, type Outside } from '../../connect/connections';
import { findProgram, isInstalled } from '../../connect/health';
import { inContainer, type Consent } from './consent';
import { namesOf, showProblems } from './words';
import type { AgentStatus } from './status';

const TITLE = 'Connect Agents';
const OUTSIDE: readonly (vscode.QuickPickItem & { outside: Outside })[] = [
  { outside: 'cards', label: 'Show cards', detail: 'It waits for your answer in the editor, like any other agent.' },
  {
    outside: 'limits',
    label: 'Apply only the limits',
    detail: 'What the policy forbids is denied. For the rest it asks in its own terminal, as it does now.',
  },
];

function filesOf(agent: AgentId, machine: Machine): string[] {
  return hookFiles(agent, machine).map((file) => shortPath(file, machine));
}

async function pickAgents(machine: Machine): Promise<AgentId[] | undefined> {
  const found = AGENT_IDS.filter((agent) => isInstalled(agent, machine));
  if (found.length === 1) return found;
  const items = found.map((agent) => ({
    agent,
    label: AGENTS[agent].name,
    description: filesOf(agent, machine).join(', '),
    picked: true,
  }));
  const options = { title: TITLE, placeHolder: 'These agents are installed. Choose those to connect.' };
  const picked = await vscode.window.showQuickPick(items, { ...options, canPickMany: true, ignoreFocusOut: true });
  return picked?.map((item) => item.agent);
}

async function pickOutside(agents: readonly AgentId[], machine: Machine): Promise<Outside | undefined> {
  const { outside } = readConnections(machine.home);
  if (agents.every((agent) => agent === 'copilot' && !findProgram(agent, machine))) return outside;
  const items = [...OUTSIDE].sort((a, b) => Number(b.outside === outside) - Number(a.outside === outside));
  const placeHolder = 'When you start a CLI outside the editor, in a folder that is open here:';
  return (await vscode.window.showQuickPick(items, { title: TITLE, placeHolder, ignoreFocusOut: true }))?.outside;
}

async function confirm(agents: readonly AgentId[], machine: Machine): Promise<boolean> {
  const files = agents.flatMap((agent) => filesOf(agent, machine));
  const detail = [
    `Countersign adds its hook to:\n${files.join('\n')}`,
    `The rest of each file stays as it is. Countersign keeps its own files in ${shortPath(stateFolder(machine.home), machine)}, and "Disconnect Agents" takes the hooks out again.`,
    ...(agents.includes('codex') ? ['Codex will skip the hook until you trust it there, with /hooks.'] : []),
    ...(inContainer() ? ['The hooks are added again whenever a container of yours is built anew.'] : []),
  ].join('\n\n');
  const question = `Connect ${namesOf(agents)}?`;
  return (await vscode.window.showInformationMessage(question, { modal: true, detail }, 'Connect')) === 'Connect';
}

/** Connects each agent that can be, and says what stopped the others. */
export function connectAll({ agents, outside }: Consent): { connected: AgentId[]; problems: string[] } {
  const machine = thisMachine();
  changeConnections(machine.home, () => ({ outside }));
  const problems: string[] = [];
  const connected = agents.filter((agent) => {
    try {
      connect(agent, machine);
      return true;
    } catch (error) {
      problems.push(messageOf(error));
      return false;
    }
  });
  return { connected, problems };
}

async function offerPolicy(connected: readonly AgentId[]): Promise<void> {
  const message = `Connected ${namesOf(connected)}. A CLI that is already running needs a restart. A starting policy lets routine commands run without a card.`;
  if (await vscode.window.showInformationMessage(message, 'Set Up Policy')) {
    await vscode.commands.executeCommand('countersign.setUpPolicy');
  }
}

export async function connectAgents(status: AgentStatus): Promise<void> {
  const machine = thisMachine();
  const agents = await pickAgents(machine);
  if (!agents?.length) return;
  const outside = await pickOutside(agents, machine);
  if (!outside || !(await confirm(agents, machine))) return;

  const { connected, problems } = connectAll({ agents, outside });
  status.refresh();
  await showProblems('Not every agent could be connected.', problems);
  if (connected.length > 0) void offerPolicy(connected);
}
