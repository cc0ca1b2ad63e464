import assert from 'node:assert/strict';
import { connect, disconnect } from '../../src/connect/connect';
import { claudeAfterFirstStart, CLIS } from '../agents/clis';
import { Model } from '../agents/model';
import { environmentOf, programOf, start, type Started } from '../agents/start';
import { create, read, shows, terminal, tool, until, useWindow } from '../rig';
import { writeFiles } from '../rig/files';

const { claude } = CLIS;

describe('the built-in agent beside a CLI', () => {
  const window = useWindow();
  const machine = () => ({ home: window.home, env: {} });
  const model = new Model();
  let cli: Started | undefined;
  let url: string;

  before(async () => {
    connect('claude', machine());
    url = await model.start();
  });
  afterEach(() => cli?.stop());
  after(() => {
    model.stop();
    disconnect(machine(), ['claude']);
  });

  it('shows a card for each, and gives each its own answer', async () => {
    const told = model.teach('Work in the terminal', [
      claude.command('touch cli-yes.txt'),
      claude.create(window.path('cli-no.txt'), 'no\n'),
    ]);
    const place = { home: window.home, folder: window.folder, url };
    const run = await window.chat.prompt('Work in the chat', [create('chat.txt', 'chat\n')]);
    await window.card('chat.txt').waitFor();
    cli = start(claude, claude.args('Work in the terminal', window.home), place);
    cli.process.stdin.end();
    for (const name of [/^VS Code: /, /^Claude Code: /]) await window.panel.getByRole('article', { name }).waitFor();
    await window.screenshot('two-agents');

    await window.answer('cli-yes.txt', 'Allow');
    await window.answer('cli-no.txt', 'Deny');
    await cli.ended;
    assert.equal(window.read('chat.txt'), undefined);
    await window.answer('chat.txt', 'Allow');
    await run.finished();

    await window.holds({ 'cli-yes.txt': '', 'cli-no.txt': undefined, 'chat.txt': 'chat\n' });
    assert.match(told[1], /The person denied this/);
  });

  it("is answered by key while the CLI runs in the editor's terminal", async () => {
    const told = model.teach('Work interactively', [
      claude.command('touch key-yes.txt'),
      claude.command('touch key-no.txt'),
    ]);
    const place = { home: window.home, folder: window.folder, url };
    writeFiles(window.home, claudeAfterFirstStart(window.folder));
    await window.evaluate(
      (vscode, options) => {
        const env = { ...options.env, COUNTERSIGN_WINDOW: process.env.COUNTERSIGN_WINDOW };
        vscode.window.createTerminal({ ...options, env, strictEnv: true }).show();
      },
      { shellPath: programOf(claude), shellArgs: ['Work interactively'], env: environmentOf(claude, place) },
    );
    for (const [text, name] of [
      ['key-yes.txt', 'Allow'],
      ['key-no.txt', 'Deny'],
    ] as const) {
      await window.card(text).waitFor();
      await window.page.locator('.terminal.xterm.focus').waitFor();
      await window.screenshot('cli-in-terminal');
      await window.answerByKey(text, name);
    }
    await until('the denial to reach the model', () => told[1]);
    assert.deepEqual([window.read('key-yes.txt'), window.read('key-no.txt')], ['', undefined]);
  });

  it("gives one card for a call when VS Code also runs Claude Code's hooks", async () => {
    await window.userSettings({ 'chat.useClaudeHooks': true });
    const run = await window.chat.prompt('Run it once', [terminal('touch once.txt'), terminal('touch never.txt')]);
    await window.answer('once.txt', 'Allow');
    await window.answer('never.txt', 'Deny');
    await run.finished();
    assert.deepEqual([window.read('once.txt'), window.read('never.txt')], ['', undefined]);
    await shows(window.session('Run it once').locator('.result'), 'Denied', 'Allowed');
  });

  it("gates the built-in agent through Claude Code's hooks alone", async () => {
    await window.userSettings({
      'chat.useClaudeHooks': true,
      'chat.hookFilesLocations': { '~/.copilot/hooks': false },
    });
    window.write({ '.env': 'KEY=hidden\n' });
    const run = await window.chat.prompt('Look for the key', [
      tool('grep_search', { query: 'KEY', isRegexp: false, includePattern: '**/.env', includeIgnoredFiles: true }),
      read('.env'),
    ]);
    for (const told of await run.finished()) assert.match(told, /Countersign denied this.*\.env/);
  });
});
