import assert from 'node:assert/strict';
import axe from 'axe-core';
import type { Frame } from 'playwright-core';
import type { PanelState } from '../../src/views/panel';
import { useWindow } from '../rig';
import { SAMPLE_STATE } from '../support/panel-state';

describe("the panel's looks", () => {
  const window = useWindow();
  let frame: Frame;
  let width: number;

  const show = (state: Partial<PanelState>) =>
    frame.evaluate((data) => void dispatchEvent(new MessageEvent('message', { data })), state);

  /** Every sort of card and row, with all that can be opened open. */
  async function showEverything(): Promise<void> {
    await show(SAMPLE_STATE);
    const closed = window.panel.getByRole('button', { expanded: false });
    while (await closed.count()) await closed.first().dispatchEvent('click');
  }

  async function violations(): Promise<string[]> {
    // The page is transparent, and axe cannot see the side bar behind it.
    await frame.evaluate(() => (document.documentElement.style.background = 'var(--vscode-sideBar-background)'));
    // axe does not judge the contrast of a button that is still settling.
    await frame.waitForFunction(() => !document.querySelector('[aria-disabled]'));
    const results = await frame.evaluate<axe.AxeResults>('axe.run()');
    return results.violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
  }

  const overflowing = () =>
    frame.evaluate(() =>
      [...document.querySelectorAll('html, main *:not(.clip, .asker, .only-read, .only-read *)')]
        .filter((element) => element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1)
        .map((element) => element.outerHTML.slice(0, 120)),
    );

  beforeEach(async () => {
    width = (await window.sideBar.boundingBox())!.width;
    frame = (await (await window.panel.locator('main').elementHandle())!.ownerFrame())!;
    await frame.evaluate(axe.source);
    // The host's own state would replace the sample. The outer frame hands it on through this function.
    await frame.evaluate('void (window.postMessage = () => {})');
  });

  afterEach(async () => {
    await window.sideBarWidth(width);
    await window.panel.locator('main').evaluate((main) => main.classList.add('sample'));
    await window.execute('workbench.action.webview.reloadWebviewAction');
    await window.panel.locator('main:not(.sample)').waitFor();
  });

  for (const theme of ['dark', 'light', 'contrast'] as const) {
    it(`give axe nothing to find in the ${theme} theme, and fit at 250 and 800 pixels`, async () => {
      await window.theme(theme);
      await show({
        ...SAMPLE_STATE,
        cards: [],
        pauses: [],
        consents: [],
        sessions: [],
        agents: [],
        autoApprove: false,
      });
      for (const status of ['off', 'checking', 'on'] as const) {
        await show({ sandbox: { status } });
        await window.screenshot(`panel/${theme}-sandbox-${status}`, window.sideBar);
        assert.deepEqual(await violations(), []);
      }
      await showEverything();
      assert.equal(await window.card().count(), SAMPLE_STATE.cards.length + 2);
      await window.panel.locator('.decision', { hasText: 'npm test' }).getByText('The disk is full.').waitFor();
      assert.equal(
        await window.panel.getByRole('region', { name: 'Sandbox' }).locator('code').innerText(),
        'sudo apt install bubblewrap',
      );
      for (const pixels of [250, 800]) {
        await window.sideBarWidth(pixels);
        await frame.evaluate(() => scrollTo(0, 0));
        await window.screenshot(`panel/${theme}-${pixels}`, window.sideBar);
        await window.card('Connect to').evaluate((card) => card.scrollIntoView());
        await window.screenshot(`panel/${theme}-${pixels}-hosts`, window.sideBar);
        assert.deepEqual(await overflowing(), []);
        assert.deepEqual(await violations(), []);
      }
    });
  }

  it('fit at 250 pixels when every text is one long word', async () => {
    await window.sideBarWidth(250);
    await showEverything();
    const free =
      /^(who|title|sessionTitle|message|path|text|command|folder|task|name|subject|detail|alert|label|agent|pattern|source|exception|warning|summary|from|problem|fix)$/;
    const lengthen = (key: string, value: unknown) => (free.test(key) ? 'W'.repeat(200) : value);
    await show(JSON.parse(JSON.stringify(SAMPLE_STATE, lengthen)));
    assert.deepEqual(await overflowing(), []);
  });
});
