import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';
import { eventually, shows, until, useWindow } from '../rig';
import { type Reply, useCaller } from '../support/caller';

describe('the panel', () => {
  const window = useWindow();
  const agent = useCaller(window);

  const button = (within: Locator, name: string) => within.getByRole('button', { name, exact: true });
  const settled = (target: Locator) => until('the button to settle', () => target.isEnabled());
  const hasFocus = (target: Locator) =>
    target.evaluate((element) => document.hasFocus() && element === document.activeElement);
  const decisions = async (...replies: Promise<Reply>[]) =>
    (await Promise.all(replies)).map((reply) => reply.permissionDecision);
  const lines = (count: number, changed: number[] = []) =>
    Array.from({ length: count }, (_, index) => `${changed.includes(index) ? 'changed' : 'line'} ${index}\n`).join('');

  /** The cards of these commands, in this order. */
  async function queue(...commands: string[]): Promise<Promise<Reply>[]> {
    const replies = [];
    for (const command of commands) {
      replies.push(agent.bash(command));
      await window.card(command).waitFor();
    }
    return replies;
  }

  async function tabTo(target: Locator): Promise<void> {
    await target.waitFor();
    await settled(target);
    for (let presses = 0; !(await hasFocus(target)); presses++) {
      assert.ok(presses < 20, 'Tab does not reach it');
      await window.page.keyboard.press('Tab');
    }
  }

  describe('by keyboard', () => {
    it('unticks a hunk, allows, and denies the next card with a note', async () => {
      const { keyboard } = window.page;
      window.write({ 'two.txt': lines(30) });
      const edit = agent.write('two.txt', lines(30, [2, 25]));
      await window.card('two.txt').waitFor();
      const [command] = await queue('make next');
      await window.showPanel();

      await tabTo(window.panel.getByRole('checkbox', { name: 'Hunk 1 of two.txt' }));
      await keyboard.press('Space');
      await tabTo(button(window.card('two.txt'), 'Allow'));
      await keyboard.press('Enter');
      assert.equal((await edit).updatedInput?.content, lines(30, [25]));

      await window.card('Edit two.txt').waitFor({ state: 'hidden' });
      await tabTo(button(window.card('make next'), 'Add a note'));
      await keyboard.press('Enter');
      await until('the note to take the focus', () => hasFocus(window.panel.getByLabel('Note for the agent')));
      await keyboard.type('Not now');
      await keyboard.press('Enter');
      assert.match((await command).permissionDecisionReason!, /Not now/);
    });

    it('allows only the ticked hunks with the key binding', async () => {
      window.write({ 'two.txt': lines(30) });
      const edit = agent.write('two.txt', lines(30, [2, 25]));
      await window.panel.getByRole('checkbox', { name: 'Hunk 2 of two.txt' }).uncheck();
      await window.answerByKey('two.txt', 'Allow');
      assert.equal((await edit).updatedInput?.content, lines(30, [2]));
    });

    it('sends the note with the Deny key binding', async () => {
      const [reply] = await queue('make noise');
      await button(window.card(), 'Add a note').click();
      await window.panel.getByLabel('Note for the agent').fill('Too loud');
      await window.answerByKey('make noise', 'Deny');
      assert.match((await reply).permissionDecisionReason!, /Too loud/);
    });

    it('announces a card, and leaves the focus and a draft alone', async () => {
      const [first] = await queue('make one');
      await button(window.card(), 'Add a note').click();
      const note = window.panel.getByLabel('Note for the agent');
      await note.fill('Half a thou');
      await queue('make two');
      await shows(window.panel.getByRole('status'), 'Claude Code asks: Run a command: make two. 2 cards waiting.');
      assert.ok(await hasFocus(note));
      await window.page.keyboard.type('ght');
      await window.answer('make one', 'Deny');
      assert.match((await first).permissionDecisionReason!, /Half a thought/);
    });

    it('moves the focus to a new card, not to its buttons, with focusCards', async () => {
      await window.userSettings({ 'countersign.focusCards': true });
      await window.execute('workbench.view.explorer');
      const [reply] = await queue('make focus');
      await until('the card to take the focus', () => hasFocus(window.card()));
      await settled(button(window.card(), 'Allow'));
      await window.page.keyboard.press('Enter');
      await window.page.keyboard.press('Space');
      await window.answer('make focus', 'Deny');
      assert.deepEqual(await decisions(reply), ['deny']);
    });
  });

  describe('against a stray click', () => {
    /** Clicks the first such button as early as a real click could come after the list of them gets shorter. */
    const clickWhenOneGoes = (selector: string) =>
      window.panel.locator('main').evaluate((main, selector) => {
        const before = main.querySelectorAll(selector).length;
        new MutationObserver((_, observer) => {
          if (main.querySelectorAll(selector).length === before) return;
          observer.disconnect();
          setTimeout(() => {
            main.querySelector<HTMLElement>(selector)!.click();
            main.dataset.clicked = selector;
          });
        }).observe(main, { subtree: true, childList: true });
      }, selector);
    const clicked = (selector: string) =>
      eventually(async () => assert.equal(await window.panel.locator('main').getAttribute('data-clicked'), selector));

    it('guards the card that slides into the place of an answered one', async () => {
      const replies = await queue('make one', 'make two');
      await settled(button(window.card('make two'), 'Allow'));
      await clickWhenOneGoes('.card .primary');
      await window.answer('make one', 'Allow');
      await clicked('.card .primary');
      await window.answer('make two', 'Deny');
      assert.deepEqual(await decisions(...replies), ['allow', 'deny']);
    });

    it('guards a card that changes while its button is held down', async () => {
      window.write({ 'held.txt': 'one\n' });
      const reply = agent.call('Edit', { file_path: window.path('held.txt'), old_string: 'one', new_string: 'new' });
      const allow = button(window.card(), 'Allow');
      await settled(allow);
      await allow.focus();
      await window.page.keyboard.down('Space');
      window.write({ 'held.txt': 'one\ntwo\n' });
      await window.card().getByRole('alert').waitFor();
      await settled(allow);
      await window.page.keyboard.up('Space');
      await window.answer('held.txt', 'Deny');
      assert.deepEqual(await decisions(reply), ['deny']);
    });

    it('guards the Remove button that slides up', async () => {
      await window.userSettings({ 'countersign.allowedCommands': ['make a', 'make b', 'make c'] });
      const patterns = window.panel.getByRole('list', { name: 'Patterns' });
      // A page that is scrolled to its end would move what is above the row instead.
      const sessions = window.panel.getByRole('button', { name: /^Sessions/ });
      await sessions.click();
      await settled(button(patterns, 'Remove make b'));
      await clickWhenOneGoes('[title=Remove]');
      await button(patterns, 'Remove make a').click();
      await clicked('[title=Remove]');
      await button(patterns, 'Remove make c').click();
      await sessions.click();
      await shows(patterns.locator('.code'), 'make b');
    });
  });

  describe("with an agent's text", () => {
    it('renders a plan without its HTML, images or links', async () => {
      const plan =
        '# Steps\n\n- **One** <img src=x onerror=alert(1)>\n- [Two](command:countersign.allow) ![x](x.png)\n\n<!-- aside -->\n\n[ref]: https://example.invalid';
      void agent.call('ExitPlanMode', { plan });
      const shown = window.card().locator('.plan');
      await shows(shown.getByRole('heading'), 'Steps');
      await shows(
        shown.getByRole('listitem'),
        'One <img src=x onerror=alert(1)>',
        'Two (command:countersign.allow) ![x](x.png)',
      );
      assert.match((await shown.textContent())!, /<!-- aside -->\s*\[ref\]: https:\/\/example\.invalid/);
      assert.equal(await shown.locator('a, img, [href], [src]').count(), 0);
    });

    it('shows markup and direction characters in a command as text', async () => {
      const command = 'echo "<img src=x onerror=alert(1)><b>bold</b> \u202Etxt.exe"';
      void agent.bash(command);
      await shows(window.card().locator('.command'), command.replace('\u202E', 'U+202E'));
      assert.equal(await window.card().locator('img, b').count(), 0);
    });

    it('keeps the end of a padded or long command in sight', async () => {
      void agent.bash(`make${' '.repeat(5000)}${'x'}${'\n'.repeat(500)}make tail`);
      await shows(window.card().locator('.command'), 'make5000 blanksx\n499 blank lines\nmake tail');
      await window.answer('make tail', 'Deny');

      const long = `${'make filler\n'.repeat(2000)}make tail`;
      void agent.bash(long);
      const command = window.card().locator('.command');
      assert.match((await command.textContent())!, /^make filler\n.*Show [\d,]+ more characters.*make tail$/s);
      assert.ok((await command.boundingBox())!.height < 700);
      await command.getByRole('button').click();
      await shows(command, long);
    });

    it('marks invisible characters in a path and a diff', async () => {
      void agent.write('a\u202Etxt.sh', 'safe\u200B()\n');
      await shows(window.card().getByRole('heading'), 'Create aU+202Etxt.sh');
      await shows(window.card().locator('.line.added'), '+safeU+200B()');
    });

    it('draws a long diff as it is scrolled, to its last line', async () => {
      void agent.write('long.txt', lines(1000));
      const diff = window.card().getByRole('group', { name: 'Changes to long.txt' });
      await window.card().getByText('Scroll for 920 more lines').waitFor();
      await eventually(async () => {
        await diff.press('End');
        assert.equal(await diff.locator('.line').count(), 1000);
      });
      await shows(diff.locator('.line').last(), '+line 999');
    });
  });

  it('answers cards together, but not a risky or a corrected one', async () => {
    const replies = await queue('make one', 'git push --force', 'make two', 'make three');
    await button(window.card('make three'), 'Correct the command').click();
    await window.panel.getByLabel('Corrected command').fill('make four');
    await window.panel.getByRole('button', { name: 'Allow 2 together' }).click();
    await shows(window.card().locator('.command'), 'git push --force', 'make three');
    await window.answer('git push', 'Deny');
    await window.answer('make three', 'Allow');
    assert.deepEqual(await decisions(...replies), ['allow', 'deny', 'allow', 'allow']);
    assert.equal((await replies[3]).updatedInput?.command, 'make four');
  });

  it('answers together only the cards that it shows', async () => {
    for (let index = 0; index < 23; index++) void agent.bash(`make part${index}`);
    await window.panel.getByRole('button', { name: 'Show more cards (3 behind these)' }).waitFor();
    await window.panel.getByRole('button', { name: 'Deny 20 together' }).click();
    await window.panel.getByRole('button', { name: 'Deny 3 together' }).waitFor();
  });

  it('offers a narrow and a broad pattern, and allows the one that is picked', async () => {
    const [first] = await queue('cargo test cart');
    await button(window.card(), 'Stop asking…').click();
    assert.ok(
      await window
        .card()
        .getByRole('radio', { name: /^cargo test cart would have saved/ })
        .isChecked(),
    );
    await window
      .card()
      .getByRole('radio', { name: /^cargo test would have saved/ })
      .check();
    await window.screenshot('panel/stop-asking', window.sideBar);
    await window.answer('cargo test cart', 'Allow for this session');
    assert.deepEqual(await decisions(first, agent.bash('cargo test tax')), ['allow', 'allow']);
  });

  it('checks a pattern as it is typed, allows it for this session, and revokes the grant', async () => {
    const [first] = await queue('make docs');
    await button(window.card(), 'Stop asking…').click();
    await button(window.card(), 'Edit the pattern').click();
    await window.panel.getByLabel('Pattern 1').fill('make other');
    await window.card().getByText('does not cover').waitFor();
    assert.ok(await button(window.card(), 'Allow for this session').isDisabled());
    await window.panel.getByLabel('Pattern 1').fill('make docs');
    await window
      .card()
      .getByText(/estimate/)
      .waitFor();
    await window.answer('make docs', 'Allow for this session');
    const revoke = window.panel.getByRole('button', { name: 'Revoke make docs' });
    await revoke.waitFor();
    assert.deepEqual(await decisions(first), ['allow']);

    await revoke.click();
    await revoke.waitFor({ state: 'hidden' });
  });

  it('leads back to a card that arrives while it is scrolled down', async () => {
    await window.userSettings({ 'countersign.allowedCommands': Array.from({ length: 30 }, (_, n) => `task${n} *`) });
    await window.panel.getByRole('button', { name: 'Remove task29 *' }).waitFor();
    await window.panel.getByRole('region', { name: 'Agents' }).scrollIntoViewIfNeeded();
    await queue('make unseen');
    await window.panel.getByRole('button', { name: '1 card waiting' }).click();
    await until('the card to take the focus', () => hasFocus(window.card()));
  });
});
