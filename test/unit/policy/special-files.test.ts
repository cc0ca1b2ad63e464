import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { readRegularFile } from '../../../src/common/files';
import { homeAt } from '../../support/platform';

const CLI = join(__dirname, '../../../dist/cli.js');

describe('a special file where a plain one is expected', () => {
  let root;
  beforeEach(() => (root = mkdtempSync(join(tmpdir(), 'countersign-special-'))));
  afterEach(() => rmSync(root, { recursive: true, force: true }));

  const makers = {
    'a pipe': (path) => execFileSync('mkfifo', [path]),
    'a link to an endless device': (path) => symlinkSync('/dev/zero', path),
    'a huge file': (path) => (writeFileSync(path, ''), truncateSync(path, 2 ** 30)),
  };

  for (const [what, make] of Object.entries(makers)) {
    it(`is refused by its name: ${what}`, () => {
      make(join(root, 'file'));
      assert.throws(() => readRegularFile(join(root, 'file')), /file is (not a regular file|larger than 16 MiB)$/);
    });

    it(`does not hold up a decision: ${what}`, () => {
      for (const [index, name] of ['.git', '.git/worktrees/a/gitdir'].entries()) {
        const folder = join(root, String(index));
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        make(join(folder, name));
        const args = [CLI, 'check', '--workspace', folder, '--json', '--', 'cat ../notes.txt'];
        const { stdout } = spawnSync(process.execPath, args, { env: homeAt(root), timeout: 20_000 });
        assert.equal(JSON.parse(stdout.toString()).decision, 'ask', name);
      }
    });
  }

  it('reads a plain file whole, also through a link', () => {
    writeFileSync(join(root, 'file'), 'text');
    symlinkSync('file', join(root, 'link'));
    assert.equal(readRegularFile(join(root, 'link'), 4).toString(), 'text');
  });
});
