import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'jsonc-parser';
import type { FrameLocator, Locator, Page } from 'playwright-core';
import { isRunning } from '../../src/bridge/registry';
import { JUST_CHANGED_MS } from '../../src/runtime/cards/service';
import { Chat } from './chat';
import type { Editor, Settings } from './editor';
import { type Files, OUTPUT, writeFiles } from './files';
import type { InHost, Probe } from './probe';
import { eventually, START_PATIENCE, until } from './wait';

export const THEMES = {
  dark: { name: 'Dark Modern', body: 'vscode-dark' },
  light: { name: 'Light Modern', body: 'vscode-light' },
  contrast: { name: 'Default High Contrast', body: 'vscode-high-contrast' },
};

export interface WindowOptions {
  /** The folder's name. Two windows with one name share the folder. */
  readonly name?: string;
  /** What the folder holds when it is opened. */
  readonly files?: Files;
  /** Opens this `.code-workspace` file, one of `files`, in place of the folder. */
  readonly workspaceFile?: string;
}

/** One window of the editor, on one folder. */
export class Window {
  page!: Page;
  readonly folder: string;
  readonly home: string;
  readonly chat = new Chat(this);
  private probe!: Probe;

  constructor(
    readonly editor: Editor,
    private readonly options: WindowOptions = {},
  ) {
    this.home = editor.profile.home;
    this.folder = join(editor.profile.root, options.name ?? 'project');
  }

  async open(): Promise<this> {
    const { files = {}, workspaceFile } = this.options;
    mkdirSync(this.folder, { recursive: true });
    this.write(files);
    const query = new URLSearchParams(
      workspaceFile ? { workspace: this.path(workspaceFile) } : { folder: this.folder },
    );
    this.page = await this.editor.context.newPage();
    await this.restarting(() => this.page.goto(`${this.editor.server.url}?${query}`));
    return this;
  }

  /** Does something that replaces the extension host, and waits until Countersign is active in the new one. */
  async restarting(action: () => Promise<unknown>): Promise<void> {
    this.probe = await this.editor.nextProbe(action);
    await this.evaluate(
      async (vscode) => void (await vscode.extensions.getExtension('countersign.countersign')!.activate()),
    );
    await this.page.locator('.monaco-workbench .part.statusbar').waitFor();
  }

  reload(): Promise<void> {
    return this.restarting(() => this.command('Developer: Reload Window'));
  }

  /** The server would keep the extension host for hours, in case the page comes back. */
  async close(): Promise<void> {
    const pid = await this.evaluate(() => process.pid);
    await this.page.close();
    if (isRunning(pid)) process.kill(pid, 'SIGKILL');
  }

  /** Brings the window back to an empty folder, the base settings and a new chat. Sessions remain. */
  async reset(): Promise<void> {
    await this.page.keyboard.press('Escape');
    await this.chat.clear();
    await this.evaluate(async (vscode) => {
      for (const terminal of vscode.window.terminals) terminal.dispose();
      await vscode.workspace.saveAll();
      for (const id of ['workbench.action.closeAllEditors', 'notifications.clearAll', 'countersign.autoApproveOff']) {
        await vscode.commands.executeCommand(id);
      }
    });
    // Once shown, the user's settings stay loaded, and code-server does not notice when a test writes them.
    const loaded = await this.evaluate((vscode) => vscode.workspace.textDocuments.map(({ uri }) => uri.fsPath));
    if (loaded.includes(join(this.editor.profile.user, 'settings.json'))) await this.reload();
    this.editor.model.forget();
    await this.workspaceSettings({});
    // The editor stops watching a .vscode folder that is removed.
    for (const name of readdirSync(this.folder)) if (name !== '.vscode') rmSync(this.path(name), { recursive: true });
    await this.userSettings({});
    await this.showPanel();
    await eventually(() => this.forgetStored());
  }

