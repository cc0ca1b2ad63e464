import * as vscode from 'vscode';
import type { HookHandler } from './bridge/message';
import { listen } from './editor/agents/listen';

/**
 * Listens before it loads the rest, so that from then on a call waits for the gate and does not pass with only the
 * limits. It exports nothing: no other extension can answer a card.
 */
export async function activate(extension: vscode.ExtensionContext): Promise<void> {
  const began = performance.now();
  const output = vscode.window.createOutputChannel('Countersign', { log: true });
  extension.subscriptions.push(output);

  const handleHook: HookHandler = async (request, signal) => (await started)(request, signal);
  const listening = listen(extension, handleHook, output);
  const started = Promise.allSettled([listening])
    .then(() => import('./editor/start'))
    .then(({ start }) => start(extension, output, listening));
  await started;
  output.info(`Ready after ${Math.round(performance.now() - began)} ms.`);
}
