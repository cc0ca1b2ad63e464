// The dialogs of Connect Agents and Disconnect Agents, and of the first start on a machine.
import * as vscode from 'vscode';
import { AGENT_IDS, type AgentId } from '../../agents/constants';
import type { Machine } from '../../agents/descriptor';
import { attempt, messageOf } from '../../common/errors';
import { BUILT_IN, namesOf, thisMachine } from '../../connect/agents';
import { connect, disconnect } from '../../connect/connect';
import { changeConnections, hasConnectionsFile, readConnections, type Outside } from '../../connect/connections';
import { findOnPath, isInstalled } from '../../connect/health';
import { ADDS_HOOK, NEEDS_RESTART, nextSteps, shortHookFiles, STARTING_POLICY, whatStays } from '../../connect/wording';
import { inContainer, readConsent, type Consent } from './consent';
import { terminalsWithoutPrompts } from './conversation';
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

type AgentItem = vscode.QuickPickItem & { agent: AgentId };
const itemOf = (agent: AgentId): AgentItem => ({ agent, label: namesOf(agent), picked: true });

async function pickAgents(items: AgentItem[], options: vscode.QuickPickOptions): Promise<AgentId[]> {
  if (items.length === 1) return items.map((item) => item.agent);
  const picked = await vscode.window.showQuickPick(items, { ...options, canPickMany: true });
  return picked?.map((item) => item.agent) ?? [];
}

async function pickOutside(agents: readonly AgentId[], machine: Machine): Promise<Outside | undefined> {
  const { outside } = readConnections(machine.home);
  if (agents.every((agent) => agent === BUILT_IN && !findOnPath(agent, machine))) return outside;
  const items = [...OUTSIDE].sort((a, b) => Number(b.outside === outside) - Number(a.outside === outside));
  const placeHolder = 'When you start a CLI outside the editor, in a folder that is open here:';
  return (await vscode.window.showQuickPick(items, { title: TITLE, placeHolder, ignoreFocusOut: true }))?.outside;
}

async function confirm(agents: readonly AgentId[], machine: Machine): Promise<boolean> {
  const files = agents.flatMap((agent) => shortHookFiles(agent, machine));
  const detail = [
    `${ADDS_HOOK}\n${files.join('\n')}`,
    whatStays(machine, 'Disconnect Agents'),
    ...nextSteps(agents),
    ...(inContainer() ? ['The hooks are added again whenever a container of yours is rebuilt.'] : []),
  ].join('\n\n');
  const question = `Connect ${namesOf(...agents)}?`;
  return (await vscode.window.showInformationMessage(question, { modal: true, detail }, 'Connect')) === 'Connect';
}

/** Connects each agent that it can, and shows what stopped the others. */
async function connectAll({ agents, outside }: Consent, status: AgentStatus, failure: string): Promise<AgentId[]> {
  changeConnections(thisMachine().home, () => ({ outside }));
  const problems = new Map<AgentId, string>();
  for (const agent of agents) {
    const note = (error: unknown): unknown => problems.set(agent, messageOf(error));
    attempt(() => connect(agent, thisMachine()), note);
  }
  status.refresh();
  await showProblems(failure, [...problems.values()]);
  return agents.filter((agent) => !problems.has(agent));
}

async function offerPolicy(connected: readonly AgentId[]): Promise<void> {
  const message = `Connected ${namesOf(...connected)}. ${NEEDS_RESTART} ${STARTING_POLICY}`;
  if (await vscode.window.showInformationMessage(message, 'Set Up Policy')) {
    await vscode.commands.executeCommand('countersign.setUpPolicy');
  }
}

export async function connectAgents(status: AgentStatus): Promise<void> {
  const machine = thisMachine();
  const installed = AGENT_IDS.filter((agent) => isInstalled(agent, machine));
  const items = installed.map((agent) => ({
    ...itemOf(agent),
    description: shortHookFiles(agent, machine).join(', '),
  }));
  const placeHolder = 'These agents are installed. Choose those to connect.';
  const agents = await pickAgents(items, { title: TITLE, placeHolder, ignoreFocusOut: true });
  if (agents.length === 0) return;
  const outside = await pickOutside(agents, machine);
  if (!outside || !(await confirm(agents, machine))) return;

  const connected = await connectAll({ agents, outside }, status, 'Not every agent could be connected.');
  if (connected.length > 0) void offerPolicy(connected);
}

export async function disconnectAgents(status: AgentStatus): Promise<void> {
  const connected = AGENT_IDS.filter((agent) => status.health(agent).status !== 'disconnected');
  if (connected.length === 0) return void vscode.window.showInformationMessage('No agent is connected.');
  const agents = await pickAgents(connected.map(itemOf), { title: 'Disconnect Agents' });
  if (agents.length === 0) return;

  const closing = agents
    .filter((agent) => terminalsWithoutPrompts(agent).length > 0)
    .map((agent) => ` ${namesOf(agent)} is closed in the terminals where it leaves all asking to Countersign.`);
  const detail = `The hooks are removed, and neither cards nor limits apply any more, in any window.${closing.join('')}`;
  const question = `Disconnect ${namesOf(...agents)}?`;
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
    const connected = await connectAll(consent, status, 'Countersign could not connect every agent again.');
    const message = `Countersign connected ${namesOf(...connected)} again, as you had before.`;
    if (connected.length > 0) void vscode.window.showInformationMessage(message);
  } else if (!extension.globalState.get(WELCOMED_KEY)) {
    await extension.globalState.update(WELCOMED_KEY, true);
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.extension.id}#start`);
  }
}

/** A notification would turn brackets in a path into a link. A dialog's detail is only text. */
async function showProblems(title: string, problems: readonly string[]): Promise<void> {
  if (problems.length > 0) await vscode.window.showErrorMessage(title, { modal: true, detail: problems.join('\n\n') });
}
