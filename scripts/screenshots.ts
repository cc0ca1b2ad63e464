// Takes the README's pictures, in the real editor with the real agent.
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { openWindow, type Window } from '../test/rig';
import { CHECKOUT } from '../test/rig/files';
import { read, replace, terminal } from '../test/rig/script';
import { CLEAN_UP, makeSample } from './demo/sample';

const LOOK = { 'workbench.colorTheme': 'Dark Modern', 'editor.minimap.enabled': false };

/** The README's example of the recommended policy. */
const POLICY = {
  'countersign.approvalMode': 'autoEdits',
  'countersign.commandMatching': 'parsed',
  'countersign.allowReadOnlyCommands': true,
  'countersign.allowedCommands': ['npm test'],
  'countersign.sandbox': true,
  'countersign.allowSandboxedCommands': true,
};

const AUTHOR = '[user]\nname = Sample\nemail = sample@example.invalid\n';

const FIX = replace('src/cart.js', 'sum += item.price;', 'sum += item.price * item.quantity;');
const SHIP = [
  read('src/cart.js'),
  FIX,
  terminal('npm test'),
  terminal('git commit -qam "Count every piece"'),
  terminal('git push'),
  'The fix is committed, but not pushed.',
];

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

  const review = await window.chat.prompt('Fix the cart total', [FIX]);
  await window.card('cart.js').getByRole('button', { name: 'Open in the diff editor' }).click();
  await page.locator('.monaco-diff-editor .char-insert').first().waitFor();
  await take('review');
  await window.answer('cart.js', 'Deny');
  await review.finished();

  await window.chat.clear();
  await window.userSettings(POLICY);
  const ship = await window.chat.prompt('Fix the total and ship it', SHIP);
  await window.card('git push').getByText('cannot be undone').waitFor();
  await take('cards');
  await window.answer('git push', 'Deny');
  await ship.finished();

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
  const window = await openWindow({
    name: 'home/corner-shop',
    settings: LOOK,
    home: { '.gitconfig': AUTHOR },
    scale: 1.5,
  });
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
