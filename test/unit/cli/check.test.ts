import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../../package.json';
import { runCli } from '../../support/cli';
import { homeAt } from '../../support/platform';
import { SAVED_FORMS } from '../../support/saved-settings';
import { useScratch } from '../settings/scratch';

const FILE = '.vscode/settings.json';

describe('the command line', () => {
  const scratch = useScratch();
  beforeEach(() =>
    scratch.write({ [FILE]: { countersign: { allowedCommands: ['touch'], deniedCommands: ['npm publish'] } } }),
  );

  const cli = (args: string[], input = '') =>
    runCli(args, { cwd: scratch.path(), env: { HOME: scratch.path('home') }, input });
  const decisions = (stdout: string) =>
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).decision);
  async function batch(lines: (object | string)[], ...args: string[]) {
    const input = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n');
    const result = await cli(['check', '--json', '--batch', '-', ...args], input);
    return { ...result, decisions: decisions(result.stdout) };
  }

  const calls: [string[], number, RegExp][] = [
    [['--version'], 0, new RegExp(`^${version}\n$`)],
    [['--help'], 0, /check .*\n {2}test /],
    [['check', '--help'], 0, /--batch FILE/],
    [['check', '--', 'touch', '--help'], 0, /^allow {2}touch --help\n.*countersign.allowedCommands, workspace/],
    [['check', '--', 'touch', 'a b'], 0, /^allow {2}touch 'a b'\n/],
    [['check', '--', 'make && npm publish'], 1, /^deny .*\n +ask +make\n[^]* +deny +npm publish\n[^]*To let it pass/],
    [['check', '--', 'make \x1b[2J\u202Ex\ny'], 3, /^ask {4}make \\u\{1b\}\[2J\\u\{202e\}x\\ny\n[\n -~]*$/],
    [['check', '--read', '.env'], 1, /^deny {3}read .env\n/],
    [['check', '--json', '--write', 'a.txt'], 3, /^\{"decision":"ask","reasons":\[\{.*"rule":.*\n$/],
  ];
  for (const [args, status, output] of calls) {
    it(`exits ${status} for ${JSON.stringify(args)}`, async () => {
      const result = await cli(args);
      assert.match(result.stdout, output);
      assert.deepEqual([result.status, result.stderr], [status, '']);
    });
  }

  it('fits each help text into 80 columns', async () => {
    const { stdout } = await cli(['--help']);
    const commands = stdout.match(/(?<=^ {2})[a-z]+/gm)!;
    assert.ok(commands.includes('replay'));
    let help = stdout;
    for (const command of commands) help += (await cli([command, '--help'])).stdout;
    assert.equal(help.match(/^.{81,}/gm), null);
  });

  it('says that a command would run in the sandbox', async () => {
    scratch.write({ [FILE]: { countersign: { sandbox: true } } });
    assert.match((await cli(['check', '--', 'make'])).stdout, /^ask {4}make\n +It would run in the sandbox\.\n/);
    assert.equal(JSON.parse((await cli(['check', '--json', '--', 'make'])).stdout).sandboxed, true);
  });

  const wrongCalls: [string[], RegExp][] = [
    [[], /^Usage/],
    [['chekc'], /"chekc" is not a command/],
    [['check'], /exactly one of/],
    [['check', '--read', 'a', '--read', 'b'], /exactly one of/],
    [['check', 'git', 'status'], /Put -- before the command/],
    [['check', '--jsn', '--', 'ls'], /Unknown option '--jsn'/],
    [['check', '--workspace', 'nowhere', '--', 'ls'], /nowhere does not exist/],
    [['check', '--settings', 'none.json', '--', 'ls'], /none.json does not exist/],
    [['check', '--batch', 'none.jsonl'], /no such file.*none.jsonl/],
    [['check', '--workspace', 'a', '--workspace=b', '--', 'ls'], /--workspace takes one value, but got "a" and "b"/],
    [['test', '--workspace', 'a', '--workspace', 'b'], /--workspace takes one value/],
    [['check', '--settings', 'none.json', '--settings', FILE, '--', 'ls'], /none.json does not exist/],
    [['test'], /no countersign.examples in .*settings.json/],
  ];
  for (const [args, cause] of wrongCalls) {
    it(`refuses ${JSON.stringify(args)}`, async () => {
      const { status, stdout, stderr } = await cli(args);
      assert.match(stderr, cause);
      assert.deepEqual([status, stdout], [2, '']);
    });
  }

  it('reads standard input and sets its exit status as a program', () => {
    const program = [join(__dirname, '../../../dist/cli.js'), 'check', '--batch', '-'];
    const input = '{"kind": "command", "command": "npm publish"}';
    const options = { cwd: scratch.path(), env: homeAt(scratch.path('home')), input, encoding: 'utf8' } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, program, options);
    assert.deepEqual([status, stdout.split('\n')[0], stderr], [1, 'deny   npm publish', '']);
  });

  it('runs nothing', async () => {
    assert.equal((await cli(['check', '--', 'touch made'])).status, 0);
    assert.equal(existsSync(scratch.path('made')), false);
  });

  it('gives no verdict on broken settings, and names the line', async () => {
    scratch.write({ [FILE]: '{\n"a": 1,\n<<<<<<< HEAD\n}' });
    const { status, stdout, stderr } = await cli(['check', '--', 'ls']);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, /settings.json:3: a merge conflict/);
  });

  it("gives the editor's verdict beside a wrong value, but exits 2", async () => {
    scratch.write({ [FILE]: '{"countersign.deniedCommands": [\n5, "make"]}' });
    const { status, stdout, stderr } = await cli(['check', '--', 'make']);
    assert.deepEqual([status, stdout.slice(0, 4)], [2, 'deny']);
    assert.match(stderr, /settings.json:2: countersign.deniedCommands\[0\] is 5; expected/);
  });

  for (const [form, text] of Object.entries(SAVED_FORMS)) {
    it(`reads --settings saved with ${form}`, async () => {
      scratch.write({ 'other.json': text, [FILE]: 'not read' });
      const lines = [
        { kind: 'read', path: 'customers/a' },
        { kind: 'command', command: 'touch a' },
        { kind: 'command', command: 'mkdir a' },
      ];
      assert.deepEqual((await batch(lines, '--settings', 'other.json')).decisions, ['deny', 'allow', 'ask']);
    });
  }

  it('takes each --settings as a layer over those before it', async () => {
    const examples = [{ kind: 'command', command: 'make', expect: 'deny' }];
    scratch.write({
      'a.json': { countersign: { deniedCommands: ['make'], pathDeny: ['*.csv'], approvalMode: 'autoEdits', examples } },
      'b.json': {
        countersign: { allowedCommands: ['make', 'ls'], pathDeny: ['!a.csv'], approvalMode: 'ask', examples },
      },
    });
    const lines = [
      { kind: 'command', command: 'make' },
      { kind: 'command', command: 'ls' },
      { kind: 'read', path: 'a.csv' },
      { kind: 'write', path: 'a.txt' },
    ];
    const [a, b] = ['--settings=a.json', '--settings=b.json'];
    assert.deepEqual((await batch(lines, a, b)).decisions, ['deny', 'allow', 'deny', 'ask']);
    assert.deepEqual((await batch(lines, b, a)).decisions, ['deny', 'allow', 'deny', 'allow']);
    assert.equal((await cli(['test', a, b])).stdout, '2 passed, 0 failed\n');
  });

  it('judges each path and working folder of a workspace file by its own folder', async () => {
    scratch.write({
      'a.code-workspace': {
        folders: [{ path: '.' }, { path: 'x\\api' }],
        settings: { 'countersign.pathDeny': ['*.pem'] },
      },
      'x/api/.vscode/settings.json': { 'countersign.approvalMode': 'autoEdits' },
    });
    const lines = [
      { kind: 'write', path: 'a' },
      { kind: 'write', path: 'x/api/a' },
      { kind: 'read', path: 'x/api/a.pem' },
      { kind: 'command', command: 'npm publish' },
      { kind: 'command', command: 'npm publish', cwd: 'x/api' },
    ];
    assert.deepEqual((await batch(lines, '--workspace', 'a.code-workspace')).decisions, [
      'ask',
      'allow',
      'deny',
      'deny',
      'ask',
    ]);
  });

  it('reads a batch as programs and editors write it', async () => {
    const lines = [
      '\uFEFF{"kind": "Command", "command": "touch \u2028", "cwd": null, "shell": "", "note": 1}\r',
      '  \r',
      { kind: 'read', path: '.env', cwd: 'src' },
      { kind: 'child', depth: '3' },
      { kind: 'other', command: 'countersign.allow' },
      { kind: 'search' },
    ];
    const { decisions, status } = await batch(lines);
    assert.deepEqual([decisions.slice(1), decisions.length, status], [['deny', 'deny', 'deny', 'allow'], 5, 0]);
  });

  it('denies a bad line in its place, names it, and goes on', async () => {
    const good = { kind: 'read', path: 'a' };
    const result = await batch([
      good,
      '{"kind":',
      { kind: 'exec' },
      { kind: 'write' },
      `"${'x'.repeat(17 << 20)}"`,
      good,
    ]);
    assert.deepEqual([result.decisions, result.status], [['allow', 'deny', 'deny', 'deny', 'deny', 'allow'], 2]);
    assert.match(
      result.stderr,
      /^standard input:2: Expected one JSON.*\n.*:3: "kind" is "exec".*\n.*:4: "path" is missing.*\n.*:5: .*16 MiB.\n$/,
    );
  });

  it('exits with the strictest decision of a batch without --json', async () => {
    assert.equal((await cli(['check', '--batch', '-'], '{"kind": "mcp"}\n{"kind": "note"}\n')).status, 3);
  });

  it("warns in a test of each setting that switches an agent's hooks off, also where there is no policy", async () => {
    scratch.write({ [FILE]: '{\n"chat.useHooks": false}', '.codex/config.toml': '[features]\n\nhooks = false' });
    const warnings =
      `.vscode/settings.json:2: VS Code's agent is not gated: "chat.useHooks" switches hooks off.\n` +
      '.codex/config.toml:3: Codex is not gated: "features.hooks" switches hooks off.\n';
    assert.ok((await cli(['test'])).stderr.startsWith(warnings));
    scratch.write({
      [FILE]: '{\n"chat.useHooks": false, "countersign.examples": [{"kind": "note", "expect": "allow"}]}',
    });
    const { status, stderr } = await cli(['test']);
    assert.deepEqual([status, stderr], [0, warnings]);
  });

  for (const [more, status] of [
    [{}, 0],
    [{ 'countersign.deniedComands': ['make'] }, 1],
    [{ 'countersign.allowedCommands': ['bash'] }, 1],
    [{ 'countersign.pathDeny': ['!**'] }, 1],
    [{ 'chat.useHooks': false }, 1],
    [{ 'countersign.stepLimit': 'few' }, 2],
  ] as const) {
    it(`exits ${status} from test --strict with ${JSON.stringify(more)}`, async () => {
      scratch.write({ [FILE]: { ...more, 'countersign.examples': [{ kind: 'note', expect: 'allow' }] } });
      const strict = await cli(['test', '--strict']);
      assert.equal(strict.status, status);
      assert.equal(strict.stdout, `1 passed, 0 failed, ${status === 0 ? '0 warnings' : '1 warning'}\n`);
      assert.equal((await cli(['test'])).status, status === 2 ? 2 : 0);
    });
  }

  it('tests the examples, and gives the file and line of each that fails', async () => {
    const settings = (...examples: string[]) =>
      `{"countersign.deniedCommands": ["make"], "countersign.examples": [\n${examples.join(',\n')}]}`;
    const good = '{"kind": "command", "command": "make", "expect": "deny"}';
    scratch.write({ [FILE]: settings(good) });
    assert.deepEqual([(await cli(['test'])).status, (await cli(['test'])).stdout], [0, '1 passed, 0 failed\n']);

    scratch.write({ [`b/${FILE}`]: settings(good, good.replace('deny', 'allow'), '{"kind": "note"}') });
    const { status, stdout } = await cli(['test', '--workspace', 'b']);
    assert.equal(status, 1);
    assert.match(
      stdout,
      /^b\/.vscode\/settings.json:3: Expected allow for command "make", but the policy says deny\..*\n.*json:4: .*"expect" is missing.*\n1 passed, 2 failed\n$/,
    );
  });
});
