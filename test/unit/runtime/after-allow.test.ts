import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mock } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { replace, tool } from '../../rig/script';
import { until } from '../../rig/wait';
import { useRuntime } from './harness';

const FILE = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join('');
const changed = (text: string, mark: string, line: number) => text.replace(`line ${line}\n`, `${mark} ${line}\n`);
const AGAIN = /Nothing was written/;

describe('an edit between Allow and its write', () => {
  const app = useRuntime();
  beforeEach(() => app.write({ 'a.txt': FILE }));

  /** Gemini CLI writes the whole file, a moment after it is allowed to. */
  async function writes(content: string, name = 'a.txt'): Promise<void> {
    const call = {
      hook_event_name: 'BeforeTool',
      tool_name: 'write_file',
      tool_input: { file_path: app.path(name), content },
    };
    const reply = await app.window.call({ ...call, session_id: randomUUID(), cwd: app.scratch.folder }, 'gemini');
    if (reply?.decision === 'deny') return;
    await sleep(100);
    app.write({ [name]: reply?.hookSpecificOutput?.tool_input?.content ?? content });
  }
  const replaces = (line: number, mark = 'agent') => app.call(replace('a.txt', `line ${line}\n`, `${mark} ${line}\n`));

  /** Gives the card that comes back, and fails if the call is let through instead. */
  async function comesBack(ended: Promise<unknown>) {
    let hasEnded = false;
    void ended.then(() => (hasEnded = true));
    await until('a card or a reply', () => hasEnded || app.state.cards.some((card) => AGAIN.test(card.alert ?? '')));
    assert.equal(hasEnded, false, 'The edit was let through.');
    return app.card(AGAIN);
  }

  describe('when the person works while its snapshot is taken', () => {
    async function duringSnapshot(work: () => void): Promise<void> {
      const { recorder } = await app.window.runtime.snapshots();
      const slowly = async () => {
        await sleep(20);
        work();
      };
      mock.method(recorder, 'before', slowly, { times: 1 });
    }

    it('merges what they save, with what they typed in the diff editor', async () => {
      const ended = writes(changed(FILE, 'agent', 2));
      app.typeInDiffEditor(await app.card(), (text) => changed(text, 'typed', 10));
      await duringSnapshot(() => app.write({ 'a.txt': changed(FILE, 'mine', 20) }));
      await app.allow(await app.card(/your changes/));
      await app.allow(await comesBack(ended));
      await ended;
      assert.equal(app.read('a.txt'), changed(changed(changed(FILE, 'agent', 2), 'typed', 10), 'mine', 20));
      assert.equal(app.window.records.length, 1);
    });

    it('offers to send it back if they type on its line', async () => {
      const reply = replaces(2);
      await duringSnapshot(() => app.host.type(app.path('a.txt'), changed(FILE, 'mine', 2)));
      await app.allow(await app.card());
      await until('a card or a reply', () => app.window.records[0] ?? app.state.cards.find((card) => card.outdated));
      assert.deepEqual(app.window.records, []);
      await app.allow(await app.card(/"outdated"/));
      assert.match((await reply).told, /Read the file again/);
    });

    it('asks again before it deletes what they save', async () => {
      const input = `*** Begin Patch\n*** Delete File: ${app.path('a.txt')}\n*** End Patch`;
      const reply = app.call(tool('apply_patch', { input }));
      await duringSnapshot(() => app.write({ 'a.txt': changed(FILE, 'mine', 2) }));
      await app.allow(await app.card());
      assert.match(JSON.stringify((await comesBack(reply)).body), /mine 2/);
    });

    it('keeps the card from Auto-approve too', async () => {
      const ended = writes(changed(FILE, 'agent', 2));
      await app.card();
      await duringSnapshot(() => app.write({ 'a.txt': changed(FILE, 'mine', 20) }));
      app.window.runtime.autoApprove.set(true);
      const card = await comesBack(ended);
      app.window.gate.decideAgain();
      assert.ok(app.window.runtime.cards.shown(card));
    });

    it('lets it run if it leaves their change alone', async () => {
      const reply = replaces(2);
      await duringSnapshot(() => app.host.type(app.path('a.txt'), changed(FILE, 'mine', 20)));
      await app.allow(await app.card());
      assert.deepEqual([(await reply).decision, (await reply).input], ['allow', undefined]);
    });
  });

  describe('when another card for its file is allowed just after it', () => {
    async function allowBoth(): Promise<void> {
      const cards = await app.window.shows('two cards', (state) => state.cards.length === 2 && state.cards);
      await app.window.send({ type: 'answerAll', cards: [...cards], decision: 'allow' });
    }

    it('is merged into the second', async () => {
      const first = writes(changed(FILE, 'first', 2));
      await app.card();
      const second = writes(changed(FILE, 'second', 20));
      await allowBoth();
      await app.allow(await comesBack(second));
      await Promise.all([first, second]);
      assert.equal(app.read('a.txt'), changed(changed(FILE, 'first', 2), 'second', 20));
    });

    it('needs no new answer for a second that leaves it alone', async () => {
      const first = writes(changed(FILE, 'first', 2));
      await app.card();
      const second = replaces(20);
      await allowBoth();
      assert.equal((await second).decision, 'allow');
      assert.equal(app.read('a.txt'), changed(FILE, 'first', 2));
      await first;
    });

    it('does not hold the second for good if it is never written', async () => {
      const replies = [replaces(2), replaces(20)];
      await allowBoth();
      assert.deepEqual(
        (await Promise.all(replies)).map(({ decision }) => decision),
        ['allow', 'allow'],
      );
    });

    it('lets Stop deny the second while it waits', async () => {
      const [first, second] = [replaces(2), replaces(20)];
      await allowBoth();
      await first;
      app.window.gate.stop('session');
      assert.match((await second).told, /stopped this run/);
    });
  });
});
