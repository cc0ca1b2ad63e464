import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import { stripVTControlCharacters as plain } from 'node:util';
import { FrontEnd } from '../../../../src/cli/watch/front-end';
import { keyOf } from '../../../../src/cli/watch/keys';
import { PanelModel } from '../../../../src/runtime/panel';
import type { CardView } from '../../../../src/views/card';
import type { PanelMessage } from '../../../../src/views/messages';
import type { PanelState } from '../../../../src/views/panel';
import { KEYS } from '../../../rig/terminal';
import { choice, SAMPLE_STATE, sampleCard } from '../../../support/panel-state';

const command = (id: string, text = `run-${id}`, more: Partial<CardView> = {}): CardView =>
  sampleCard(id, {
    kind: 'command',
    title: 'Run a command',
    body: { type: 'command', command: text, folder: '~/shop', parts: [], offerParsed: false },
    ...more,
  });
const sample = (id: string): CardView => SAMPLE_STATE.cards.find((card) => card.id === id)!;
const paste = (text: string): string => `\x1b[200~${text}\x1b[201~`;

describe('the front end of watch', () => {
  let frontEnd: FrontEnd;
  let panel: { state: PanelState; send(message: PanelMessage): Promise<void> };
  let sent: PanelMessage[];
  let rows: string[];
  let size: [number, number];
  let events: string[];

  const draw = () => void (rows = frontEnd.render(...size).map(plain));
  const screen = () => rows.join('\n');
  const answers = () =>
    JSON.parse(JSON.stringify(sent.filter(({ type }) => !/^(draft|previewPatterns|openOffer)$/.test(type))));
  const type = (...keys: string[]) => keys.forEach((key) => frontEnd.press(keyOf(key)));
  const show = (change: Partial<PanelState>) => {
    panel.state = { ...panel.state, ...change };
    frontEnd.update();
  };
  const pass = async (milliseconds: number) => {
    for (let passed = 0; passed < milliseconds; passed += 10) {
      mock.timers.tick(10);
      await turn();
    }
  };
  /** Each key with a second before it, and time to act after it. */
  const press = async (...keys: string[]) => {
    for (const key of keys) {
      await pass(1000);
      type(key);
      await pass(200);
    }
  };

  beforeEach(() => {
    mock.timers.enable({ apis: ['setTimeout'] });
    [sent, events, size] = [[], [], [78, 24]];
    panel = {
      state: new PanelModel().state,
      async send(message) {
        sent.push(message);
        if (message.type === 'allow' || message.type === 'deny')
          show({ cards: panel.state.cards.filter(({ id }) => id !== message.id) });
      },
    };
    const [announce, quit] = ['announce', 'quit'].map((name) => () => void events.push(name));
    frontEnd = new FrontEnd({ panel, folder: '~/shop', redraw: draw, announce, quit });
    draw();
  });
  afterEach(() => {
    frontEnd.dispose();
    mock.timers.reset();
  });

  describe('with an impatient person', () => {
    it('takes a key that stands alone, also with Enter after it', async () => {
      show({ cards: [command('a')] });
      await pass(600);
      type('y', KEYS.enter);
      await pass(200);
      assert.deepEqual(answers(), [{ type: 'allow', id: 'a', revision: 1, skip: [] }]);
    });

    it('ignores a key just after a card appeared, and says so', async () => {
      await pass(1000);
      show({ cards: [command('a')] });
      await pass(400);
      type('y');
      await pass(2000);
      assert.deepEqual(answers(), []);
      assert.match(screen(), /too soon/);
    });

    const risk = { files: [{ path: 'a.txt', state: 'untracked', undoable: true }], more: 0, notes: [] };
    const changes = {
      'another card': command('b'),
      'a revision': command('a', 'x', { revision: 2 }),
      'work at risk': command('a', 'x', { risk }),
    };
    for (const [name, card] of Object.entries(changes)) {
      for (const order of ['before', 'after']) {
        it(`ignores a key just ${order} ${name} comes`, async () => {
          show({ cards: [command('a')] });
          await pass(1000);
          const steps = [() => type('y'), () => show({ cards: [card] })];
          for (const step of order === 'before' ? steps : steps.reverse()) {
            step();
            await pass(100);
          }
          await pass(2000);
          assert.deepEqual(answers(), []);
        });
      }
    }

    for (const [delay, interval] of [
      [250, 30],
      [500, 90],
      [660, 40],
      [1200, 120],
    ]) {
      it(`answers one card for a key that is held, and repeats after ${delay} ms`, async () => {
        show({ cards: ['a', 'b', 'c'].map((id) => command(id)) });
        await pass(1000);
        type('y');
        await pass(delay);
        for (let repeat = 0; repeat < 40; repeat++) {
          type('y');
          await pass(interval);
        }
        await pass(2000);
        assert.deepEqual(
          panel.state.cards.map(({ id }) => id),
          ['b', 'c'],
        );
      });
    }

    it('never takes a repeat that the terminal reports as one', async () => {
      show({ cards: [command('a')] });
      await press('\x1b[121;1:2u');
      assert.deepEqual(answers(), []);
      await press('\x1b[121u');
      assert.equal(answers().length, 1);
    });

    it('takes no answer from a paste, or from a sentence meant for another terminal', async () => {
      show({ cards: [command('a')] });
      await press(paste('y'));
      await pass(1000);
      type(...'yes, and quit');
      await pass(1000);
      for (const key of 'try any quick way') {
        type(key);
        await pass(300);
      }
      await pass(1000);
      assert.deepEqual([answers(), events], [[], ['announce']]);
    });

    it('takes no answer from the second line of a paste into a note', async () => {
      show({ cards: [command('a')] });
      await press('m');
      type(...'one\ry');
      await pass(1000);
      assert.deepEqual(answers(), []);
    });

    it('keeps a note and its card when another card comes before it', async () => {
      show({ cards: [command('a')] });
      await press('m');
      assert.deepEqual(sent, [{ type: 'draft', id: 'a', revision: 1, note: '', command: undefined, skip: [] }]);
      type(...'use y');
      show({ cards: [command('b'), command('a')] });
      type(...'arn', KEYS.enter);
      await press('n');
      assert.deepEqual(answers(), [{ type: 'deny', id: 'a', revision: 1, note: 'use yarn' }]);
    });

    it('keeps the rest of a note from the next card when its own has gone', async () => {
      show({ cards: [command('a'), command('b')] });
      await press('m');
      show({ cards: [command('b')] });
      await press('y', 'q');
      assert.match(screen(), /no longer waits/);
      await press(KEYS.enter, 'n');
      assert.deepEqual(answers(), [{ type: 'deny', id: 'b', revision: 1 }]);
    });

    it('asks again before it allows what has not been seen to its end', async () => {
      const long = Array.from({ length: 40 }, (_, line) => `echo ${line}`).join('\n');
      show({ cards: ['a', 'b', 'c'].map((id) => command(id, long)) });
      await press('y');
      assert.deepEqual(answers(), []);
      assert.match(screen(), /↓ \d+ more lines[^]*You have not seen all of it/);
      await press('y', KEYS.end, 'y', 'n');
      assert.deepEqual(
        answers().map(({ type }: PanelMessage) => type),
        ['allow', 'allow', 'deny'],
      );
    });

    it('takes no answer while the terminal is too small to show the card', async () => {
      size = [30, 6];
      show({ cards: [command('a')] });
      await press('y', 'y');
      assert.match(screen(), /1 waiting\. Make this terminal\slarger/);
      assert.deepEqual(answers(), []);
    });
  });

  describe('answers', () => {
    it('corrects a command and leaves its tabs, line breaks and hidden characters as they were', async () => {
      show({ cards: [command('a', 'a\tb\n\x1bc')] });
      await press('e');
      assert.match(screen(), /Corrected command\n│ a {4}b\n│ \[U\+001B\]c/);
      type(KEYS.left, paste('1\r2'), '3', KEYS.enter);
      await press('y');
      assert.equal(answers()[0].command, 'a\tb\n\x1b1\n23c');
    });

    it('drops what was typed on Escape', async () => {
      show({ cards: [command('a')] });
      await press('e', 'x', KEYS.escape, 'm', 'x', KEYS.escape, 'y');
      assert.deepEqual(answers(), [{ type: 'allow', id: 'a', revision: 1, skip: [] }]);
    });

    it('leaves the sandbox only in two steps, and only for a confined command', async () => {
      show({ cards: [sample('confined')] });
      await press('o');
      assert.match(screen(), /Allow outside the sandbox\?[^]*all your access/);
      assert.deepEqual(answers(), []);
      await press('y');
      assert.deepEqual(answers(), [{ type: 'allowOutside', id: 'confined', revision: 1, skip: [] }]);
      show({ cards: [sample('outside')] });
      assert.doesNotMatch(screen(), /o Outside/);
    });

    it('closes a second step whose card has gone', async () => {
      show({ cards: [sample('confined')] });
      await press('o');
      show({ cards: [{ ...sample('confined'), id: 'next' }] });
      await press('y');
      assert.equal(answers()[0].type, 'allow');
    });

    it('offers each rule with what it would have saved, and a key for each way to allow it', async () => {
      const { estimates } = SAMPLE_STATE;
      show({ cards: [sample('mcp')], hasTeam: true });
      await press('a');
      assert.deepEqual(sent.at(-1), { type: 'openOffer', id: 'mcp' });
      show({ estimates });
      assert.match(screen(), /mcp__wiki__search\n +would have saved 4 cards\n +1 This session +2 Always for me +3 /);
      assert.match(screen(), /server wiki\n +would have saved 11 cards\n +4 This session/);
      await press('6');
      const [, { id }] = sample('mcp').offer!;
      assert.deepEqual(answers(), [{ type: 'allowChoice', id: 'mcp', revision: 1, choice: id, target: 'workspace' }]);
    });

    it('says which children wait for a place', () => {
      show({ sessions: SAMPLE_STATE.sessions.slice(0, 1) });
      assert.match(screen(), /1 child waits for a free place \(maxConcurrentChildren\)\n +· Check the tax tables/);
    });

    it('adds a suggestion', async () => {
      const { suggestions } = SAMPLE_STATE;
      show({ suggestions });
      await press('a');
      assert.match(screen(), /2 +Every tool of the server wiki +\(saves 11 cards/);
      await press('2');
      assert.deepEqual(answers(), [{ type: 'addSuggestion', id: suggestions[1].id, target: 'user' }]);
    });

    it('offers a typed pattern only once the runtime has found no problem with it', async () => {
      show({ cards: [command('a', 'npm test', { offer: [choice('command', ['npm test'])] })] });
      await press('a', 'e', KEYS.enter, '1');
      const { key, patterns } = sent.find((message) => message.type === 'previewPatterns')!;
      show({ preview: { key, patterns, problem: 'It does not cover this.' } });
      await press('1');
      assert.match(screen(), /It does not cover this/);
      assert.deepEqual(answers(), []);
      show({ preview: { key, patterns } });
      assert.doesNotMatch(screen(), /for the team/);
      await press('2');
      assert.deepEqual(answers(), [{ type: 'allowPatterns', id: 'a', revision: 1, patterns, target: 'user' }]);
    });

    it("answers a consent card's changes one by one", async () => {
      const [consent] = SAMPLE_STATE.consents;
      show({ consents: [consent] });
      await press('o', 'n');
      show({ consents: [{ ...consent, changes: consent.changes.slice(1) }] });
      await press('y');
      assert.deepEqual(answers(), [
        { type: 'consent', ids: ['mode'], accept: false },
        { type: 'consent', ids: ['npm'], accept: true },
      ]);
    });

    it("puts the runtime's question, and takes Escape as no", async () => {
      for (const [key, expected] of [
        ['y', true],
        ['n', false],
        [KEYS.escape, false],
      ] as const) {
        const answer = frontEnd.confirm({ question: `Sure? ${key}`, detail: 'npm run deploy', button: 'Save Anyway' });
        assert.match(screen(), /Sure\?[^]*npm run deploy[^]*y Save Anyway/);
        await press(key);
        assert.equal(await answer, expected);
      }
    });

    it('shows why a message failed', async () => {
      panel.send = () => Promise.reject(new Error('The disk is full.'));
      show({ cards: [command('a')] });
      await press('y');
      assert.match(screen(), /! The disk is full\./);
    });

    it('offers what the panel offers for sessions and warnings', async () => {
      size = [78, 60];
      show({ ...SAMPLE_STATE, cards: [], pauses: [], consents: [] });
      await press('m');
      const keyFor = (label: string) => new RegExp(`^(\\w)  ${label}`, 'm').exec(screen())![1];
      await press(keyFor('Revoke  npm run lint'), 'm');
      await press(keyFor('Approve Plan'));
      assert.deepEqual(answers(), [
        { type: 'revoke', session: 'waiting', grant: 'grant' },
        { type: 'approvePlan', session: 'planning' },
      ]);
    });
  });

  describe('the screen', () => {
    for (const [width, height] of [
      [78, 24],
      [40, 16],
      [200, 60],
    ]) {
      it(`fits every sort of card, and the overview, into ${width} by ${height}`, () => {
        size = [width, height];
        show(SAMPLE_STATE);
        const { cards, pauses, consents } = SAMPLE_STATE;
        const seen = new Set<string>();
        for (const key of [...[...cards, ...pauses, ...consents].map(() => KEYS.right), KEYS.tab]) {
          type(key);
          seen.add(screen());
          assert.equal(rows.length, height, screen());
          assert.ok(
            rows.every((row) => Array.from(row).length <= width),
            screen(),
          );
        }
        assert.equal(seen.size, cards.length + pauses.length + consents.length + 1);
      });
    }

    it('reaches every line of a long command by scrolling', () => {
      const lines = Array.from({ length: 300 }, (_, line) => `echo ${line};`);
      show({ cards: [command('a', lines.join('\n'))] });
      let seen = screen();
      while (screen().includes('↓')) {
        type(KEYS.pageDown);
        seen += screen();
      }
      assert.deepEqual(
        lines.filter((line) => !seen.includes(line)),
        [],
      );
      assert.match(screen(), /↑ \d+ lines above/);
    });

    it('shows all of a host whose name is too long for the title', () => {
      show({ cards: [{ ...sample('connection'), title: `Connect to ${'good.'.repeat(40)}evil.invalid` }] });
      assert.match(rows.join(''), /evil\.invalid/);
    });

    it("shows an agent's first card, wherever a consent card has left the person", async () => {
      show({ consents: SAMPLE_STATE.consents });
      await press(KEYS.down, KEYS.tab);
      assert.deepEqual(events, []);
      show({ cards: [command('a')] });
      assert.match(screen(), /run-a/);
      assert.deepEqual(events, ['announce']);
    });
  });
});
