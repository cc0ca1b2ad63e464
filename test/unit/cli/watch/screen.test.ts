import assert from 'node:assert/strict';
import { KEYS } from '../../../rig/terminal';
import { SAMPLE_STATE } from '../../../support/panel-state';
import { command, sample, useFrontEnd } from './harness';

describe('the screen of watch', () => {
  const { watch, screen, type, show, press } = useFrontEnd();

  for (const [width, height] of [
    [78, 24],
    [40, 16],
    [200, 60],
  ]) {
    it(`fits every sort of card, and the overview, into ${width} by ${height}`, () => {
      watch.size = [width, height];
      show(SAMPLE_STATE);
      const { cards, pauses, consents } = SAMPLE_STATE;
      const seen = new Set<string>();
      for (const key of [...[...cards, ...pauses, ...consents].map(() => KEYS.right), KEYS.tab]) {
        type(key);
        seen.add(screen());
        assert.equal(watch.rows.length, height, screen());
        assert.ok(
          watch.rows.every((row) => Array.from(row).length <= width),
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
    assert.match(watch.rows.join(''), /evil\.invalid/);
  });

  it("shows an agent's first card, wherever a consent card has left the person", async () => {
    show({ consents: SAMPLE_STATE.consents });
    await press(KEYS.down, KEYS.tab);
    assert.deepEqual(watch.events, []);
    show({ cards: [command('a')] });
    assert.match(screen(), /run-a/);
    assert.deepEqual(watch.events, ['announce']);
  });
});
