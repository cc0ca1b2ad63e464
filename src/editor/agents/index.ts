import { messageOf } from '../../common/errors';
import type { Editor } from '../editor';
import { command } from '../ui';
import { windowId } from './listen';

export function registerAgents(editor: Editor, listening: Promise<void>): void {
  const { extension, host, panel } = editor;
  const onError = (error: unknown): void => host.output.error(`Agents: ${messageOf(error)}`);
  // The rest reads every agent's settings, which can wait until activation is over.
  const later = new Promise((resolve) => setTimeout(resolve));
  const status = later.then(async () => (await import('./status')).watchAgents(editor));
  editor.onAgentSeen(async (agent) => (await status).seen(agent));

  listening.catch(async (error: unknown) => (await status).cannotListen(messageOf(error)));

  const commands = {
    connect: async () => (await import('./connect')).connectAgents(await status),
    disconnect: async () => (await import('./connect')).disconnectAgents(await status),
    newConversation: async () => (await import('./conversation')).newConversation(windowId(extension), await status),
  };
  for (const [name, run] of Object.entries(commands)) command(extension, name, run);
  panel.on('connect', commands.connect);
  panel.on('fix', async (message) => (await status).fix(message.id));
  status.then(async (each) => (await import('./connect')).welcome(extension, each)).catch(onError);
}
