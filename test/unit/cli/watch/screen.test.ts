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

  describe("a session's decisions", () => {
    const [session] = SAMPLE_STATE.sessions;
    const decided = (id: string, more = {}) => ({ ...session.recent[0], id, subject: 'a.txt', ...more });

    it('tells a read from an edit, and keeps the subjects in one column', () => {
      const recent = [
        decided('1', { kind: 'read', result: 'automatic' }),
        decided('2', { kind: 'write', result: 'denied' }),
        decided('3', { kind: 'command', result: 'left', subject: 'make' }),
      ];
      show({ sessions: [{ ...session, recent }] });
      assert.match(screen(), /Automatic {10}read a\.txt\n.*Denied {13}write a\.txt\n.*Left to the agent {2}make/);
    });

    it('points to undo only while one that can be undone is in view', () => {
      show({ sessions: [{ ...session, recent: [...'123456'].map((id) => decided(id)) }] });
      show({ undo: { 5: { status: 'ready' } } });
      assert.match(screen(), /can undo[^]*countersign undo ID/);
      show({ undo: { 6: { status: 'ready' } } });
      assert.doesNotMatch(screen(), /undo/);
    });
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