  /** Otherwise the last test's restrictions would wait for consent to go, and its denials would be replayed. */
  private async forgetStored(): Promise<void> {
    const [policies, log] = ['policies', 'log'].map((name) => join(this.home, '.countersign', name));
    const stored = () => (existsSync(policies) ? readdirSync(policies) : []).filter((name) => !/^user\./.test(name));
    assert.ok(!stored().some((name) => name.endsWith('.lock')), 'A write is under way, and would put its file back.');
    // The folder stays: without it a write fails, and the window then keeps those values in memory.
    const files = existsSync(policies) ? readdirSync(policies).filter((name) => name.endsWith('.json')) : [];
    for (const path of [log, ...files.map((name) => join(policies, name))])
      rmSync(path, { recursive: true, force: true });
    const cards = await this.card().allTextContents();
    // A file that came and went between two of the window's polls goes unnoticed, so it is made to look again.
    if (cards.length > 0) utimesSync(this.path('.vscode/settings.json'), new Date(), new Date());
    assert.deepEqual([cards, stored()], [[], []]);
  }

  path(name: string): string {
    return resolve(this.folder, name);
  }

  write(files: Files): void {
    writeFiles(this.folder, files);
  }

  /** A file's text, or undefined if there is none. */
  read(name: string): string | undefined {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : undefined;
  }

  /** Waits until the files have these texts. The editor may save an agent's edit after the agent has finished. */
  holds(files: Record<string, string | undefined>): Promise<void> {
    const now = () => Object.fromEntries(Object.keys(files).map((name) => [name, this.read(name)]));
    return eventually(() => assert.deepEqual(now(), files));
  }

  /** Replaces the user's settings. It goes through the API, because code-server does not watch that file. */
  async userSettings(settings: Settings): Promise<void> {
    const now: Settings = parse(this.read(join(this.editor.profile.user, 'settings.json'))!);
    const wanted = { ...this.editor.baseSettings, ...settings };
    for (const key of Object.keys({ ...now, ...wanted })) {
      if (!isDeepStrictEqual(now[key], wanted[key])) await this.setUserSetting(key, wanted[key]);
    }
  }

  private setUserSetting(key: string, value: unknown): Promise<void> {
    return this.evaluate((vscode, { key, value }) => vscode.workspace.getConfiguration().update(key, value, true), {
      key,
      value,
    });
  }

  /** Replaces .vscode/settings.json, as a pull would, and waits until extensions see its `countersign.*` values. */
  async workspaceSettings(settings: Settings): Promise<void> {
    this.write({ '.vscode/settings.json': settings });
    const see: InHost<string[], Settings> = (vscode, given) => {
      const all = vscode.workspace.getConfiguration();
      const ours = Object.keys(all.get('countersign', {})).map((key) => `countersign.${key}`);
      return Object.fromEntries([...given, ...ours].map((key) => [key, all.inspect(key)?.workspaceValue]));
    };
    const expected = Object.fromEntries(Object.entries(settings).filter(([key]) => key.startsWith('countersign.')));
    await eventually(async () => assert.deepEqual(await this.evaluate(see, Object.keys(expected)), expected));
  }

  /** Runs a function in the extension host, with the editor's API. */
  evaluate<A, R>(run: InHost<A, R>, argument?: A): Promise<R> {
    return this.probe.evaluate(run, argument);
  }

  /** Runs a command by its id, and waits for it to end. */
  execute(id: string, ...args: unknown[]): Promise<void> {
    return this.evaluate(async (vscode, { id, args }) => void (await vscode.commands.executeCommand(id, ...args)), {
      id,
      args,
    });
  }

  /** Runs a command from the palette, by its title. */
  async command(title: string): Promise<void> {
    await this.execute('workbench.action.quickOpen', `>${title}`);
    await this.pick(title);
  }

  /** Clicks a row of the open quick pick. */
  async pick(label: string | RegExp): Promise<void> {
    await this.quickPick.locator('.monaco-list-row').filter({ hasText: label }).first().click();
  }

  get quickPick(): Locator {
    return this.page.locator('.quick-input-widget');
  }

