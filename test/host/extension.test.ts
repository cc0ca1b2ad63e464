import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import manifest from '../../package.json';
import { eventually } from '../rig/wait';

const { contributes } = manifest;

describe('the extension', () => {
  it('activates by itself', () =>
    eventually(() => assert.ok(vscode.extensions.getExtension('countersign.countersign')?.isActive)));

  it('registers every command that it contributes', async () => {
    const registered = await vscode.commands.getCommands();
    const missing = contributes.commands.filter(({ command }) => !registered.includes(command));
    assert.deepEqual(missing, []);
  });

  it('names only commands that exist in its menus, keys and walkthrough', async () => {
    const { menus, keybindings, walkthroughs } = contributes;
    const named = [
      ...JSON.stringify([menus, keybindings, walkthroughs]).matchAll(/(?:"command":"|\(command:)([\w.]+)/g),
    ].map(([, id]) => id);
    const registered = await vscode.commands.getCommands();
    assert.ok(named.includes('countersign.panel.focus'));
    assert.deepEqual(
      named.filter((id) => !registered.includes(id)),
      [],
    );
  });

  it('asks for everything until it is told otherwise', () => {
    const settings = vscode.workspace.getConfiguration('countersign');
    assert.deepEqual([settings.get('approvalMode'), settings.get('allowedCommands')], ['ask', []]);
  });

  it('contributes the plan tool', () => {
    assert.ok(vscode.lm.tools.some(({ name }) => name === 'countersign_present_plan'));
  });
});
