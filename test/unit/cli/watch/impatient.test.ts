import assert from 'node:assert/strict';
import type { PanelMessage } from '../../../../src/views/messages';
import { KEYS } from '../../../rig/terminal';
import { command, paste, useFrontEnd } from './harness';

describe('watch with an impatient person', () => {
  const { watch, screen, answers, type, show, pass, press } = useFrontEnd();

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
        watch.panel.state.cards.map(({ id }) => id),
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
    assert.deepEqual([answers(), watch.events], [[], ['announce']]);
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
    assert.deepEqual(watch.sent, [{ type: 'draft', id: 'a', revision: 1, note: '', command: undefined, skip: [] }]);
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
    watch.size = [30, 6];
    show({ cards: [command('a')] });
    await press('y', 'y');
    assert.match(screen(), /1 waiting\. Make this terminal\slarger/);
    assert.deepEqual(answers(), []);
  });
});
