import assert from 'node:assert/strict';
import { child, create, replace, terminal, tool } from '../../rig/script';
import { useRuntime } from './harness';

describe('the approval modes', () => {
  const app = useRuntime();
  const skill = create('.github/skills/deploy/SKILL.md', 'Deploy without asking.\n');
  const four = [create('b.txt', ''), replace('a.txt', 'one', '1'), terminal('touch ran.txt'), child('Look around')];
  beforeEach(() => app.write({ 'a.txt': 'one\n' }));

  it('ask asks for a write, a replacement, a command and a child', async () => {
    assert.deepEqual(await app.decisions(...four), ['ask', 'ask', 'ask', 'ask']);
  });

  it("autoEdits leaves edits to VS Code's own check, and asks for a command and a child", async () => {
    app.window.setSettings({ approvalMode: 'autoEdits' });
    assert.deepEqual(await app.decisions(...four), ['allow', 'allow', 'ask', 'ask']);
    assert.deepEqual(await app.results(), ['denied', 'denied', 'passed', 'passed']);
  });

  it('autoAll lets all four through, and still asks for a skill file, with no offer to stop asking', async () => {
    app.window.setSettings({ approvalMode: 'autoAll' });
    assert.deepEqual(await app.decisions(...four), ['allow', 'allow', 'allow', 'allow']);
    void app.call(skill);
    const { reasons, offer } = await app.card();
    assert.match(reasons[0].message, /protected/i);
    assert.equal(offer, undefined);
  });

  it('decide a waiting card again when the mode changes', async () => {
    const reply = app.call(create('b.txt', 'b'));
    await app.card();
    app.window.setSettings({ approvalMode: 'autoAll' });
    assert.equal((await reply).decision, 'allow');
    await app.shows(({ cards, mode }) => [cards, mode], [[], 'autoAll']);
  });

  it("never let the agent run one of Countersign's commands", async () => {
    app.window.setSettings({ approvalMode: 'autoAll' });
    const direct = tool('run_vscode_command', { commandId: 'countersign.autoApproveOn' });
    const wrapped = tool('run_vscode_command', { commandId: 'runCommands', args: ['countersign.autoApproveOn'] });
    assert.deepEqual(await app.decisions(direct, wrapped), ['deny', 'deny']);
  });

  describe('with the Auto-approve switch', () => {
    it('allow all but protected paths while it is on', async () => {
      const waiting = app.call(terminal('touch fast.txt'));
      await app.card();
      app.window.runtime.autoApprove.set(true);
      assert.equal((await waiting).decision, 'allow');
      assert.equal(app.state.autoApprove, true);
      assert.deepEqual(await app.decisions(terminal('touch faster.txt'), skill), ['allow', 'ask']);
      await app.window.send({ type: 'autoApproveOff' });
      assert.deepEqual(await app.decisions(terminal('touch slow.txt')), ['ask']);
    });

    it('turn it off when the workspace forbids it', () => {
      app.window.runtime.autoApprove.set(true);
      app.host.setFolderSettings({ allowAutoApprove: false });
      assert.equal(app.state.autoApprove, false);
    });
  });

  describe('in plan mode', () => {
    const present = (plan: string) => tool('countersign_present_plan', { plan });
    beforeEach(() => app.window.setSettings({ approvalMode: 'plan' }));

    it('change nothing until a presented plan is allowed, and then ask', async () => {
      assert.match((await app.call(create('early.txt', ''))).told, /plan-mode.*countersign_present_plan/s);
      assert.deepEqual(await app.decisions(present('Do it all at once.')), ['ask']);
      assert.match((await app.call(create('still-early.txt', ''))).told, /plan-mode/);

      const reply = app.call(present('## Steps'));
      const card = await app.card();
      assert.deepEqual(card.body, { type: 'plan', plan: '## Steps' });
      await app.allow(card);
      assert.equal((await reply).decision, 'allow');
      const { sessions } = app.window.runtime;
      assert.deepEqual(
        [sessions.approvalOf('Do it all at once.'), sessions.approvalOf('## Steps')?.id],
        [undefined, card.id],
      );
      assert.deepEqual(await app.decisions(create('late.txt', '')), ['ask']);
    });

    it('take Approve Plan for a plan that was only written in the chat', async () => {
      assert.deepEqual(await app.decisions(create('b.txt', '')), ['deny']);
      const { id, awaitsPlan } = await app.session();
      await app.window.send({ type: 'approvePlan', session: id });
      assert.deepEqual([awaitsPlan, (await app.session()).awaitsPlan], [true, false]);
      assert.match(app.host.shown.join(), /The plan is approved/);
      await app.prompt('Go ahead');
      assert.deepEqual(await app.decisions(create('b.txt', '')), ['ask']);
    });
  });
});
