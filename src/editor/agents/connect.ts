// The dialogs of Connect Agents and Disconnect Agents, and of the first start on a machine.
import * as vscode from 'vscode';
import { AGENT_IDS, type AgentId } from '../../bridge/message';
import { messageOf } from '../../common/errors';
import { stateFolder } from '../../common/state';
import { AGENTS, hookFiles, thisMachine, type Machine } from '../../connect/agents';
import { connect, disconnect } from '../../connect/connect';
import { changeConnections, hasConnectionsFile, readConnections, type Outside } from '../../connect/connections';
import { findProgram, isInstalled, shortPath } from '../../connect/health';
import { inContainer, readConsent, type Consent } from './consent';
import { terminalsWithRule } from './conversation';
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

async function pickInstalled(machine: Machine): Promise<AgentId[] | undefined> {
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
function connectAll({ agents, outside }: Consent): { connected: AgentId[]; problems: string[] } {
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
  const agents = await pickInstalled(machine);
  if (!agents?.length) return;
  const outside = await pickOutside(agents, machine);
  if (!outside || !(await confirm(agents, machine))) return;

  const { connected, problems } = connectAll({ agents, outside });
  status.refresh();
  await showProblems('Not every agent could be connected.', problems);
  if (connected.length > 0) void offerPolicy(connected);
}

async function pickConnected(connected: AgentId[]): Promise<AgentId[] | undefined> {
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
  const agents = await pickConnected(connected);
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

const WELCOMED_KEY = 'agents.welcomed';

/**
 * On a machine where nothing was ever connected or disconnected: connects again what the person agreed to before it
 * was rebuilt, or else opens the walkthrough, once.
 */
export async function welcome(extension: vscode.ExtensionContext, status: AgentStatus): Promise<void> {
  if (hasConnectionsFile(thisMachine().home)) return;
  const consent = readConsent(extension);
  if (consent?.agents.length) {
    const { connected, problems } = connectAll(consent);
    status.refresh();
    if (connected.length > 0) {
      void vscode.window.showInformationMessage(
        `Countersign connected ${namesOf(connected)} again, as you had before.`,
      );
    }
    await showProblems('Countersign could not connect every agent again.', problems);
  } else if (!extension.globalState.get(WELCOMED_KEY)) {
    await extension.globalState.update(WELCOMED_KEY, true);
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.extension.id}#start`);
  }
}

function namesOf(agents: readonly AgentId[]): string {
  return new Intl.ListFormat('en-GB').format(agents.flatMap((agent) => AGENTS[agent].name.split(' and ')));
}

/** A notification would turn brackets in a path into a link. A dialog's detail is only text. */
async function showProblems(title: string, problems: readonly string[]): Promise<void> {
  if (problems.length > 0) await vscode.window.showErrorMessage(title, { modal: true, detail: problems.join('\n\n') });
}
