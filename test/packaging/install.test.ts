import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const project = resolve(__dirname, '../..');
const sh = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

const USE = `
const policy = policyFrom({ allowedCommands: ['npm test'] }, { folder: '.' });
console.log(decide({ kind: 'command', command: 'npm test' }, policy).decision, createGate({ policy }).mode);`;
const NAMES = '{ createGate, decide, policyFrom }';
const TYPED = `import ${NAMES} from 'countersign';${USE}
// @ts-expect-error If the types were missing, this would be no error.
decide({ kind: 'nonsense' }, policy);`;

describe('the npm package, installed outside the checkout', function () {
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
  });
  after(() => rmSync(root, { recursive: true }));

  const origins = {
    'a tarball': () => {
      symlinkSync(join(project, 'node_modules'), join(source, 'node_modules'));
      return join(root, sh(source, 'npm', 'pack', '--silent', '--pack-destination', root).trim());
    },
    'a git URL': () => `git+${pathToFileURL(source)}`,
  };

  for (const [origin, spec] of Object.entries(origins)) {
    describe(`from ${origin}`, () => {
      let app;
      const save = (name, text) => writeFileSync(join(app, name), text);

      before(() => {
        app = join(root, origin);
        mkdirSync(app);
        save('package.json', '{}');
        sh(app, 'npm', 'install', '--prefer-offline', spec());
      });

      it('runs the command line', () => {
        const check = (...words) =>
          spawnSync(join(app, 'node_modules/.bin/countersign'), ['check', '--', ...words], { cwd: app });
        assert.deepEqual([check('make').status, check('cat .env').status], [3, 1]);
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
