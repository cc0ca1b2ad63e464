import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { replace, terminal, tool } from '../../rig/script';
import { useRuntime } from './harness';

describe('an answer', () => {
  const app = useRuntime();
  const hasCard = () => app.window.gate.cards().length > 0;

  describe('with a note', () => {
    it('sends the note with Allow', async () => {
      app.window.setSettings({ approvalMode: 'plan' });
      const reply = app.call(tool('countersign_present_plan', { plan: '1. One\n2. Two' }));
      await app.allow(await app.card(), { note: 'Fine, but skip step 2' });
      assert.deepEqual([(await reply).decision, /Fine, but skip step 2/.test((await reply).told)], ['allow', true]);
      assert.match(app.window.runtime.sessions.approvalOf('1. One\n2. Two')!.message!, /Fine, but skip step 2/);
    });

    it('sends it when the Approve Plan command answers the card', async () => {
      app.window.setSettings({ approvalMode: 'plan' });
      const reply = app.call(tool('countersign_present_plan', { plan: '1. One\n2. Two' }));
      await app.draft(await app.card(), { note: 'Skip step 2' });
      await app.window.send({ type: 'approvePlan', session: 'session' });
      assert.match((await reply).told, /Skip step 2/);
    });

    it('sends it when a key allows, beside what was corrected', async () => {
      const reply = app.call(terminal('make all'));
      const card = await app.card();
      await app.draft(card, { note: 'Only once', command: 'make one' });
      await app.window.runtime.cards.allow(card);
      assert.match((await reply).told, /This ran instead: make one\n.*Only once/);
    });
  });

  describe('that is being typed', () => {
    for (const [what, draft] of [
      ['a note', { note: '' }],
      ['a correction', { command: 'make one' }],
    ] as const) {
      it(`keeps the card from Auto-approve while ${what} is open`, async () => {
        const reply = app.call(terminal('make'));
        const card = await app.card();
        await app.draft(card, draft);
        app.window.runtime.autoApprove.set(true);
        assert.ok(hasCard());
        await app.draft(card, {});
        assert.equal((await reply).decision, 'allow');
      });
    }

    it('keeps the card while its text is changed in the diff editor', async () => {
      app.write({ 'a.txt': 'one\n' });
      void app.call(replace('a.txt', 'one', 'two'));
      app.typeInDiffEditor(await app.card(), () => 'mine\n');
      app.window.runtime.autoApprove.set(true);
      await app.card(/mine/);
    });

    it('keeps the card while a note is typed outside the panel', async () => {
      const reply = app.call(terminal('make'));
      const card = await app.card();
      const { cards, autoApprove } = app.window.runtime;
      await cards.whileAnswering(card.id, async () => {
        autoApprove.set(true);
        // The panel sends its empty draft whenever it draws a card anew.
        await app.draft(card, {});
        cards.deny(card, 'No');
      });
      assert.equal((await reply).decision, 'deny');
    });

    it('does not keep the policy from denying', async () => {
      const reply = app.call(terminal('make'));
      await app.draft(await app.card(), { note: 'Hm' });
      app.window.setSettings({ deniedCommands: ['make'] });
      assert.equal((await reply).decision, 'deny');
    });
  });

  describe('with a corrected command', () => {
    const PROTECTED = 'touch .vscode/settings.json';

    it('shows the limit that asks about it, and runs it on a second answer', async () => {
      const reply = app.call(terminal('touch a'));
      await app.allow(await app.card(), { command: PROTECTED });
      const card = await app.card(/a limit asks about your version/);
      assert.deepEqual([card.body.correction, card.reasons.some(({ limit }) => limit)], [PROTECTED, true]);
      assert.deepEqual(app.window.records, []);
      await app.allow(card, { command: PROTECTED });
      assert.equal((await reply).input!.command, PROTECTED);
      const [{ action, original, verdict }] = app.window.records;
      assert.deepEqual([action.command, original.command, verdict.reasons], [PROTECTED, 'touch a', card.reasons]);
    });

    it('asks again about another command that the same limit asks about', async () => {
      void app.call(terminal('touch a'));
      await app.allow(await app.card(), { command: PROTECTED });
      await app.allow(await app.card(/your version/), { command: 'tee .vscode/settings.json' });
      await app.card(/"correction":"tee/);
    });

    it('records a refusal, and drops its text when the command changes again', async () => {
      void app.call(terminal('touch a'));
      await app.allow(await app.card(), { command: 'cat .env' });
      const refused = await app.card(/Your version is denied/);
      assert.deepEqual(
        app.window.records.map(({ action, original, decision }) => [action.command, original.command, decision]),
        [['cat .env', 'touch a', 'deny']],
      );
      await app.draft(refused, { command: 'cat .env' });
      assert.ok(app.window.runtime.cards.shown(refused)!.alert);
      await app.draft(refused, { command: 'cat .en' });
      const { alert, body, reasons } = app.window.runtime.cards.shown(refused)!;
      assert.deepEqual([alert, body.correction, reasons.some(({ limit }) => limit)], [undefined, undefined, false]);
    });
  });

  it('by key is for the first card, once that has been on screen for a moment', async () => {
    const { cards } = app.window.runtime;
    assert.equal(cards.cardForKey(true), 'none');
    void app.call(terminal('make'));
    const card = await app.card();
    assert.equal(cards.cardForKey(true), 'hidden');
    mock.timers.enable({ apis: ['Date'], now: Date.now() + 1000 });
    try {
      assert.equal(cards.cardForKey(false, card.id), cards.views[0]);
      await app.window.send({ type: 'onScreen', id: card.id });
      assert.equal(cards.cardForKey(true), 'just changed');
      mock.timers.tick(1000);
      assert.deepEqual([cards.cardForKey(true), cards.cardForKey(false)], [cards.views[0], 'hidden']);
    } finally {
      mock.timers.reset();
    }
  });

  it('says that the command ran when its pattern cannot be saved', async () => {
    app.host.settings.rewrite = () => Promise.reject(new Error('The disk is full.'));
    const reply = app.call(terminal('make all'));
    const { id, revision } = await app.card();
    await assert.rejects(
      app.window.send({ type: 'allowPatterns', id, revision, patterns: ['make all'], target: 'user' }),
      /call was allowed, but its rule was not saved.*disk is full/,
    );
    assert.equal((await reply).decision, 'allow');
  });

  describe('to a command that destroys work', () => {
    const atRisk = ({ risk }) => risk.files.map(({ path }) => path).sort();
    beforeEach(() => {
      app.git('init');
      app.write({ '.gitignore': '*.tmp\n', 'drafts/one.txt': 'one' });
    });

    it('needs a new answer when a file has come that the list did not have', async () => {
      const reply = app.call(terminal('rm -r drafts'));
      const card = await app.card(/one\.txt/);
      app.write({ 'drafts/new.tmp': 'mine' });
      await app.allow(card);
      const revised = await app.card(/More work is at risk/);
      assert.deepEqual([atRisk(revised), app.window.records], [['drafts/new.tmp', 'drafts/one.txt'], []]);
      await app.allow(revised);
      assert.equal((await reply).decision, 'allow');
    });

    it("lists the work in the folder that another card's command has moved the shell to", async () => {
      app.write({ 'sub/drafts/two.txt': 'two' });
      const moved = app.call(terminal('cd sub && make'));
      const first = await app.card();
      void app.call(terminal('rm -r drafts'));
      const card = await app.card(/one\.txt/);
      await app.allow(first);
      await moved;
      await app.allow(card);
      assert.deepEqual(atRisk(await app.card(/two\.txt/)), ['sub/drafts/two.txt']);
    });

    it('needs a new answer when the list was not there yet', async () => {
      void app.call(terminal('make'));
      await app.allow(await app.card(), { command: 'rm -r drafts' });
      assert.deepEqual(atRisk(await app.card(/More work is at risk/)), ['drafts/one.txt']);
    });
  });
});
