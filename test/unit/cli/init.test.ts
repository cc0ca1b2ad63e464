import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { terminal } from '../../rig/script';
import { KEYS } from '../../rig/terminal';
import { useRuntime } from '../runtime/harness';
import { useCli } from './built';

const FILE = '.vscode/settings.json';
const EXTENSIONS = '.vscode/extensions.json';

describe('countersign init', () => {
  const h = useRuntime();
  const cli = useCli(h);
  const saved = (name: string) => parse(h.read(FILE)!)[`countersign.${name}`];
  const waiting = () => {
    h.window.runtime.policies.refresh();
    return h.state.consents.flatMap(({ changes }) => changes.map(({ text }) => text));
  };
  const claude = (permissions: object) => h.write({ '.claude/settings.json': { permissions } });
  beforeEach(() => h.write({ 'package.json': { scripts: { test: 'mocha', lint: 'eslint .' } } }));

  it('saves what has no caution, in force in a window at once, and then has nothing to add', async () => {
    claude({ allow: ['Bash(bash:*)', 'Bash(git diff:*)', 'Bash(make && make all)'], deny: ['Read(./data/**)'] });
    const { status, said } = await cli.run('init --start careful --yes');
    assert.equal(status, 0);
    assert.match(said, /Not carried over from .claude\/settings.json: - allow Bash\(make && make all\)/);
    assert.match(said, /Left out, unless you choose them: - allow Bash\(bash:\*\)/);
    assert.deepEqual(saved('allowedCommands'), ['npm test', 'npm run lint', 'git diff']);
    assert.deepEqual(saved('pathDeny'), ['data/**']);
    assert.deepEqual(parse(h.read(EXTENSIONS)!), { recommendations: ['countersign.countersign'] });
    assert.deepEqual(waiting(), []);
    const again = await cli.run('init --start careful --yes');
    assert.equal(again.status, 0);
    assert.match(again.said, /There is nothing to add/);
    assert.doesNotMatch(again.said, /saved/);
  });

  it('keeps comments, CRLF and a BOM, and leaves other changes waiting', async () => {
    const before =
      '\uFEFF{\r\n\t// Ours\r\n\t"countersign.allowedCommands": ["npm test", "make deploy"] // why\r\n}\r\n';
    h.write({ [FILE]: before });
    const { status, said } = await cli.run('init --start careful --yes');
    assert.equal(status, 0);
    assert.match(said, /already has these, and saving accepts them: - npm test/);
    assert.match(said, /Still waiting for your consent: 1 other change/);
    assert.match(h.read(FILE)!, /^\uFEFF\{\r\n\t\/\/ Ours\r\n.*\/\/ why\r\n/s);
    assert.doesNotMatch(h.read(FILE)!, /[^\r]\n/);
    assert.deepEqual(waiting(), ['Run “make deploy” without asking']);
  });

  it("leaves no consent to give for a tool's permission that it wrote, and lifts no denial", async () => {
    h.host.setFolderSettings({ toolPermissions: { network: 'deny' } });
    claude({ ask: ['WebSearch'], allow: ['mcp__db__query'] });
    await cli.run('init --start careful --yes');
    assert.deepEqual(saved('toolPermissions'), { network: 'deny', mcp__db__query: 'allow' });
    assert.deepEqual(waiting(), []);
  });

  it("imports the folder's VS Code rules, except one that VS Code itself narrows", async () => {
    h.write({ [FILE]: { 'chat.tools.terminal.autoApprove': { 'make docs': true, sed: true, terraform: false } } });
    assert.match(
      (await cli.run('init --start careful --yes')).said,
      /"sed": true — It is narrowed by VS Code's own rule for sed/,
    );
    assert.deepEqual(saved('allowedCommands'), ['npm test', 'npm run lint', 'make docs']);
    assert.deepEqual(saved('askCommands'), ['terraform']);
  });

  it('shows the proposal and changes nothing with no terminal and no --yes', async () => {
    claude({ allow: ['Bash(echo \x1b[2J; ls)'] });
    const { status, stdout, stderr } = await cli.run('init');
    assert.equal(status, 2);
    assert.match(stdout, /^\+ +"countersign.commandMatching": "parsed"/m);
    assert.match(stdout, /echo \\u\{1b\}\[2J/);
    assert.match(stderr, /Nothing was changed.*--yes/);
    assert.deepEqual([h.read(FILE), h.read(EXTENSIONS)], [undefined, undefined]);
  });

  it('names a file that is broken or not UTF-8, and leaves it alone', async () => {
    for (const [bytes, cause] of [
      [Buffer.from('{\n  "a": 1\n  "b": 2\n}\n'), /settings\.json:3: comma expected/],
      [Buffer.from('{"a": "caf\xe9"}', 'latin1'), /settings\.json is not UTF-8/],
    ] as const) {
      h.write({ [FILE]: bytes });
      const { status, stderr } = await cli.run('init --start careful --yes');
      assert.equal(status, 2);
      assert.match(stderr, cause);
      assert.deepEqual(readFileSync(h.path(FILE)), bytes);
    }
  });

  it('saves the policy though extensions.json is broken, and says both', async () => {
    h.write({ [EXTENSIONS]: '{ broken' });
    const { status, said } = await cli.run('init --start careful --yes');
    assert.equal(status, 1);
    assert.match(said, /The policy is saved.* not added to the recommended extensions: Line 1 of/);
    assert.equal(saved('commandMatching'), 'parsed');
    assert.equal(h.read(EXTENSIONS), '{ broken');
  });

  it("writes the user's own file with --user, and says what the editor's settings overrule", async () => {
    h.window.setSettings({ allowReadOnlyCommands: false });
    await h.window.runtime.policies.consentStore.saved();
    const { status, said } = await cli.run('init --user --start careful --yes');
    assert.equal(status, 1);
    assert.match(said, /countersign.allowReadOnlyCommands stays false, as in the settings of your editor/);
    const own = parse(readFileSync(join(h.scratch.state, 'settings.json'), 'utf8'));
    assert.deepEqual(own['countersign.allowedCommands'], ['npm test', 'npm run lint']);
    assert.deepEqual([h.read(FILE), h.read(EXTENSIONS)], [undefined, undefined]);
  });

  it('does not take the home folder for a project', async () => {
    const { status, stderr } = await cli.run('init --start careful --yes', h.scratch.home);
    assert.equal(status, 2);
    assert.match(stderr, /not in a project.*--user/);
  });

  it('estimates from the log, and prunes none of it', async () => {
    const called = h.call(terminal('npm test'));
    await h.window.answer();
    await called;
    await h.window.runtime.log();
    const old = join(h.scratch.state, 'log/2001-01-01-0123456789ab.jsonl');
    h.window.close();
    assert.match((await cli.run('init')).said, /would have saved 1 card/);
    h.write({ [old]: '' });
    await cli.run('init');
    assert.equal(h.read(old), '');
  });

  it('lets the person choose, in a list that works without colour', async () => {
    claude({ allow: ['Bash(bash:*)'] });
    const screen = await cli.open('init --start careful', { NO_COLOR: '1' });
    await screen.shows('Save this policy?');
    screen.type('c\r');
    await screen.shows('> [x] Judge each part', '[ ] allow Bash(bash:*)');
    screen.type(` ${KEYS.up} `);
    await screen.shows('  [ ] Judge each part', '> [x] allow Bash(bash:*)');
    screen.type(KEYS.enter);
    await screen.shows(/Caution for allow Bash\(bash:\*\).*Save this policy\?/s);
    screen.type('y\r');
    assert.equal(await screen.exited, 0);
    assert.deepEqual([saved('commandMatching'), saved('allowedCommands').at(-1)], [undefined, 'bash']);
    assert.doesNotMatch(screen.output.replaceAll('\x1b', 'ESC'), /ESC\[[\d;]*m/);
    assert.ok(
      screen.text.split('\n').every((line) => line.length <= 80),
      screen.text,
    );
  });

  it('offers three starting points with what each would have asked, and saves the one that is chosen', async () => {
    h.window.setSettings({ allowedCommands: ['ls'] });
    const calls = [terminal('ls'), terminal('npm test'), terminal('git commit -m a'), terminal('git push')];
    assert.deepEqual(await h.decisions(...calls), ['allow', 'ask', 'ask', 'ask']);
    h.window.setSettings({});
    await h.window.runtime.flush();
    await h.window.runtime.policies.consentStore.saved();
    const screen = await cli.open('init', { NO_COLOR: '1' });
    await screen.shows(
      '> Recommended (would have asked about 1 of your last 4 calls)',
      '  Careful (would have asked about 2 of',
      '  Ask about everything (would have asked about 4 of',
    );
    screen.type(KEYS.up + KEYS.enter);
    await screen.shows('Save this policy?');
    screen.type('y\r');
    assert.equal(await screen.exited, 0);
    assert.deepEqual(parse(h.read(FILE)!), { 'countersign.approvalMode': 'ask' });
  });

  it('takes the recommended start with --yes, and a stricter one turns the mode back', async () => {
    assert.match((await cli.run('init --yes')).said, /> Recommended .* is saved in .* and in force/);
    assert.deepEqual([saved('approvalMode'), saved('toolPermissions').child, waiting()], ['autoEdits', 'allow', []]);
    assert.match((await cli.run('init --start careful --yes')).said, /that you already allow stay allowed/);
    assert.equal(saved('approvalMode'), 'ask');
    await cli.run('init --start ask --yes');
    assert.equal(saved('allowReadOnlyCommands'), false);
    await cli.run('init --yes');
    assert.deepEqual([saved('approvalMode'), saved('allowReadOnlyCommands'), waiting()], ['autoEdits', true, []]);
  });

  it('does not say "saved" when it only accepts what a teammate committed', async () => {
    await cli.run('init --yes');
    cpSync(h.scratch.folder, h.path('../clone'), { recursive: true });
    const { status, said } = await cli.run('init --yes', h.path('../clone'));
    assert.deepEqual([status, h.read(`../clone/${FILE}`)], [0, h.read(FILE)]);
    assert.match(said, /The policy in .* is accepted and in force/);
    assert.doesNotMatch(said, /saved|Commit/);
  });

  it("warns that the sandbox hides commands from the person's own rules, which the team does not get", async () => {
    h.write({ '../home/.claude/settings.json': { permissions: { deny: ['Bash(terraform apply:*)'] } } });
    const { said } = await cli.run('init --yes');
    assert.match(said, /Left out, unless you choose them: - deny Bash\(terraform apply/);
    assert.equal(/may not stop it. To keep your own, also set up/.test(said), saved('sandbox') === true);
  });

  it('refuses a starting point that does not exist', async () => {
    const { status, stderr } = await cli.run('init --start lax --yes');
    assert.deepEqual([status, h.read(FILE)], [2, undefined]);
    assert.match(stderr, /--start takes recommended, careful or ask, not "lax"/);
  });

  it('saves nothing when the starting points are left with Esc or Ctrl+D', async () => {
    for (const key of [KEYS.escape, KEYS.ctrlD]) {
      const screen = await cli.open('init');
      await screen.shows('Esc cancels');
      screen.type(key);
      assert.deepEqual([await screen.exited, h.read(FILE)], [1, undefined]);
    }
  });

  it('saves nothing after Enter alone, or Ctrl+C', async () => {
    for (const key of [KEYS.enter, KEYS.ctrlC]) {
      const screen = await cli.open('init --start careful');
      await screen.shows('Save this policy?');
      screen.type(key);
      assert.equal(await screen.exited, 1);
      assert.equal(h.read(FILE), undefined);
    }
  });

  it('saves nothing when the list is left with Esc, Ctrl+C or Ctrl+D', async () => {
    claude({ allow: Array.from({ length: 60 }, (_, index) => `Bash(make t${index}:*)`) });
    for (const key of [KEYS.escape, KEYS.ctrlC, KEYS.ctrlD]) {
      const screen = await cli.open('init --start careful');
      await screen.shows('Save this policy?');
      screen.type('c\r');
      await screen.shows('Esc cancels');
      assert.match(screen.screen, /What to include\n> \[x\] Judge/);
      screen.type(key);
      assert.equal(await screen.exited, 1);
      assert.equal(h.read(FILE), undefined);
    }
  });

  it('keeps, and does not accept, what was added while it asked', async () => {
    const screen = await cli.open('init --start careful');
    await screen.shows('Save this policy?');
    h.write({ [FILE]: '// New\n{ "countersign.allowedCommands": ["make deploy"] }\n' });
    screen.type('y\r');
    assert.equal(await screen.exited, 0);
    assert.match(h.read(FILE)!, /^\/\/ New\n/);
    assert.deepEqual(saved('allowedCommands'), ['make deploy', 'npm test', 'npm run lint']);
    assert.deepEqual(waiting(), ['Run “make deploy” without asking']);
  });

  it('does not replace a value that was set while it asked', async () => {
    const screen = await cli.open('init --start careful');
    await screen.shows('Save this policy?');
    h.host.setFolderSettings({ allowReadOnlyCommands: false });
    const set = h.read(FILE);
    screen.type('y\r');
    assert.equal(await screen.exited, 2);
    assert.match(screen.text, /allowReadOnlyCommands has changed since/);
    assert.equal(h.read(FILE), set);
  });
});
