import assert from 'node:assert/strict';
import type { CardView } from '../../../src/views/card';
import { child, create, read, replace, terminal } from '../../rig/script';
import { useRuntime } from './harness';

const commandOf = ({ body }: CardView) => (body.type === 'command' ? body : assert.fail('It is not a command.'));

describe('a card', () => {
  const app = useRuntime();

  it("names who asks and why, and takes the person's note to the model with a denial", async () => {
    await app.prompt('Pick a name');
    const reply = app.call(create('foo.txt', ''));
    const card = await app.card();
    assert.deepEqual([card.who, card.sessionTitle, card.title], ['VS Code', 'Pick a name', 'Create foo.txt']);
    assert.equal((await app.session()).status, 'waiting');
    await app.deny(card, 'Call it "bar.txt" instead.');
    assert.match((await reply).told, /The person denied.*Their note: Call it "bar.txt" instead\./);
  });

  it('gives each of several calls at once its own answer', async () => {
    const replies = [app.call(create('left.txt', 'L')), app.call(create('right.txt', 'R'))];
    await app.allow(await app.card(/right\.txt/));
    await replies[1];
    await app.deny(await app.card(/left\.txt/));
    assert.deepEqual(
      (await Promise.all(replies)).map(({ decision }) => decision),
      ['deny', 'allow'],
    );
    assert.deepEqual(await app.results(), ['denied', 'allowed']);
  });

  it('goes when the agent stops waiting, and a late answer does nothing', async () => {
    const stop = new AbortController();
    const reply = app.call(terminal('touch late.txt'), { signal: stop.signal });
    const card = await app.card();
    stop.abort();
    await app.shows(({ cards }) => cards, []);
    await app.allow(card);
    assert.equal((await reply).decision, 'deny');
    assert.deepEqual(await app.results(), ['withdrawn']);
  });

  it('is not there when its window is opened again', async () => {
    void app.call(terminal('make doomed'));
    await app.card();
    await app.reload();
    assert.deepEqual([app.window.gate.cards(), (await app.session()).steps], [[], 1]);
  });

  it("lists a running child in its session, and shows the child's task", async () => {
    const reply = app.call(child('Write the first half'));
    const card = await app.card();
    assert.deepEqual(card.body, { type: 'child', task: 'Write the first half', name: undefined });
    await app.allow(card);
    await reply;
    assert.deepEqual(
      (await app.session()).children.map(({ label }) => label),
      ['Write the first half'],
    );
  });

  it('tells the agent which limit it met, and only the person the exception, which works', async () => {
    app.write({ '.env.test': 'PORT=3000' });
    const { told } = await app.call(read('.env.test'));
    assert.match(told, /Countersign denied this \(path-deny\).*Do not try to work around/s);
    const [{ result, reasons }] = (await app.session()).recent;
    const [, exception] = /"(![^"]+)"/.exec(reasons[0].exception!)!;
    assert.equal(result, 'blocked');
    assert.ok(!told.includes(exception));

    app.window.setSettings({ pathDeny: [exception] });
    assert.deepEqual(await app.decisions(read('.env.test')), ['allow']);
  });

  describe('for a command', () => {
    it('lists each part with its verdict and its reason', async () => {
      app.window.setSettings({ commandMatching: 'parsed', allowedCommands: ['echo'], askCommands: ['git push'] });
      void app.call(terminal('echo go && make && git push'));
      const { folder, parts } = commandOf(await app.card());
      assert.equal(folder, app.scratch.folder);
      assert.deepEqual(
        parts.map(({ text, decision }) => `${decision} ${text}`),
        ['allow echo go', 'ask make', 'ask git push'],
      );
      assert.match(parts[1].reasons[0].message, /no pattern covers/i);
      assert.equal(parts[2].reasons[0].setting, 'askCommands');
    });

    it('offers parsed matching when only literal matching made it ask', async () => {
      app.window.setSettings({ allowedCommands: ['echo'] });
      void app.call(terminal('echo one && make'));
      const reply = app.call(terminal('echo one && echo two'));
      const [mixed, covered] = [await app.card(/make/), await app.card(/echo two/)];
      assert.deepEqual([commandOf(mixed).offerParsed, commandOf(covered).offerParsed], [false, true]);
      await app.window.send({ type: 'useParsed', id: covered.id });
      assert.equal((await reply).decision, 'allow');
      assert.equal(JSON.parse(app.read(app.host.userFile)!)['countersign.commandMatching'], 'parsed');
    });

    it('runs a correction in place of the original, and tells the agent', async () => {
      const reply = app.call(terminal('touch original'));
      await app.allow(await app.card(), { command: 'touch corrected' });
      const { decision, input, told } = await reply;
      assert.deepEqual([decision, input?.command], ['allow', 'touch corrected']);
      assert.match(told, /touch corrected/);
    });

    it('runs neither command when the correction is a denied one', async () => {
      app.window.setSettings({ deniedCommands: ['mkdir'] });
      const reply = app.call(terminal('touch original'));
      await app.allow(await app.card(), { command: 'touch corrected; mkdir denied' });
      await app.deny(await app.card(/Your version is denied/));
      const { decision, input } = await reply;
      assert.deepEqual([decision, input], ['deny', undefined]);
    });

    it('is denied when the correction is empty', async () => {
      const reply = app.call(terminal('touch original'));
      await app.allow(await app.card(), { command: ' ' });
      assert.match((await reply).told, /The person denied.*left out all of it/);
    });
  });

  describe('that is answered by a key', () => {
    it('is allowed with only the hunks that are ticked', async () => {
      const lines = (first: string, last: string) => [first, ...'abcdefghij', last].join('\n');
      app.write({ 'two.txt': lines('top', 'bottom') });
      const reply = app.call(replace('two.txt', lines('top', 'bottom'), lines('TOP', 'BOTTOM')));
      const { id, revision } = await app.card();
      await app.window.send({ type: 'draft', id, revision, skip: [[0, 1]] });
      await app.window.runtime.cards.allow({ id, revision });
      const { oldString, newString } = (await reply).input!;
      assert.equal(lines('top', 'bottom').replace(oldString, newString), lines('TOP', 'bottom'));
    });

    it('is denied with the note that has been typed', async () => {
      const reply = app.call(terminal('make noise'));
      const { id, revision } = await app.card();
      await app.window.send({ type: 'draft', id, revision, note: 'Too loud' });
      app.window.runtime.cards.deny({ id, revision });
      assert.match((await reply).told, /Too loud/);
    });
  });

  for (const decision of ['allow', 'deny'] as const) {
    it(`takes one ${decision} with others, unless it is risky or protected`, async () => {
      const replies = ['make one', 'make two'].map((command) => app.call(terminal(command)));
      void app.call(terminal('git push --force'));
      void app.call(create('.github/skills/a/SKILL.md', ''));
      await app.shows(({ cards }) => cards.map(({ batchable }) => batchable), [true, true, false, false]);
      const { cards } = app.state;
      await app.window.send({ type: 'answerAll', cards: [...cards], decision });
      for (const reply of replies) assert.equal((await reply).decision, decision);
      await app.shows((state) => state.cards.map(({ id }) => id), [cards[2].id, cards[3].id]);
    });
  }

  describe('that stops asking', () => {
    it('allows a pattern for this session until the grant is revoked', async () => {
      const reply = app.call(terminal('make docs'));
      const { id, revision, offer } = await app.card();
      assert.deepEqual(offer?.[0].rule.names, ['make docs']);
      await app.window.send({ type: 'allowPatterns', id, revision, patterns: ['make docs'], target: 'session' });
      assert.equal((await reply).decision, 'allow');
      assert.deepEqual(await app.decisions(terminal('make docs')), ['allow']);

      const session = await app.session();
      assert.equal(session.grants[0].label, 'make docs');
      await app.window.send({ type: 'revoke', session: session.id, grant: session.grants[0].id });
      assert.deepEqual(await app.decisions(terminal('make docs')), ['ask']);
    });

    it('refuses a pattern that does not cover the command', async () => {
      void app.call(terminal('make docs'));
      const { id, revision } = await app.card();
      const patterns = ['make other'];
      await app.window.send({ type: 'previewPatterns', key: 'card', patterns, card: id });
      assert.match(app.state.preview!.problem!, /does not cover/);
      await assert.rejects(
        app.window.send({ type: 'allowPatterns', id, revision, patterns, target: 'session' }),
        /does not cover/,
      );
      assert.ok(app.window.gate.card(id));
    });

    it('allows the edits of one folder for this session', async () => {
      const reply = app.call(create('src/a.ts', ''));
      const card = await app.card();
      assert.deepEqual(
        card.offer?.map(({ rule }) => [rule.kind, ...rule.names]),
        [
          ['file', 'src/a.ts'],
          ['folder', 'src'],
        ],
      );
      await app.allowChoice(card, 1, 'session');
      await reply;
      assert.deepEqual(await app.decisions(create('src/b.ts', ''), create('c.ts', '')), ['allow', 'ask']);
    });
  });
});
