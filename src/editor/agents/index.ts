import * as vscode from 'vscode';
import { WINDOW_VARIABLE } from '../../bridge/home';
import type { AgentId } from '../../bridge/message';
import type { Relay } from '../../bridge/serve';
import { messageOf } from '../../common/errors';
import type { Entrance } from '../../gate/event';
import type { Shell } from '../../policy/action';
import { command } from '../report';
import type { Services } from '../services';
import { listen, windowId } from './listen';

function terminalShell(): Shell {
  if (/(pwsh|powershell)(\.exe)?$/i.test(vscode.env.shell)) return 'powershell';
  return /cmd\.exe$/i.test(vscode.env.shell) ? 'cmd' : 'bash';
}

export function registerAgents(services: Services, gate: Entrance): void {
  const { extension, panel, output } = services;
  const id = windowId(extension);
  // The built-in agent shares this process, so its hooks inherit the variable.
  process.env[WINDOW_VARIABLE] = id;
  extension.environmentVariableCollection.description = "Sends the cards of a terminal's agents to this window";
  extension.environmentVariableCollection.replace(WINDOW_VARIABLE, id);

  const onError = (error: unknown): void => output.error(`Agents: ${messageOf(error)}`);
  // The rest reads every agent's settings, which can wait until activation is over.
  const later = new Promise((resolve) => setTimeout(resolve));
  const status = later.then(async () => (await import('./status')).watchAgents(services));
  const onSeen = (agent: AgentId): void => void status.then((each) => each.seen(agent));

  let loaded: Promise<Relay> | undefined;
  const relay: Relay = async (request, signal) => {
    loaded ??= import('../../agents/relay').then((each) => each.createRelay(gate, { shell: terminalShell, onSeen }));
    return (await loaded)(request, signal);
  };
  later
    .then(() => listen(extension, { id, relay, onError }))
    .catch(async (error: unknown) => (await status).cannotListen(messageOf(error)));

  const commands = {
    connect: async () => (await import('./connect')).connectAgents(await status),
    disconnect: async () => (await import('./disconnect')).disconnectAgents(await status),
    newConversation: async () => (await import('./conversation')).newConversation(id, await status),
  };
  for (const [name, run] of Object.entries(commands)) command(extension, name, run);
  panel.on('connect', commands.connect);
  panel.on('fix', async (message) => (await status).fix(message.id));
  status.then(async (each) => (await import('./welcome')).welcome(extension, each)).catch(onError);
}
