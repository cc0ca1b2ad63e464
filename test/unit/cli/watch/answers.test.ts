import assert from 'node:assert/strict';
import { KEYS } from '../../../rig/terminal';
import { choice, SAMPLE_STATE } from '../../../support/panel-state';
import { command, paste, sample, useFrontEnd } from './harness';

describe('the answers in watch', () => {
  const { watch, screen, answers, type, show, press } = useFrontEnd();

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
    assert.deepEqual(watch.sent.at(-1), { type: 'openOffer', id: 'mcp' });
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
    const { key, patterns } = watch.sent.find((message) => message.type === 'previewPatterns')!;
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
      const answer = watch.frontEnd.confirm({
        question: `Sure? ${key}`,
        detail: 'npm run deploy',
        button: 'Save Anyway',
      });
      assert.match(screen(), /Sure\?[^]*npm run deploy[^]*y Save Anyway/);
      await press(key);
      assert.equal(await answer, expected);
    }
  });

  it('shows why a message failed', async () => {
    watch.panel.send = () => Promise.reject(new Error('The disk is full.'));
    show({ cards: [command('a')] });
    await press('y');
    assert.match(screen(), /! The disk is full\./);
  });

  it('offers what the panel offers for sessions and warnings', async () => {
    watch.size = [78, 60];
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
