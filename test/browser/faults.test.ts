import assert from 'node:assert/strict';
import { create, shows, until, useWindow, Window } from '../rig';
import { decisionOf } from '../support/replies';
import { Scratch, type RunningHook } from '../support/window';

describe('windows that come and go while a card waits', () => {
  const window = useWindow();
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  const idOf = (each: Window) => each.evaluate(() => process.env.COUNTERSIGN_WINDOW!);
  const pidOf = (each: Window) => each.evaluate(() => process.pid);

  /** The hook of a CLI that was started outside the editor, which outlives the window. */
  const cliRuns = (command: string): RunningHook =>
    scratch.hook(scratch.bash(command, { cwd: window.folder, session_id: command }), { env: { HOME: window.home } });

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
      await window.chat.prompt(`Write before it is ${how}`, [create('earlier.txt', 'x'), create(`${how}.txt`, 'x')]);
      await window.answer('earlier.txt', 'Allow');
      await window.card(`${how}.txt`).waitFor();
      const session = window.session(`Write before it is ${how}`);
      const undo = session.getByRole('button', { name: 'Undo earlier.txt' });
      await undo.waitFor();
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
      await shows(session.locator('.result'), 'Withdrawn', 'Allowed');
      await undo.waitFor();
      await window.screenshot(`rows-${how}`);
      // A command that never ends would make the next tests' snapshots uncertain.
      const stop = { hook_event_name: 'Stop', session_id: `make ${how}`, cwd: window.folder };
      await scratch.hook(stop, { event: 'Stop', env: { HOME: window.home } }).ended;
    });
  }

  it('two on one folder each get the cards of the agents that they start, and one whose page is gone gives way', async () => {
    const second = await new Window(window.editor).open();
    try {
      await second.showPanel();
      const id = await idOf(window);
      assert.notEqual(await idOf(second), id);
      const outside = cliRuns('make outside');
      await second.answer('make outside', 'Deny');
      assert.equal(decisionOf(await outside.ended), 'deny');

      // The window that is not in use must win only because it started the agent.
      window.write({ 'payload.json': scratch.bash('make inside', { cwd: window.folder, session_id: 'inside' }) });
      await window.evaluate((vscode) =>
        vscode.window.createTerminal().sendText('sh ~/.countersign/hook.sh claude PreToolUse < payload.json > reply'),
      );
      await window.card('make inside').waitFor();
      const run = await window.chat.prompt('Write from the first window', [create('first.txt', 'x')]);
      await window.card('first.txt').waitFor();

      // A page that stops answering leaves its extension host running, as a lost connection does, and some reloads.
      const frozen = window.page.waitForEvent('dialog');
      await window.page.evaluate('setTimeout(() => alert())');
      await second.answer('make inside', 'Deny');
      await until('the denial', () => window.read('reply')?.includes('The person denied'));
      assert.deepEqual(await second.card().allTextContents(), [], "The built-in agent's call has left its window.");

      await (await frozen).dismiss();
      await window.answer('first.txt', 'Allow');
      await run.finished();
      await window.holds({ 'first.txt': 'x' });
      await shows(window.card());
    } finally {
      await second.close();
    }
  });
});
