import assert from 'node:assert/strict';
import { readRegistration } from '../../src/bridge/registry';
import { stateFolder } from '../../src/common/state';
import { create, shows, until, useWindow, Window } from '../rig';
import { assertRefused, decisionOf } from '../support/replies';
import { Scratch, type RunningHook } from '../support/window';

describe('windows that come and go while a card waits', () => {
  const window = useWindow({});
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  const idOf = (each: Window) => each.evaluate(() => process.env.COUNTERSIGN_WINDOW!);
  const pidOf = (each: Window) => each.evaluate(() => process.pid);

  /** The hook of a CLI that was started outside the editor, which outlives the window. */
  const cliRuns = (command: string, cwd = window.folder): RunningHook =>
    scratch.hook(scratch.bash(command, { cwd, session_id: command }), { env: { HOME: window.home } });

  const endings: Record<string, () => Promise<void>> = {
    async killed() {
      const pid = await pidOf(window);
      await window.restarting(async () => process.kill(pid, 'SIGKILL'));
    },
    reloaded: () => window.reload(),
  };

  for (const [how, end] of Object.entries(endings)) {
    it(`${how}: a CLI's card comes back and counts once, and the built-in agent's lets nothing through`, async () => {
      const id = await idOf(window);
      await window.chat.prompt(`Write before it is ${how}`, [create(`${how}.txt`, 'x')]);
      await window.card(`${how}.txt`).waitFor();
      const hook = cliRuns(`make ${how}`);
      await window.card(`make ${how}`).waitFor();

      await end();
      await window.showPanel();
      // In a browser the old extension host may outlive a reload. It then keeps the id, and has to give way.
      if (how === 'killed') assert.equal(await idOf(window), id);
      const gaveUp = hook.ended.then(({ stderr }) => assert.equal(stderr, ''));
      await Promise.all([window.answer(`make ${how}`, 'Allow'), gaveUp]);
      assert.equal(decisionOf(await hook.ended), 'allow');
      await shows(window.panel.locator('.session', { hasText: `make ${how}` }).locator('.steps'), '1 step');
      await shows(window.card());
      assert.equal(window.read(`${how}.txt`), undefined);
    });
  }

  it('two on one folder each get the cards of the agents that they start, and one whose page is gone gives way', async () => {
    const second = await new Window(window.editor).open();
    try {
      await second.showPanel();
      assert.notEqual(await idOf(second), await idOf(window));
      const hook = cliRuns('make outside');
      await second.card('make outside').waitFor();

      // The window that is not in use must win only because it started the agent.
      const payload = JSON.stringify(scratch.bash('make inside', { cwd: window.folder, session_id: 'inside' }));
      window.write({ 'payload.json': payload });
      await window.evaluate((vscode) =>
        vscode.window.createTerminal().sendText('sh ~/.countersign/hook.sh claude PreToolUse < payload.json'),
      );
      await window.answer('make inside', 'Deny');
      const run = await window.chat.prompt('Write from the first window', [create('first.txt', 'x')]);
      await window.answer('first.txt', 'Allow');
      await run.finished();

      // A page that stops answering leaves its extension host running, as a lost connection does.
      const frozen = second.page.waitForEvent('dialog');
      await second.page.evaluate('setTimeout(() => alert())');
      await window.answer('make outside', 'Deny');
      assert.equal(decisionOf(await hook.ended), 'deny');

      await (await frozen).dismiss();
      await shows(second.card());
      const env = { HOME: window.home, COUNTERSIGN_WINDOW: await idOf(second) };
      await until('it to listen again', () => readRegistration(stateFolder(window.home), env.COUNTERSIGN_WINDOW)?.pid);
      scratch.hook(scratch.bash('make again', { cwd: window.folder }), { env });
      await second.answer('make again', 'Deny');
    } finally {
      await second.page.close();
    }
  });

  it('killed for good: the call is denied, and the folder has no card when it is opened again', async () => {
    const doomed = await new Window(window.editor, { name: 'doomed' }).open();
    await doomed.showPanel();
    const hook = cliRuns('make doomed', doomed.folder);
    await doomed.card('make doomed').waitFor();
    const pid = await pidOf(doomed);
    process.kill(pid, 'SIGSTOP');
    await doomed.page.close();
    process.kill(pid, 'SIGKILL');
    assertRefused(await hook.ended, /reopen the folder/);

    await doomed.open();
    await doomed.showPanel();
    await until('the panel to fill', () => doomed.panel.getByRole('region', { name: 'Agents' }).isVisible());
    await shows(doomed.card());
    await doomed.page.close();
  });
});
