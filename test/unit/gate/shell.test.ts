import assert from 'node:assert/strict';
import { join } from 'node:path';
import { slashed } from '../../support/platform';
import { decisions, openGate, run } from './harness';

const persistent = { hasHiddenCwd: true };
const SETTINGS = { commandMatching: 'parsed', allowedCommands: ['cat', 'npm test'], pathDeny: ['pkg/key.txt'] };

describe('gate: a shell that lasts between calls', () => {
  it('judges a command where an earlier cd led', async () => {
    const { call } = openGate(SETTINGS);
    assert.deepEqual(await decisions(call(run('cd pkg'), persistent), call(run('cat key.txt'), persistent)), [
      'allow',
      'deny',
    ]);
  });

  it('also judges it where the host says it is, in case the shell is new', async () => {
    const { call } = openGate(SETTINGS);
    assert.deepEqual(await decisions(call(run('cd pkg'), persistent), call(run('cat pkg/key.txt'), persistent)), [
      'allow',
      'deny',
    ]);
  });

  it('asks once the shell has left the workspace, and shows where it is', () => {
    const { gate, call, root, set } = openGate({ approvalMode: 'autoAll' });
    void call(run('cd ../outside'), persistent);
    set(SETTINGS);
    void call(run('npm test'), persistent);
    assert.equal(gate.cards()[0].action.cwd, join(root, 'outside'));
  });

  it('leaves relative paths unresolved after a cd that cannot be followed, until one can', async () => {
    const { gate, call, set, folder } = openGate({ approvalMode: 'autoAll' });
    void call(run('cd "$SOMEWHERE"'), persistent);
    set(SETTINGS);
    void call(run('cat a.txt'), persistent);
    assert.equal(gate.cards()[0].action.cwd, null);
    assert.deepEqual(
      await decisions(call(run(`cd ${slashed(folder)}`), persistent), call(run('cat b.txt'), persistent)),
      ['allow', 'allow'],
    );
  });

  for (const [what, back, facts] of [
    ['may not have run', 'npm test && cd', persistent],
    ['may have had a terminal of its own', 'cd', { ...persistent, mayGetOwnShell: true }],
  ]) {
    it(`keeps the old folder in mind after a cd that ${what}`, async () => {
      const { call, folder } = openGate(SETTINGS);
      const outcomes = [
        call(run('cd pkg'), persistent),
        call(run(`${back} ${slashed(folder)}`), facts),
        call(run('cat key.txt'), persistent),
      ];
      assert.deepEqual(await decisions(...outcomes), ['allow', 'allow', 'deny']);
    });
  }

  it('does not follow a shell that ends with its call', async () => {
    const { call } = openGate(SETTINGS);
    assert.deepEqual(await decisions(call(run('cd pkg')), call(run('cat key.txt'))), ['allow', 'allow']);
  });

  it('keeps the limit of a reading that ties with the likeliest, on the card and on its part', () => {
    const { gate, call } = openGate({ ...SETTINGS, alwaysAskPaths: ['./notes.txt'] });
    void call(run('cd pkg'), persistent);
    void call(run('touch notes.txt'), persistent);
    const { reasons, parts } = gate.cards()[0].verdict;
    const rules = (found) => found.map(({ rule }) => rule);
    assert.deepEqual(
      [rules(reasons), parts.map((part) => rules(part.reasons))],
      [['no-pattern', 'protected-path'], [['no-pattern', 'protected-path']]],
    );
  });

  it('gives the reasons of every reading that denies', async () => {
    const { call } = openGate({ ...SETTINGS, pathDeny: ['pkg/key.txt', './key.txt'] });
    void call(run('cd pkg'), persistent);
    const { verdict } = await call(run('cat key.txt'), persistent);
    assert.deepEqual(
      verdict.reasons.map(({ message }) => /\S*key\.txt/.exec(message)[0]),
      ['pkg/key.txt', 'key.txt'],
    );
  });
});
