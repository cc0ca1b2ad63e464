import assert from 'node:assert/strict';
import { create, eventually, read, shows, terminal, tool, useWindow } from '../rig';

describe('guardrails', () => {
  const window = useWindow();

  it('lists each part of a command with its verdict, and links a reason to its setting', async () => {
    await window.userSettings({
      'countersign.commandMatching': 'parsed',
      'countersign.allowedCommands': ['echo'],
      'countersign.askCommands': ['git push'],
    });
    const run = await window.chat.prompt('Ship in parts', [terminal('echo go && make && git push')]);
    const parts = window.card().getByRole('list', { name: 'Parts' });
    await shows(parts.locator('.part.allow .code'), 'echo go');
    await shows(parts.locator('.part.ask .code'), 'make', 'git push');
    assert.match(await parts.locator('.part', { hasText: 'make' }).innerText(), /no pattern covers/i);

    await parts.getByRole('button', { name: 'askCommands' }).click();
    await eventually(async () => {
      const shown = await window.evaluate(
        ({ window: { activeTextEditor: editor } }) => editor?.document.lineAt(editor.selection.start).text,
      );
      assert.match(shown ?? '', /countersign\.askCommands/);
    });
    await window.execute('workbench.action.closeActiveEditor');
    await window.answer('git push', 'Deny');
    await run.finished();
  });

  it('offers parsed matching when only literal matching made a command ask', async () => {
    await window.userSettings({ 'countersign.allowedCommands': ['echo'] });
    const offer = window.card().getByRole('button', { name: 'Use parsed matching' });
    const run = await window.chat.prompt('Echo twice', [
      terminal('echo one && make'),
      terminal('echo one && echo two'),
    ]);
    await window.card('make').waitFor();
    assert.equal(await offer.count(), 0);
    await window.answer('make', 'Deny');
    await offer.click();
    assert.match((await run.finished())[1], /one\s+two/);
    assert.equal(
      await window.evaluate((vscode) => vscode.workspace.getConfiguration('countersign').get('commandMatching')),
      'parsed',
    );
  });

  it('tells the agent which limit it met, and only the person the exception, which works', async () => {
    window.write({ '.env.test': 'PORT=3000' });
    const [told] = await (await window.chat.prompt('Read the port', [read('.env.test')])).finished();
    assert.match(told, /Countersign denied this \(path-deny\).*Do not try to work around/s);
    const blocked = window.session('Read the port').locator('.decision', { hasText: 'Blocked' });
    await blocked.getByRole('button').first().click();
    const [, exception] = /"(![^"]+)"/.exec(await blocked.locator('.exception').innerText())!;
    assert.ok(!told.includes(exception));

    await window.userSettings({ 'countersign.pathDeny': [exception] });
    assert.match((await (await window.chat.prompt('Try it again', [read('.env.test')])).finished())[0], /PORT=3000/);
  });

  describe('plan mode', () => {
    const present = (plan: string) => tool('countersign_present_plan', { plan });
    beforeEach(() => window.userSettings({ 'countersign.approvalMode': 'plan' }));

    it('changes nothing until a presented plan is allowed, and then asks', async () => {
      const run = await window.chat.prompt('Plan the work', [
        create('early.txt', ''),
        present('Do it all at once.'),
        create('still-early.txt', ''),
        present('## Steps\n\n1. Write `late.txt`\n2. Stop'),
        create('late.txt', 'planned'),
      ]);
      await window.answer('all at once', 'Deny');
      await window.card().getByRole('heading', { name: 'Steps' }).waitFor();
      await shows(window.card().locator('.plan li'), 'Write late.txt', 'Stop');
      await window.answer('Steps', 'Allow');
      await window.answer('Create late.txt', 'Allow');

      const [early, , stillEarly, approved] = await run.finished();
      assert.ok(
        window.editor.model.requests[0].tools!.some((each) => each.function.name === 'countersign_present_plan'),
      );
      assert.match(early, /plan-mode.*countersign_present_plan/s);
      assert.match(stillEarly, /plan-mode/);
      assert.match(approved, /approved the plan/);
      assert.deepEqual(
        ['early.txt', 'still-early.txt', 'late.txt'].map((name) => window.read(name)),
        [undefined, undefined, 'planned'],
      );
    });

    it('takes "Countersign: Approve Plan" for a plan that was only written in the chat', async () => {
      await (await window.chat.prompt('Plan in words', [create('a.txt', ''), 'My plan: write a.txt.'])).finished();
      await window.command('Countersign: Approve Plan');
      // It asks which session only if earlier tests have left others.
      const approved = window.notification('The plan is approved');
      await approved.or(window.quickPick.getByText('Plan in words')).first().waitFor();
      if (!(await approved.isVisible())) await window.pick('Plan in words');
      await approved.waitFor();
      const run = await window.chat.prompt('Go ahead', [create('a.txt', 'a')]);
      await window.answer('a.txt', 'Allow');
      await run.finished();
      assert.equal(window.read('a.txt'), 'a');
    });
  });
});
