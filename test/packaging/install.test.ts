import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

import { offline } from '../../scripts/offline';
import { stateFolder } from '../../src/common/state';
import { installNode, needPrograms } from '../rig/install';
import { until } from '../rig/wait';
import { backgroundProcesses } from '../support/background';

const project = resolve(__dirname, '../..');
const sh = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

const USE = `
const policy = policyFrom({ allowedCommands: ['npm test'] }, { folder: '.' });
console.log(decide({ kind: 'command', command: 'npm test' }, policy).decision, createGate({ policy }).mode);`;
const NAMES = '{ createGate, decide, policyFrom }';
const TYPED = `import ${NAMES} from 'countersign';${USE}
// @ts-expect-error If the types were missing, this would be no error.
decide({ kind: 'nonsense' }, policy);`;

describe('the packages, built and installed outside the checkout', function () {
  this.timeout(600_000);
  let root, source;

  before(() => {
    root = mkdtempSync(join(tmpdir(), 'package-'));
    // A copy, so that building it leaves this checkout's dist/ alone and uncommitted changes are tested too.
    source = join(root, 'source');
    const files = sh(project, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
    for (const file of files)
      if (file && existsSync(join(project, file))) cpSync(join(project, file), join(source, file));
    sh(source, 'git', 'init', '-q');
    sh(source, 'git', 'add', '-A');
    sh(
      source,
      'git',
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.invalid',
      '-c',
      'commit.gpgsign=false',
      'commit',
      '-qm',
      'Copy',
    );
    symlinkSync(join(project, 'node_modules'), join(source, 'node_modules'));
  });
  after(() => rmSync(root, { recursive: true }));

  it('makes a .vsix under 1.5 MB, with the files that the hook and the sandbox load', () => {
    const [, name] = /Packaged (\S+)/.exec(sh(source, 'npm', 'run', 'package'));
    const vsix = readFileSync(join(source, name));
    assert.ok(vsix.length < 1_500_000, `${name} has ${vsix.length} bytes.`);
    // A zip file has its names in plain text.
    for (const file of [
      'hook.js',
      'hook-alone.js',
      'shortcut.pl',
      'regex.js',
      'background.js',
      'sandbox-helper.js',
      'seatbelt.js',
    ])
      assert.ok(vsix.includes(`extension/dist/${file}`), file);
  });

  it('says how to go on where npm cannot install it globally from a git URL', () => {
    const install = [
      'install',
      '--loglevel=error',
      '--global',
      '--prefix',
      join(root, 'refused'),
      `git+${pathToFileURL(source)}`,
    ];
    const { status, stderr } = spawnSync('npm', install, { encoding: 'utf8' });
    assert.equal(status, 1);
    assert.match(stderr, /Run "npm pack" with the same URL/);
  });

  for (const origin of ['a tarball', 'a git URL']) {
    describe(`the npm package, from ${origin}`, () => {
      let app, tarball;
      const save = (name, text) => writeFileSync(join(app, name), text);

      before(() => {
        app = join(root, origin);
        mkdirSync(app);
        save('package.json', '{}');
        const from = origin === 'a tarball' ? source : `git+${pathToFileURL(source)}`;
        tarball = join(app, sh(app, 'npm', 'pack', '--silent', '--prefer-offline', from).trim());
        sh(app, 'npm', 'install', '--prefer-offline', origin === 'a tarball' ? tarball : from);
      });

      it("takes a person through the README's day in a terminal", function () {
        if (process.platform !== 'linux') this.skip();
        const prefix = join(app, 'global');
        sh(app, 'npm', 'install', '--global', '--prefix', prefix, tarball);
        const day = [process.execPath, '--import', 'tsx', join(__dirname, 'whole-day.ts'), join(prefix, 'bin')];
        sh(project, ...(offline(day) as [string]));
      });

      it('runs the command line', () => {
        const check = (...words) =>
          spawnSync(join(app, 'node_modules/.bin/countersign'), ['check', '--', ...words], { cwd: app });
        assert.deepEqual([check('make').status, check('cat .env').status], [3, 1]);
      });

      it('connects, gates a call under the limits and under the whole policy, reports and disconnects', async () => {
        const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: mkdtempSync(join(root, 'home-')) };
        const options = { cwd: app, env, encoding: 'utf8' } as const;
        const cli = (...words) => spawnSync(join(app, 'node_modules/.bin/countersign'), words, options);
        const settings = join(env.HOME, '.claude/settings.json');
        assert.deepEqual([cli('status').status, cli('connect', 'claude').status, readdirSync(env.HOME)], [1, 2, []]);

        assert.equal(cli('connect', 'claude', '--yes').status, 0);
        const entry = JSON.parse(readFileSync(settings, 'utf8')).hooks.PreToolUse[0].hooks[0].command;
        const decide = (session_id, command) => {
          const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: randomUUID() };
          const input = JSON.stringify({ hook_event_name: 'PreToolUse', session_id, cwd: app, ...call });
          const { stdout, stderr, status } = spawnSync('/bin/sh', ['-c', entry], { ...options, input });
          assert.equal(status, 0, stderr);
          return stdout && JSON.parse(stdout).hookSpecificOutput.permissionDecision;
        };
        assert.deepEqual(
          ['cat .env', 'countersign accept --yes', 'make'].map((command) => decide('limits', command)),
          ['deny', 'ask', ''],
        );

        const background = () => backgroundProcesses(stateFolder(env.HOME));
        try {
          assert.equal(cli('connect', 'claude', '--yes', '--without-window', 'policy').status, 0);
          assert.equal(decide('policy', 'cat .env'), 'deny');
          assert.equal(background().length, 1);
          assert.match(cli('log').stdout, /cat \.env/);
          const { stdout, status } = cli('status', '--json');
          const { hook, cards } = JSON.parse(stdout);
          const installed = realpathSync(join(app, 'node_modules/countersign'));
          assert.deepEqual([status, hook.folder, cards.withoutWindow], [0, installed, 'policy']);
        } finally {
          assert.equal(cli('disconnect').status, 0);
        }
        await until('the background runtime to end', () => background().length === 0);
        assert.deepEqual([existsSync(settings), decide('policy', 'cat .env'), cli('status').status], [false, '', 1]);
      });

      it('runs a command in the sandbox', async () => {
        if (process.platform === 'linux') await needPrograms({ bwrap: 'bubblewrap' });
        const node = process.platform === 'darwin' ? await installNode() : process.execPath;
        const env = { PATH: '/usr/bin:/bin', HOME: mkdtempSync(join(root, 'home-')) };
        save('.env', 'KEY=secret\n');
        save('script.sh', 'cat .env; echo x >~/made; echo x >made; echo ran; exit 7');
        const words = [join(app, 'node_modules/.bin/countersign'), 'run', '--', 'sh script.sh'];
        const { stdout, stderr, status } = spawnSync(node, words, { cwd: app, env, encoding: 'utf8' });
        assert.deepEqual([stdout, status], ['ran\n', 7], stderr);
        assert.deepEqual([existsSync(join(app, 'made')), existsSync(join(env.HOME, 'made'))], [true, false]);
      });

      it('has the library for macOS', () => {
        const load = "typeof require('./node_modules/countersign/dist/seatbelt.js').wrapCommandWithSandboxMacOS";
        assert.equal(sh(app, process.execPath, '-p', load), 'function\n');
      });

      it('loads from ESM and CommonJS', () => {
        save('use.mjs', `import ${NAMES} from 'countersign';${USE}`);
        save('use.cjs', `const ${NAMES} = require('countersign');${USE}`);
        assert.deepEqual(
          [sh(app, process.execPath, 'use.mjs'), sh(app, process.execPath, 'use.cjs')],
          ['allow ask\n', 'allow ask\n'],
        );
      });

      it('has types for both, which need no other package', () => {
        save('typed.mts', TYPED);
        save('typed.cts', TYPED);
        const tsc = [
          require.resolve('typescript/bin/tsc'),
          '--noEmit',
          '--strict',
          '--module',
          'nodenext',
          'typed.mts',
          'typed.cts',
        ];
        const { stdout, status } = spawnSync(process.execPath, tsc, { cwd: app, encoding: 'utf8' });
        assert.deepEqual([stdout, status], ['', 0]);
      });

      it('runs the example in the docs', () => {
        save('agent.mjs', /```js\n(.*?)```/s.exec(readFileSync(join(project, 'docs/library.md'), 'utf8'))[1]);
        const answer = (input) => spawnSync(process.execPath, ['agent.mjs'], { cwd: app, input, encoding: 'utf8' });

        assert.match(answer('').stdout, /write notes.txt: The person denied/);
        assert.equal(existsSync(join(app, 'notes.txt')), false);
        const { stdout, stderr } = answer('y\n');
        assert.match(stderr, /Write\n {2}\| notes.txt/);
        assert.match(stdout, /^read agent.mjs: \d+ bytes\nwrite notes.txt: written\nread .env: Countersign denied/);
        assert.equal(readFileSync(join(app, 'notes.txt'), 'utf8'), 'hello\n');
      });
    });
  }
});
