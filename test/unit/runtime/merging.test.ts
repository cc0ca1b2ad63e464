import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { mock } from 'node:test';
import { applyEdit } from '../../../src/edits/apply';
import { create, replace, tool } from '../../rig/script';
import { type Reply, useRuntime } from './harness';

const FILE = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join('');
/** The text with some lines changed, each to its number and a mark. */
const changed = (text: string, mark: string, ...numbers: number[]) =>
  numbers.reduce((each, number) => each.replace(`line ${number}\n`, `${mark} ${number}\n`), text);
const firstLines = (text: string, count: number) => text.split('\n').slice(0, count).join('\n');
const applied = ({ input }: Reply, text: string) => {
  assert.ok(text.includes(input!.oldString));
  return text.replace(input!.oldString, input!.newString);
};

describe('a file that changes under its card', () => {
  const app = useRuntime();
  const CHANGED = /changed while this card waited/;
  beforeEach(() => app.write({ 'a.txt': FILE }));
  const agentChanges = (...numbers: number[]) => {
    const span = Math.max(...numbers) + 2;
    return app.call(replace('a.txt', firstLines(FILE, span), firstLines(changed(FILE, 'agent', ...numbers), span)));
  };

  it("keeps the person's line between two of the agent's", async () => {
    const reply = agentChanges(2, 4);
    await app.card();
    const mine = changed(FILE, 'mine', 3);
    app.write({ 'a.txt': mine });
    await app.allow(await app.card(CHANGED));
    assert.equal(applied(await reply, mine), changed(mine, 'agent', 2, 4));
    assert.match((await reply).told, /^The file changed while your edit waited, and the two changes were merged/m);
  });

  it("keeps the person's line when the agent writes the whole file", async () => {
    const input = { file_path: app.path('a.txt'), content: changed(FILE, 'agent', 2) };
    const call = { hook_event_name: 'BeforeTool', tool_name: 'write_file', tool_input: input };
    const reply = app.window.call({ ...call, cwd: app.scratch.folder }, 'gemini');
    await app.card();
    app.write({ 'a.txt': changed(FILE, 'mine', 20) });
    await app.allow(await app.card(CHANGED));
    assert.equal((await reply).hookSpecificOutput.tool_input.content, changed(input.content, 'mine', 20));
  });

  const isSentBack = async (reply: Promise<Reply>, why: RegExp) => {
    const card = await app.card(/"outdated"/);
    assert.match(card.outdated!, why);
    assert.deepEqual([card.batchable, card.offer], [false, undefined]);
    await app.allow(card);
    assert.equal((await reply).decision, 'deny');
    assert.match((await reply).told, /nothing was written.*Read the file again/);
  };

  it('has the agent read the file again when both changed one line', async () => {
    const reply = agentChanges(2, 4);
    await app.card();
    app.write({ 'a.txt': changed(FILE, 'mine', 4) });
    await isSentBack(reply, /in lines that the edit changes too/);
  });

  it('can be allowed again once the person takes their change back', async () => {
    const reply = agentChanges(4);
    await app.card();
    app.host.type(app.path('a.txt'), changed(FILE, 'mine', 4));
    await app.card(/"outdated"/);
    app.host.type(app.path('a.txt'), FILE);
    await app.allow(await app.card(/Check the diff again/));
    assert.deepEqual([(await reply).decision, (await reply).input], ['allow', undefined]);
  });

  it('has it read the file again when the change came before the call', async () => {
    app.write({ 'a.txt': changed(FILE, 'mine', 3) });
    await isSentBack(agentChanges(2, 4), /text to replace is not in the file/);
  });

  it('has it read the file again when its result cannot be worked out', async () => {
    const reply = app.call(tool('insert_edit_into_file', { filePath: 'a.txt', code: 'agent 2' }));
    await app.card();
    app.write({ 'a.txt': changed(FILE, 'mine', 20) });
    await isSentBack(reply, /cannot be merged/);
  });

  it('has it read the file again when the file is gone', async () => {
    const reply = agentChanges(2);
    await app.card();
    rmSync(app.path('a.txt'));
    await isSentBack(reply, /cannot be merged/);
  });

  it('has it read the file again when its tool cannot take the merged edit', async () => {
    const toolArgs = { path: app.path('a.txt'), insert_line: 10, new_str: 'agent\n' };
    const payload = { sessionId: 's', cwd: app.scratch.folder, toolName: 'insert', toolArgs };
    const request = { id: 'call', agent: 'copilot', event: 'preToolUse', payload } as const;
    const reply = app.window.runtime.handleHook(request, new AbortController().signal);
    await app.card();
    app.write({ 'a.txt': `mine\n${FILE}` });
    const card = await app.card(/cannot take a merged edit/);
    await app.allow(card);
    assert.match((await reply).stdout, /Read the file again/);
  });

  it('has Claude Code read the file again, since it will not overwrite one that has changed', async () => {
    const input = { file_path: app.path('a.txt'), content: changed(FILE, 'agent', 2) };
    const reply = app.window.call(app.scratch.bash('', { tool_name: 'Write', tool_input: input }));
    await app.card();
    app.write({ 'a.txt': changed(FILE, 'mine', 20) });
    await app.allow(await app.card(CHANGED));
    assert.match((await reply).hookSpecificOutput.permissionDecisionReason, /Read the file again/);
  });

  it("says that Copilot's create will refuse even an empty file", async () => {
    app.write({ 'a.txt': '' });
    const call = { cwd: app.scratch.folder, toolName: 'create', toolArgs: { path: 'a.txt', file_text: 'new\n' } };
    const request = { id: 'call', agent: 'copilot', event: 'preToolUse', payload: call } as const;
    void app.window.runtime.handleHook(request, new AbortController().signal);
    assert.match((await app.card()).body.files[0].summary, /will refuse to create it/);
  });

  it('says that create_file will refuse to overwrite, and shows no diff', async () => {
    void app.call(create('a.txt', 'new\n'));
    const { body } = await app.card(/will refuse to create it/);
    assert.deepEqual(body.files[0].hunks, []);
  });

  it('says so too when the file comes after text was typed in the diff editor', async () => {
    const reply = app.call(create('new.txt', 'agent\n'));
    app.typeInDiffEditor(await app.card(), () => 'typed\n');
    app.write({ 'new.txt': 'mine\n' });
    await isSentBack(reply, /cannot be merged/);
  });

  describe('in a patch', () => {
    const patch = (...lines: string[]) => {
      const text = ['*** Begin Patch', `*** Update File: ${app.path('a.txt')}`, ...lines, '*** End Patch'];
      return app.call(tool('apply_patch', { input: text.join('\n') }));
    };
    const CHUNK = ['@@', '-line 2', '+agent 2', ' line 3', '-line 4', '+agent 4'];

    it("keeps the person's indentation, which the agent would match loosely", async () => {
      const reply = patch(...CHUNK);
      await app.card();
      app.write({ 'a.txt': FILE.replace('line 3', '  line 3') });
      await app.allow(await app.card(CHANGED));
      assert.match((await reply).input!.input, /^ {3}line 3$/m);
    });

    it('does not move on to similar lines when the person has changed the intended ones', async () => {
      app.write({ 'a.txt': FILE + FILE });
      const reply = patch(...CHUNK);
      await app.card();
      app.write({ 'a.txt': changed(FILE, 'mine', 4) + FILE });
      await isSentBack(reply, /in lines that the edit changes too/);
    });

    it('needs a new answer when a file comes where it moves one to', async () => {
      void patch(`*** Move to: ${app.path('b.txt')}`, ...CHUNK);
      const card = await app.card();
      assert.equal(card.body.files[0].overwrites, false);
      app.write({ 'b.txt': 'mine\n' });
      await app.allow(card);
      assert.deepEqual(app.window.records, []);
      const again = await app.card(/b\.txt changed while/);
      assert.equal(again.body.files[0].overwrites, true);
      app.window.runtime.autoApprove.set(true);
      assert.ok(app.window.runtime.cards.shown(again));
    });
  });

  describe('when the policy comes to allow the call', () => {
    for (const [what, line] of [
      ['merged', 3],
      ['in conflict', 4],
    ] as const) {
      it(`keeps the card of an edit that is ${what}`, async () => {
        void agentChanges(2, 4);
        await app.card();
        app.write({ 'a.txt': changed(FILE, 'mine', line) });
        const card = await app.card(CHANGED);
        app.window.runtime.autoApprove.set(true);
        assert.ok(app.window.runtime.cards.shown(card));
      });
    }

    it('keeps the card of a deletion', async () => {
      void app.call(
        tool('apply_patch', { input: `*** Begin Patch\n*** Delete File: ${app.path('a.txt')}\n*** End Patch` }),
      );
      await app.card();
      app.write({ 'a.txt': changed(FILE, 'mine', 3) });
      const card = await app.card(CHANGED);
      app.window.runtime.autoApprove.set(true);
      assert.ok(app.window.runtime.cards.shown(card));
    });

    it('lets an edit run that leaves the change alone', async () => {
      const reply = agentChanges(2);
      await app.card();
      app.write({ 'a.txt': changed(FILE, 'mine', 20) });
      await app.card(CHANGED);
      app.window.runtime.autoApprove.set(true);
      assert.equal((await reply).decision, 'allow');
    });
  });

  describe('with text from the diff editor', () => {
    it('keeps it beside a change to the next line, typed and then saved', async () => {
      const reply = agentChanges(2);
      app.typeInDiffEditor(await app.card(), (text) => changed(text, 'typed', 10));
      const mine = changed(FILE, 'mine', 11);
      app.host.type(app.path('a.txt'), mine);
      await app.card(/mine 11/);
      app.host.save(app.path('a.txt'));
      await app.window.runtime.cards.previews(app.state.cards[0].id)!.refresh();
      await app.allow(await app.card());
      assert.equal(applied(await reply, mine), changed(changed(mine, 'typed', 10), 'agent', 2));
    });

    it('goes on warning of a change to the same line after the file is saved', async () => {
      void agentChanges(2);
      app.typeInDiffEditor(await app.card(), (text) => changed(text, 'typed', 10));
      app.host.type(app.path('a.txt'), changed(FILE, 'mine', 10, 20));
      const { id, revision } = await app.card(/"conflict":true/);
      app.host.save(app.path('a.txt'));
      const previews = app.window.runtime.cards.previews(id)!;
      await previews.refresh();
      assert.ok((await app.card(/"conflict":true/)).revision > revision);
      assert.equal(previews.files![0].result, changed(changed(changed(FILE, 'agent', 2), 'typed', 10), 'mine', 20));
    });

    it('goes on warning after more typing, until the line is put back', async () => {
      void agentChanges(2);
      const card = await app.card();
      app.typeInDiffEditor(card, (text) => changed(text, 'typed', 10));
      app.host.type(app.path('a.txt'), changed(FILE, 'mine', 10));
      await app.card(/"conflict":true/);
      const warnsAfter = async (change: (text: string) => string) => {
        app.typeInDiffEditor(card, change);
        return (await app.card()).body.files[0].conflict;
      };
      assert.equal(await warnsAfter((text) => changed(text, 'typed', 20)), true);
      assert.equal(await warnsAfter((text) => changed(text, 'typed', 25)), true);
      assert.equal(await warnsAfter((text) => text.replace('typed 10', 'mine 10')), false);
    });

    it('keeps it on the card, to be copied, when the edit can only be sent back', async () => {
      void agentChanges(2);
      app.typeInDiffEditor(await app.card(), (text) => changed(text, 'typed', 10));
      rmSync(app.path('a.txt'));
      const [{ summary, rawEdit }] = (await app.card(/"outdated"/)).body.files;
      assert.deepEqual([/cannot be written/.test(summary), rawEdit], [true, 'agent 2\ntyped 10']);
    });

    it('merges typing that was done before the last change reached the diff editor', async () => {
      void agentChanges(2);
      const previews = app.window.runtime.cards.previews((await app.card()).id)!;
      const shown = previews.files![0].result!;
      app.write({ 'a.txt': changed(FILE, 'mine', 20) });
      await previews.refresh();
      previews.type(0, shown, changed(shown, 'typed', 10));
      assert.equal(previews.files![0].result, changed(changed(shown, 'typed', 10), 'mine', 20));
    });
  });

  describe('with a hunk unticked', () => {
    const unticked = async () => {
      const reply = agentChanges(2, 20);
      const card = await app.card();
      await app.draft(card, { skip: [[0, 1]] });
      return { reply, card };
    };
    const ticks = ({ body }) => body.files[0].hunks.map((hunk) => !hunk.unticked);

    it('leaves it out of the diff editor', async () => {
      const { card } = await unticked();
      assert.equal(app.window.runtime.cards.previews(card.id)!.files![0].result, changed(FILE, 'agent', 2));
    });

    for (const line of [3, 19]) {
      it(`keeps it out after typing on line ${line}`, async () => {
        const { reply, card } = await unticked();
        app.typeInDiffEditor(card, (text) => changed(text, 'typed', line));
        assert.equal(ticks(await app.card(/your changes/)).filter((ticked) => !ticked).length, 1);
        assert.ok(await app.window.runtime.cards.allowLatest(card.id));
        assert.equal(applied(await reply, FILE), changed(changed(FILE, 'agent', 2), 'typed', line));
      });
    }

    it('keeps it out after the file changes, and lets it be ticked again', async () => {
      const { reply } = await unticked();
      const mine = `mine\n${FILE}`;
      app.write({ 'a.txt': mine });
      const card = await app.card(CHANGED);
      assert.deepEqual(ticks(card), [true, false]);
      await app.allow(card, { skip: [] });
      assert.deepEqual([(await reply).decision, (await reply).input], ['allow', undefined]);
    });

    it('has Undo wait for the edit that runs, and not for the one that was sent', async () => {
      const before = mock.method((await app.window.runtime.snapshots()).recorder, 'before');
      const { reply, card } = await unticked();
      await app.allow(card);
      await reply;
      const [edit] = before.mock.calls[0].arguments[0].edits!;
      assert.deepEqual(applyEdit(edit, FILE), { after: changed(FILE, 'agent', 2) });
    });

    it('does not mind a change to its lines', async () => {
      const { reply } = await unticked();
      const mine = changed(FILE, 'mine', 20);
      app.write({ 'a.txt': mine });
      await app.allow(await app.card(CHANGED));
      assert.equal(applied(await reply, mine), changed(mine, 'agent', 2));
    });
  });
});
