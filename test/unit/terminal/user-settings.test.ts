import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { logFolder } from '../../../src/history/segments';
import { projectFolder, preferenceWithoutWindow } from '../../../src/settings/layers/without-editor';
import { openWindow } from '../../../src/terminal/window';
import { writeFiles } from '../../rig/files';
import { until } from '../../rig/wait';
import { INSTALLATION } from '../../support/window';
import { useRuntime } from '../runtime/harness';
import { prefixed } from './harness';

describe('~/.countersign/settings.json', () => {
  const app = useRuntime();
  const policies = () => app.window.runtime.policies;
  async function set(editors: Record<string, unknown>, own: object | string) {
    writeFiles(app.scratch.state, { 'settings.json': typeof own === 'string' ? own : prefixed(own) });
    app.window.setSettings(editors);
    await policies().consentStore.saved();
  }
  const singles = () => [policies().at().approvalMode.value, policies().at().stepLimit.value];

  it('loosens a default with no consent, and adds its lists to the editor’s', async () => {
    await set({ allowedCommands: ['make'] }, { approvalMode: 'autoEdits', allowedCommands: ['cargo'] });
    assert.deepEqual(singles(), ['autoEdits', null]);
    assert.deepEqual(
      policies()
        .at()
        .allowedCommands.flatMap(({ value }) => value),
      ['make', 'cargo'],
    );
    assert.deepEqual(app.state.consents, []);
  });

  it('gives the stricter single value where both have one', async () => {
    await set({ approvalMode: 'ask', stepLimit: 50 }, { approvalMode: 'autoAll', stepLimit: 10 });
    assert.deepEqual(singles(), ['ask', 10]);
    await set({ approvalMode: 'autoAll', stepLimit: 10 }, { approvalMode: 'ask', stepLimit: null });
    assert.deepEqual(singles(), ['ask', 10]);
  });

  it('gives the preference that permits less and keeps more, with or without a window', async () => {
    const one = { withoutWindow: 'limits', snapshots: true, logDays: 200 };
    const other = { withoutWindow: 'policy', snapshots: false, logDays: 1 };
    const names = ['withoutWindow', 'snapshots', 'logDays'] as const;
    for (const [editors, own] of [
      [one, other],
      [other, one],
    ]) {
      await set(editors, own);
      assert.deepEqual(
        names.map((name) => policies().preference(name)),
        Object.values(one),
      );
      assert.deepEqual(
        names.map((name) => preferenceWithoutWindow(name, app.scratch.state)),
        Object.values(one),
      );
    }
  });

  it('keeps its restrictions and preferences while it is broken, permits nothing, and names the line', async () => {
    await set({}, { withoutWindow: 'policy', allowedCommands: ['make'], deniedCommands: ['cargo'] });
    await set({}, '{\n  "countersign.allowedCommands": ["make"\n}');
    const { allowedCommands, deniedCommands } = policies().at();
    assert.deepEqual(
      [allowedCommands, deniedCommands].map((list) => list.flatMap(({ value }) => value)),
      [[], ['cargo']],
    );
    assert.equal(policies().preference('withoutWindow'), 'policy');
    assert.match(app.state.policyWarnings[0].message, /^Line 3 of .*\.countersign.settings\.json is broken/);
  });

  it('leaves old entries to an editor of release 0.1.0, which does not store how long it keeps them', async () => {
    const { home, folder, state } = app.scratch;
    const old = join(logFolder(state), '2020-01-01-0123abcd.jsonl');
    const watchBeside = async (stored: object, check: () => Promise<unknown>) => {
      writeFiles(state, { 'policies/user.json': stored, [relative(state, old)]: '' });
      const watch = await openWindow({ folder, home, installation: INSTALLATION.extension });
      await watch.runtime.log();
      await check().finally(watch.close);
    };
    await set({}, {});
    app.window.close();
    const todays = JSON.parse(readFileSync(join(state, 'policies/user.json'), 'utf8'));
    await watchBeside({ version: 1, source: 'user', values: {}, answers: [] }, () => sleep(300));
    assert.ok(existsSync(old));
    await watchBeside(todays, () => until('the entry to go', () => !existsSync(old)));
  });

  it('takes no preference from a repository', () => {
    app.host.setFolderSettings({ notifyCommand: ['./run.sh'], withoutWindow: 'policy' });
    assert.deepEqual([policies().preference('notifyCommand'), policies().preference('withoutWindow')], [[], 'limits']);
  });

  it('has no project at the home folder, above it or at the root', () => {
    const { home, root, state, folder } = app.scratch;
    const found = [home, root, '/', folder].map((cwd) => projectFolder(cwd, state, home));
    assert.deepEqual(found, [undefined, undefined, undefined, folder]);
  });
});
