import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { AGENT_IDS } from '../../../src/agents/constants';
import { connectionsFile } from '../../../src/common/state';
import { hookFiles } from '../../../src/connect/agents';
import { connect, disconnect } from '../../../src/connect/connect';
import { readConnections } from '../../../src/connect/connections';
import { entriesState } from '../../../src/connect/entries';
import { installationsOf, launcherFile, writeLauncher } from '../../../src/connect/launcher';
import { writeFiles } from '../../rig/files';
import { slashed } from '../../support/platform';
import { INSTALLATION, Scratch } from '../../support/window';

describe('connecting and disconnecting', () => {
  let scratch: Scratch;
  let claude: string;
  beforeEach(() => {
    scratch = new Scratch();
    claude = join(scratch.home, '.claude/settings.json');
  });
  afterEach(() => scratch.remove());

  const read = (file: string) => fs.readFileSync(file, 'utf8');
  const connectAll = () => AGENT_IDS.forEach((agent) => connect(agent, scratch));
  const run = (script: string, ...args: string[]) =>
    spawnSync(process.execPath, [join(INSTALLATION.extension, 'dist', script), ...args], {
      env: scratch.env,
      encoding: 'utf8',
    });

  /** All that is under the scratch folder but Countersign's own. */
  function tree(): Record<string, unknown> {
    const names = fs.readdirSync(scratch.root, { recursive: true, encoding: 'utf8' });
    const entries = names
      .filter((name) => !name.includes('.countersign'))
      .map((name) => {
        const path = join(scratch.root, name);
        const stats = fs.lstatSync(path);
        return [name, { mode: stats.mode, bytes: stats.isFile() && fs.readFileSync(path, 'latin1') }];
      });
    return Object.fromEntries(entries);
  }

  const homes: Record<string, Record<string, string>> = {
    'an empty home folder': {},
    'files with no settings': {
      '.claude/settings.json': '',
      '.gemini/settings.json': '{ }',
      '.codex/hooks.json': '\n',
    },
    'settings and hooks of their own': {
      '.claude/settings.json': '{\n\t"hooks": {\n\t\t"Stop": []\n\t}\n}',
      '.gemini/settings.json': '\uFEFF// mine\r\n{\r\n  "theme": "dark", // this\r\n}\r\n',
      '.copilot/hooks/other.json': '{}',
    },
  };
  for (const [name, files] of Object.entries(homes)) {
    it(`can run twice, and leaves nothing behind in ${name}`, () => {
      writeFiles(scratch.home, files);
      const before = tree();
      connectAll();
      const connected = tree();
      for (const agent of AGENT_IDS) assert.equal(entriesState(read(hookFiles(agent, scratch)[0]), agent), 'current');
      connectAll();
      assert.deepEqual(tree(), connected);
      assert.deepEqual(disconnect(scratch).problems, []);
      assert.deepEqual(tree(), before);
      assert.deepEqual(readConnections(scratch.home).files, {});
    });
  }

  it('writes through a link, keeps the mode, and replaces the file in one step', () => {
    const target = join(scratch.home, 'dotfiles/claude.json');
    writeFiles(scratch.home, { 'dotfiles/claude.json': '{"model": "opus"}', '.claude/other': '' });
    fs.chmodSync(target, 0o640);
    fs.symlinkSync(target, claude);
    const before = tree();
    const reader = fs.openSync(claude, 'r');
    connect('claude', scratch);
    assert.equal(fs.readFileSync(reader, 'utf8'), '{"model": "opus"}');
    fs.closeSync(reader);
    assert.deepEqual([entriesState(read(target), 'claude'), fs.statSync(target).mode & 0o777], ['current', 0o640]);
    disconnect(scratch);
    assert.deepEqual(tree(), before);
  });

  it('follows the variables that move an agent, and disconnects without them', () => {
    const before = tree();
    const moved = {
      CLAUDE_CONFIG_DIR: 'a',
      CODEX_HOME: 'b/c',
      COPILOT_HOME: 'd',
      GEMINI_CLI_HOME: 'e',
      XDG_CONFIG_HOME: 'f',
    };
    const env = Object.fromEntries(Object.entries(moved).map(([name, path]) => [name, join(scratch.root, path)]));
    for (const agent of AGENT_IDS) connect(agent, { home: scratch.home, env });
    assert.deepEqual(
      Object.keys(tree())
        .filter((name) => /\.js(on)?$/.test(name))
        .map(slashed)
        .sort(),
      [
        'a/settings.json',
        'b/c/hooks.json',
        'd/hooks/countersign.json',
        'e/.gemini/settings.json',
        'f/opencode/plugins/countersign.js',
        'home/.copilot/hooks/countersign.json',
        'home/.cursor/hooks.json',
      ],
    );
    disconnect(scratch);
    assert.deepEqual(tree(), before);
  });

  it('lists in `files` only the agents that release 0.1.0 can read there', () => {
    connectAll();
    const agentsIn = (files: Record<string, { agent: string }>) => Object.values(files).map(({ agent }) => agent);
    const stored = JSON.parse(read(connectionsFile(scratch.state)));
    assert.deepEqual([stored.version, agentsIn(stored.files)], [1, ['copilot', 'claude', 'gemini', 'codex']]);
    assert.deepEqual(agentsIn(readConnections(scratch.home).files), AGENT_IDS);
  });

  it('repairs a plugin that was cut off, and removes it even without its record', () => {
    const [file] = hookFiles('opencode', scratch);
    connect('opencode', scratch);
    const whole = read(file);
    assert.equal(entriesState(`\uFEFF${whole.replaceAll('\n', '\r\n')}`, 'opencode'), 'current');
    fs.truncateSync(file, 100);
    assert.equal(entriesState(read(file), 'opencode'), 'changed');
    fs.rmSync(connectionsFile(scratch.state));
    connect('opencode', scratch);
    assert.equal(read(file), whole);
    assert.deepEqual([disconnect(scratch).removed, fs.existsSync(file)], [[file], false]);
  });

  it("leaves another's plugin of the same name", () => {
    writeFiles(scratch.home, { '.config/opencode/plugins/countersign.js': 'export const Mine = async () => ({});' });
    const before = tree();
    assert.throws(() => connect('opencode', scratch), /a plugin that Countersign did not write/);
    disconnect(scratch);
    assert.deepEqual(tree(), before);
  });

  it('keeps a file that it made once the person has settings in it', () => {
    connect('claude', scratch);
    fs.writeFileSync(claude, JSON.stringify({ ...JSON.parse(read(claude)), model: 'opus' }, null, 2));
    disconnect(scratch);
    assert.equal(read(claude), '{\n  "model": "opus"\n}');
  });

  it('fixes entries that were changed, and still removes all that it made', () => {
    const before = tree();
    connect('claude', scratch);
    const whole = read(claude);
    fs.writeFileSync(claude, whole.replace('86400', '5'));
    connect('claude', scratch);
    assert.equal(read(claude), whole);
    fs.rmSync(claude);
    connect('claude', scratch);
    disconnect(scratch);
    assert.deepEqual(tree(), before);
  });

  const unusable: [string | Buffer, RegExp][] = [
    ['{\n<<<<<<< HEAD\n}', /line 2 is broken \(a merge conflict is not resolved\)/],
    ['[]', /line 1 is broken \(settings must be an object in braces\)/],
    ['{"hooks": []}', /"hooks" is not an object/],
    ['{"hooks": {"Stop": null}}', /"hooks.Stop" is not a list/],
    [Buffer.from('{"name": "caf\xe9"}', 'latin1'), /not valid for encoding utf-8/],
    [`{${' '.repeat(4 * 1024 * 1024)}}`, /4 MiB/],
  ];
  for (const [content, cause] of unusable) {
    it(`refuses a file and leaves it: ${cause.source}`, () => {
      fs.mkdirSync(join(scratch.home, '.claude'));
      fs.writeFileSync(claude, content);
      const before = tree();
      assert.throws(
        () => connect('claude', scratch),
        (error: Error) => error.message.startsWith(claude) && cause.test(error.message),
      );
      assert.deepEqual(tree(), before);
    });
  }

  it('refuses a link that leads nowhere', () => {
    fs.mkdirSync(join(scratch.home, '.claude'));
    fs.symlinkSync('nowhere', claude);
    assert.throws(() => connect('claude', scratch), /a link to a file that does not exist/);
  });

  it('disconnects the others when one file is broken, and remembers that one for later', () => {
    connectAll();
    const whole = read(claude);
    fs.writeFileSync(claude, `${whole}oops`);
    const { removed, problems } = disconnect(scratch);
    assert.deepEqual([removed.length, problems.length, read(claude)], [5, 1, `${whole}oops`]);
    fs.writeFileSync(claude, whole);
    disconnect(scratch);
    assert.deepEqual(fs.readdirSync(scratch.home), ['.countersign']);
  });

  describe('the record of connections', () => {
    it('opens version 1', () => {
      fs.cpSync(join(__dirname, '../../fixtures/connect/connections-1.json'), connectionsFile(scratch.state));
      const { outside, files } = readConnections(scratch.home);
      assert.equal(outside, 'limits');
      assert.deepEqual(files['/home/user/.claude/settings.json'].empties, { 'hooks.Stop': '[]' });
    });

    for (const [content, cause] of [
      ['{"version": 2}', /newer Countersign/],
      ['{"vers', /damaged/],
    ] as const) {
      it(`is not overwritten when ${cause.source}, and the hooks can still be removed`, () => {
        connect('claude', scratch);
        fs.writeFileSync(connectionsFile(scratch.state), content);
        assert.throws(() => connect('codex', scratch), cause);
        assert.match(disconnect(scratch).problems.join(), cause);
        assert.deepEqual([JSON.parse(read(claude)), read(connectionsFile(scratch.state))], [{}, content]);
      });
    }
  });

  it('uninstalling removes every hook and the launcher', () => {
    const before = tree();
    connectAll();
    assert.equal(run('uninstall.js').status, 0);
    assert.deepEqual(tree(), before);
    assert.equal(fs.existsSync(launcherFile(scratch.home)), false);
  });

  it('uninstalling keeps the hooks while the package remains, but not for an earlier version of itself', () => {
    connectAll();
    const connected = read(claude);
    const install = (name: string, isPackage = false) => {
      const extension = join(scratch.root, name);
      for (const file of ['dist/hook.js', 'dist/uninstall.js'])
        fs.cpSync(join(INSTALLATION.extension, file), join(extension, file));
      writeLauncher(scratch.home, { runtime: process.execPath, extension, isPackage });
      return extension;
    };
    fs.rmSync(launcherFile(scratch.home));
    const [kept, , leaving] = [install('package', true), install('countersign-0.2.0'), install('countersign-0.3.0')];
    const uninstall = () => spawnSync(process.execPath, [join(leaving, 'dist/uninstall.js')], { env: scratch.env });
    uninstall();
    assert.deepEqual(
      [read(claude), installationsOf(scratch.home).map(({ extension }) => extension)],
      [connected, [kept]],
    );

    install('countersign-0.2.0');
    fs.rmSync(kept, { recursive: true });
    uninstall();
    assert.deepEqual([fs.existsSync(claude), fs.existsSync(launcherFile(scratch.home))], [false, false]);
  });

  it('`countersign disconnect` removes the named agents, or all', () => {
    connectAll();
    const wrong = run('cli.js', 'disconnect', 'claude', 'clod');
    assert.deepEqual([wrong.status, fs.existsSync(claude)], [2, true]);
    assert.match(wrong.stderr, /"clod" is not an agent/);
    assert.equal(run('cli.js', 'disconnect', 'claude').stdout, `Removed Countersign's hooks from ${claude}\n`);
    assert.equal(fs.existsSync(launcherFile(scratch.home)), true);
    assert.equal(run('cli.js', 'disconnect').stdout.trim().split('\n').length, 5);
    assert.equal(run('cli.js', 'disconnect').stdout, 'Nothing was connected.\n');
  });
});
