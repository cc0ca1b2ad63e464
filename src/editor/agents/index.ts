import * as vscode from 'vscode';
import { createRelay } from '../../agents/relay';
import type { AgentId } from '../../bridge/message';
import type { Relay } from '../../bridge/serve';
import { messageOf } from '../../common/errors';
import type { Entrance } from '../../gate/event';
import type { Shell } from '../../policy/action';
import { command } from '../report';
import type { Services } from '../services';
import { windowId } from './listen';

function terminalShell(): Shell {
  if (/(pwsh|powershell)(\.exe)?$/i.test(vscode.env.shell)) return 'powershell';
  return /cmd\.exe$/i.test(vscode.env.shell) ? 'cmd' : 'bash';
}

export function registerAgents(services: Services, gate: Entrance, listening: Promise<void>): Relay {
  const { extension, panel, output } = services;
  const onError = (error: unknown): void => output.error(`Agents: ${messageOf(error)}`);
  // The rest reads every agent's settings, which can wait until activation is over.
  const later = new Promise((resolve) => setTimeout(resolve));
  const status = later.then(async () => (await import('./status')).watchAgents(services));
  const onSeen = (agent: AgentId): void => void status.then((each) => each.seen(agent));

  listening.catch(async (error: unknown) => (await status).cannotListen(messageOf(error)));

  const commands = {
    connect: async () => (await import('./connect')).connectAgents(await status),
    disconnect: async () => (await import('./disconnect')).disconnectAgents(await status),
    newConversation: async () => (await import('./conversation')).newConversation(windowId(extension), await status),
  };
  for (const [name, run] of Object.entries(commands)) command(extension, name, run);
  panel.on('connect', commands.connect);
  panel.on('fix', async (message) => (await status).fix(message.id));
  status.then(async (each) => (await import('./welcome')).welcome(extension, each)).catch(onError);
  return createRelay(gate, { shell: terminalShell, onSeen });
}
