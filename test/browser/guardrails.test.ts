import assert from 'node:assert/strict';
import { create, shows, tool, useWindow } from '../rig';
import { useCaller } from '../support/caller';
import { cursorIsAt } from './person';

describe('guardrails', () => {
  const window = useWindow();
  const agent = useCaller(window);

  it('lists each part of a command with its verdict, and links a reason to its setting', async () => {
    await window.userSettings({ 'countersign.commandMatching': 'parsed', 'countersign.allowedCommands': ['echo'] });
    await window.workspaceSettings({ 'countersign.askCommands': ['git push'] });
    void agent.bash('echo go && make && git push');
    const parts = window.card().getByRole('list', { name: 'Parts' });
    await shows(parts.locator('.part.allow .code'), 'echo go');
    await shows(parts.locator('.part.ask .code'), 'make', 'git push');
    assert.match(await parts.locator('.part', { hasText: 'make' }).innerText(), /no pattern covers/i);

    await parts.getByRole('button', { name: 'askCommands' }).click();
    await cursorIsAt(window, /countersign\.askCommands/);
  });

  it('saves parsed matching from a card that only literal matching caused', async () => {
    await window.userSettings({ 'countersign.allowedCommands': ['echo'] });
    const reply = agent.bash('echo one && echo two');
    await window.answer('echo two', 'Use parsed matching');
    assert.equal((await reply).permissionDecision, 'allow');
    assert.equal(
      await window.evaluate((vscode) => vscode.workspace.getConfiguration('countersign').get('commandMatching')),
      'parsed',
    );
  });

  it('shows the person the exception to a limit that blocked a call', async () => {
    await agent.read('.env.test');
    const blocked = window.session('shows the person the exception').locator('.decision', { hasText: 'Blocked' });
    await blocked.getByRole('button').first().click();
    assert.match(await blocked.locator('.exception').innerText(), /"!\.env\.test" to countersign\.pathDeny/);
  });

  describe('plan mode', () => {
    const present = (plan: string) => tool('countersign_present_plan', { plan });
    beforeEach(() => window.userSettings({ 'countersign.approvalMode': 'plan' }));

    it('changes nothing until a presented plan is allowed, and then asks', async () => {
      const run = await window.chat.prompt('Plan the work', [
        create('early.txt', ''),
        present('## Steps\n\n1. Write `late.txt`\n2. Stop'),
        create('late.txt', 'planned'),
      ]);
      await window.card().getByRole('heading', { name: 'Steps' }).waitFor();
      await shows(window.card().locator('.plan li'), 'Write late.txt', 'Stop');
      await window.answer('Steps', 'Allow');
      await window.answer('Create late.txt', 'Allow');

      const [early, approved] = await run.finished();
      assert.ok(
        window.editor.model.requests[0].tools!.some((each) => each.function.name === 'countersign_present_plan'),
      );
      assert.match(early, /plan-mode.*countersign_present_plan/s);
      assert.match(approved, /approved the plan/);
      await window.holds({ 'early.txt': undefined, 'late.txt': 'planned' });
    });

    it('takes "Countersign: Approve Plan" for a plan that was only written in the chat', async () => {
      await agent.begin('Plan in words');
      await window.command('Countersign: Approve Plan');
      // It asks which session only if earlier tests have left others.
      const approved = window.notification('The plan is approved');
      await approved.or(window.quickPick.getByText('Plan in words')).first().waitFor();
      if (!(await approved.isVisible())) await window.pick('Plan in words');
      await approved.waitFor();
      void agent.write('a.txt', 'a');
      await window.card('Create a.txt').waitFor();
    });
  });
});