  get dialog(): Locator {
    return this.page.locator('.monaco-dialog-box');
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator('.notification-toast').filter({ hasText: text });
  }

  statusItem(text: string | RegExp): Locator {
    return this.page.locator('.statusbar-item').filter({ hasText: text });
  }

  /** The page of Countersign's panel. */
  get panel(): FrameLocator {
    return this.page.frameLocator('iframe.webview[src*="purpose=webviewView"]').frameLocator('#active-frame');
  }

  /** The page of a webview in an editor tab. */
  get webviewTab(): FrameLocator {
    return this.page.frameLocator('iframe.webview:not([src*="purpose="])').frameLocator('#active-frame');
  }

  /** The waiting cards, or those with this text. */
  card(text?: string | RegExp): Locator {
    return this.panel.getByRole('article').filter({ hasText: text });
  }

  /** Clicks a button of the card with this text, and waits for that card to go. */
  async answer(text: string | RegExp, name: string): Promise<void> {
    const button = this.card(text).first().getByRole('button', { name, exact: true });
    // Playwright's own waits look only twice a second, which adds up.
    await until(`${name} on the card with ${text}`, () => button.isVisible());
    const card = await this.card(text).first().elementHandle();
    await until(`${name} to be enabled`, () => button.isEnabled());
    await button.click();
    await until('the card to go', () => card!.isHidden());
  }

  /** Presses the key binding for the first card, which has this text, and waits for that card to go. */
  async answerByKey(text: string, name: 'Allow' | 'Deny'): Promise<void> {
    const card = this.card(text);
    await card.getByRole('button', { name, exact: true }).click({ trial: true });
    // The keys have a pause of their own, unseen. It starts when the page, some frames late, reports the card in view.
    await card.evaluate(async () => {
      for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
    });
    await this.evaluate((_, pause) => new Promise((done) => setTimeout(done, pause)), JUST_CHANGED_MS);
    await this.page.keyboard.press(`ControlOrMeta+Alt+${name === 'Allow' ? 'Y' : 'U'}`);
    await card.waitFor({ state: 'hidden' });
  }

  /** The session that began with this prompt. Sessions outlast a reset, so give each test a prompt of its own. */
  session(prompt: string): Locator {
    return this.panel.getByRole('region', { name: 'Sessions' }).getByRole('group', { name: prompt });
  }

  async showPanel(): Promise<void> {
    await this.execute('countersign.panel.focus');
    await this.panel.locator('#root > *').first().waitFor({ timeout: START_PATIENCE });
  }

  async theme(theme: keyof typeof THEMES): Promise<void> {
    await this.setUserSetting('workbench.colorTheme', THEMES[theme].name);
    await this.panel.locator(`body.${THEMES[theme].body}`).waitFor();
  }

  async sideBarWidth(width: number): Promise<void> {
    const { mouse } = this.page;
    const box = (await this.sideBar.boundingBox())!;
    const sashes = await this.page.locator('.monaco-sash.vertical:not(.disabled)').all();
    const middles = (await Promise.all(sashes.map((sash) => sash.boundingBox()))).flatMap((sash) =>
      sash ? [sash.x + sash.width / 2] : [],
    );
    const distance = (x: number) => Math.abs(x - box.x - box.width);
    const [x] = middles.sort((a, b) => distance(a) - distance(b));
    await mouse.move(x, box.y + 15);
    await mouse.down();
    await mouse.move(x + width - box.width, box.y + 15, { steps: 4 });
    await mouse.up();
    await until(
      `the side bar to be ${width} wide`,
      async () => Math.abs((await this.sideBar.boundingBox())!.width - width) < 2,
    );
  }

  get sideBar(): Locator {
    return this.page.locator('.part.sidebar');
  }

  /** Saves test-output/NAME.png: the whole window, or a part of it. */
  async screenshot(name: string, part?: Locator): Promise<void> {
    await (part ?? this.page).screenshot({ path: join(OUTPUT, `${name}.png`) });
  }
}
