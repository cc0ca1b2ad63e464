import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Loosening } from '../../../src/settings/consent/loosening';
import {
  ConsentStore,
  storedSourceFile,
  readStoredSource,
  updateStoredSource,
} from '../../../src/settings/consent/store';
import { policiesWithoutWindow } from '../../../src/settings/layers/without-editor';
import { assertMode } from '../../support/platform';
import { useScratch } from './scratch';

describe('the stored policy', () => {
  const scratch = useScratch();
  const state = () => scratch.path('state');
  const key = () => scratch.path('project/.vscode/settings.json');
  const adding = (value: string): Loosening[] => [{ setting: 'allowedCommands', type: 'add', value }];
  const window = () => new ConsentStore(state(), () => undefined);
  const remember = (key: string, memory: object) => updateStoredSource(state(), key, (old) => ({ ...old, ...memory }));

  it('opens version 1', () => {
    scratch.write({
      [storedSourceFile(state(), key())]: readFileSync(join(__dirname, '../../fixtures/policies/version-1.json')),
    });
    scratch.write({ [key()]: { 'countersign.allowedCommands': ['npm test', 'make'] } });
    const { allowedCommands, deniedCommands, stepLimit } = policiesWithoutWindow(
      [scratch.path('project')],
      state(),
    ).own;
    assert.deepEqual(
      [allowedCommands[0].value, deniedCommands[0].value, stepLimit.value],
      [['npm test'], ['npm publish'], 25],
    );
  });

  it('keeps what release 0.1.0 would take for damage under a key that it ignores', async () => {
    const deniedCommands = ['npm publish', { pattern: 'yarn', why: 'Use npm.' }];
    const values = { deniedCommands, sandbox: true, allowedHosts: ['example.com'] };
    const answers = [
      { ...adding('make')[0], accepted: true },
      { setting: 'allowedHosts', type: 'add', value: 'example.com', accepted: true },
    ];
    await remember(key(), { values, answers });
    const file = JSON.parse(readFileSync(storedSourceFile(state(), key()), 'utf8'));
    assert.deepEqual([file.version, file.values, file.answers], [1, { deniedCommands: ['npm publish'] }, [answers[0]]]);
    assert.deepEqual(readStoredSource(state(), key()), { values, answers });
  });

  it('loses no answer when windows write at once, and is private', async () => {
    const windows = Array.from({ length: 8 }, window);
    windows.forEach((each, index) => each.answer(key(), adding(String(index)), true));
    await Promise.all(windows.map((each) => each.saved()));
    assert.deepEqual(
      readStoredSource(state(), key())
        .answers.map(({ value }) => value)
        .sort(),
      [...'01234567'],
    );
    assertMode(storedSourceFile(state(), key()), 0o600);
  });

  const unreadable: [string, RegExp][] = [
    ['{"version": 1, "val', /is damaged/],
    ['{"version": 1, "values": {"stepLimit": "x"}, "answers": []}', /is damaged/],
    ['{"version": 2}', /newer version/],
  ];
  for (const [text, cause] of unreadable) {
    it(`does not overwrite ${text} until it is set aside`, async () => {
      const file = storedSourceFile(state(), key());
      scratch.write({ [file]: text });
      const consentStore = window();
      consentStore.answer(key(), adding('make'), true);
      await consentStore.saved();
      assert.equal(readFileSync(file, 'utf8'), text);
      assert.equal(consentStore.recall(key()).answers.length, 1);
      assert.match(consentStore.unreadable.get(key())!, cause);
      assert.throws(() => policiesWithoutWindow([scratch.path('project')], state()).own, cause);

      consentStore.setAside(key());
      await consentStore.saved();
      assert.equal(readStoredSource(state(), key()).answers.length, 1);
      assert.equal(readdirSync(join(state(), 'policies')).filter((name) => name.endsWith('.old')).length, 1);
    });
  }

  it('goes on in the window when it cannot be written, and says so', async () => {
    scratch.write({ state: 'a file in the way' });
    let faults = 0;
    const consentStore = new ConsentStore(state(), () => faults++);
    consentStore.record(key(), { values: { stepLimit: 3 } });
    await consentStore.saved();
    assert.deepEqual([consentStore.recall(key()).values, faults], [{ stepLimit: 3 }, 1]);
    assert.match(consentStore.unwritable.get(key())!, /ENOTDIR/);

    rmSync(state());
    consentStore.saveSoon(key());
    await consentStore.saved();
    assert.deepEqual([readStoredSource(state(), key()).values, consentStore.unwritable.size], [{ stepLimit: 3 }, 0]);
  });

  it('is not written in turns by two windows that see it differently', async () => {
    const [a, b] = [window(), window()];
    for (const [consentStore, stepLimit] of [
      [a, 1],
      [b, 2],
      [a, 1],
    ] as const) {
      consentStore.record(key(), { values: { stepLimit } });
      await consentStore.saved();
    }
    assert.deepEqual(readStoredSource(state(), key()).values, { stepLimit: 2 });
  });

  describe('with no window', () => {
    it("has the user's last settings and the folder's restrictions, from any folder in it", async () => {
      await remember('user', { values: { deniedCommands: ['a'], networkPolicy: 'denied' } });
      const countersign = { deniedCommands: ['b'], networkPolicy: 'open', pathDeny: ['!.env'] };
      scratch.write({ [key()]: { countersign }, 'project/web/.vscode/settings.json': { 'editor.tabSize': 2 } });
      const policy = policiesWithoutWindow([scratch.path('project/web/src')], state()).own;
      assert.deepEqual(
        [policy.folder, policy.deniedCommands.map(({ value }) => value), policy.networkPolicy.value, policy.pathDeny],
        [scratch.path('project'), [['a'], ['b']], 'denied', []],
      );
    });

    it('keeps the restrictions of a deleted file, by whichever name the folder is reached', async () => {
      scratch.write({ 'project/src/a': '' });
      symlinkSync('project', scratch.path('link'));
      await remember(key(), { values: { shellPolicy: 'denied' } });
      assert.equal(policiesWithoutWindow([scratch.path('link/src')], state()).own.shellPolicy.value, 'denied');
    });

    it('has the workspace file that the folder was last opened with', async () => {
      scratch.write({ 'a.code-workspace': { settings: { 'countersign.stepLimit': 3 } } });
      await remember(key(), { workspaceFile: scratch.path('a.code-workspace') });
      assert.deepEqual(policiesWithoutWindow([scratch.path('project')], state()).own.stepLimit, {
        value: 3,
        layer: 'workspace',
      });
    });

    it('takes the repository for the folder when there is no policy', () => {
      scratch.write({ 'project/.git/HEAD': '' });
      assert.equal(policiesWithoutWindow([scratch.path('project/src')], state()).own.folder, scratch.path('project'));
    });
  });
});
