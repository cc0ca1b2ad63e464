// Takes the README's pictures, in the real editor with the real agent.
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { openWindow, type Window } from '../test/rig';
import { CHECKOUT } from '../test/rig/files';
import { CLEAN_UP, FIX, makeSample, SAMPLE_SETTINGS } from './demo/sample';

const SETTINGS = {
  ...SAMPLE_SETTINGS,
  'countersign.commandMatching': 'parsed',
  'countersign.allowReadOnlyCommands': true,
  'workbench.colorTheme': 'Dark Modern',
  'editor.minimap.enabled': false,
};

async function takeAll(window: Window): Promise<void> {
  const { page } = window;
  const take = async (name: string, part?: Locator) => {
    await window.panel.locator('[aria-disabled]').first().waitFor({ state: 'hidden' });
    await window.execute('notifications.clearAll');
    await page.mouse.move(0, 0);
    await (part ?? page).screenshot({ path: join(CHECKOUT, 'media/screenshots', `${name}.png`) });
  };
  makeSample(window.folder, window.editor.profile.env);
  await page.setViewportSize({ width: 1280, height: 720 });
  await window.sideBarWidth(400);
  await window.evaluate(
    async (vscode, file) => void (await vscode.window.showTextDocument(vscode.Uri.file(file))),
    window.path('src/cart.js'),
  );

  const fix = await window.chat.prompt('Fix the cart total', FIX);
  await window.card('cart.js').locator('.line.added').waitFor();
  await take('cards');
  await window.card().getByRole('button', { name: 'Open in the diff editor' }).click();
  await page.locator('.monaco-diff-editor .char-insert').first().waitFor();
  await take('review');
  await window.answer('cart.js', 'Allow');
  await window.answer('npm test', 'Allow');
  await window.answer('Read the cart tests', 'Allow');
  await window.answer('Paused', 'Resume');
  await window.answer('CHANGELOG.md', 'Allow');
  await fix.finished();

  await window.chat.clear();
  const cleanUp = await window.chat.prompt('Clean up', CLEAN_UP);
  await window.card().getByRole('group', { name: 'Work at risk' }).getByText('coupons.js').waitFor();
  await take('command', window.card());
  await window.answer('drafts', 'Deny');
  await cleanUp.finished();

  await window.execute('workbench.action.closeAllEditors');
  await window.execute('workbench.action.closeAuxiliaryBar');
  await window.execute('workbench.action.closePanel');
  await window.execute('countersign.showHistory');
  await window.webviewTab.getByText('rm -r drafts').first().waitFor();
  await take('history');
}

async function main(): Promise<void> {
  const window = await openWindow({ name: 'home/corner-shop', settings: SETTINGS, scale: 1.5 });
  try {
    await takeAll(window);
  } catch (error) {
    await window.screenshot('failed/screenshots');
    throw error;
  } finally {
    await window.editor.stop();
  }
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
