import assert from 'node:assert/strict';
import { logFolder } from '../../../src/history/segments';
import { terminal } from '../../rig/script';
import { logged, writeLog } from '../../support/history';
import { useRuntime } from './harness';

const FILE = '.vscode/settings.json';

describe('saving a rule', () => {
  const app = useRuntime();
  const saved = () => JSON.parse(app.read(app.host.userFile)!)['countersign.allowedCommands'];
  const add = (pattern: string) => app.window.send({ type: 'addPattern', patterns: [pattern], target: 'user' });
  const remove = (pattern: string) => app.window.send({ type: 'removePattern', pattern, layer: 'user' });

  async function alwaysAllow(target: 'user' | 'workspace', meanwhile?: () => void): Promise<void> {
    const reply = app.call(terminal('touch same'));
    const card = await app.card();
    meanwhile?.();
    await app.allowChoice(card, 0, target);
    assert.equal((await reply).decision, 'allow');
    assert.deepEqual(await app.decisions(terminal('touch same again')), ['allow']);
  }

  it('lists each form of an entry, and removes only the one that was chosen', async () => {
    app.host.setUserSettings({ allowedCommands: ['make a', { exact: 'make a', why: 'It is quick.' }] });
    await add('mkdir');
    assert.deepEqual(
      app.state.patterns.map(({ form, why }) => [form, why].join(' ').trim()),
      ['', 'exact It is quick.', ''],
    );
    await app.window.send({ type: 'removePattern', pattern: 'make a', form: 'exact', layer: 'user' });
    assert.deepEqual(saved(), ['make a', 'mkdir']);
  });

  it('adds and removes patterns, which apply at once, and warns of a wide one', async () => {
    await add('git *');
    await add('mkdir');
    assert.deepEqual(saved(), ['git *', 'mkdir']);
    assert.deepEqual(
      app.state.patterns.map(({ pattern, warning }) => [pattern, warning !== undefined]),
      [
        ['git *', true],
        ['mkdir', false],
      ],
    );
    assert.deepEqual(await app.decisions(terminal('mkdir a'), terminal('mkdir b && mkdir c')), ['allow', 'ask']);

    await remove('mkdir');
    assert.deepEqual(saved(), ['git *']);
    assert.deepEqual(await app.decisions(terminal('mkdir d')), ['ask']);
    assert.deepEqual(await app.results(), ['denied', 'denied', 'automatic']);
  });

  it('saves Always allow for me', async () => {
    await alwaysAllow('user');
    assert.deepEqual([saved(), app.read(FILE)], [['touch same'], undefined]);
  });

  it('saves Always allow for the team beside a rule typed meanwhile, which still waits', async () => {
    const byHand = '{\r\n\t// Ours\r\n\t"countersign.allowedCommands": [\r\n\t\t"make docs" // slow\r\n\t]\r\n}\r\n';
    await alwaysAllow('workspace', () => app.write({ [FILE]: byHand }));
    assert.equal(app.read(FILE), byHand.replace('" // slow', '", // slow\r\n\t\t"touch same"'));
    const waiting = app.state.consents.flatMap(({ changes }) => changes.map(({ text }) => text));
    assert.equal(waiting.length, 1);
    assert.match(waiting[0], /make docs/);
  });

  it('asks first if the rule would have let a denied call run', async () => {
    writeLog(logFolder(app.scratch.state), [logged('make deploy', app.scratch.folder, { answer: 'deny' })]);
    app.host.confirms = false;
    await add('make');
    assert.match(app.host.shown.join(), /would have let 1 denied call run.*make deploy/s);
    assert.equal(saved(), undefined);

    app.host.confirms = true;
    await add('make');
    assert.deepEqual(saved(), ['make']);
  });

  for (const key of ['countersign.deniedComands', 'countersgin.deniedCommands']) {
    it(`keeps a denial of the user's when its key becomes ${key}`, async () => {
      app.window.setSettings({ deniedCommands: ['mkdir'] });
      await app.window.runtime.policies.consentStore.saved();
      app.window.close();
      await app.open({ settings: { [key]: ['mkdir'] } });
      assert.match(app.state.policyWarnings[0].message, /Did you mean countersign.deniedCommands\? Until it is/);
      assert.match((await app.call(terminal('mkdir made'))).told, /denied-command/);
    });
  }
});
