import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { logFolder } from '../../../src/history/segments';
import { effectivePolicy } from '../../../src/settings/checks/effective-policy';
import { create, read, terminal } from '../../rig/script';
import { readLog } from '../../support/history';
import { useRuntime } from './harness';

describe("a window under the organisation's policy", () => {
  const app = useRuntime({ approvalMode: 'autoAll' });

  it('caps the mode, and turns the Auto-approve switch off', async () => {
    const { autoApprove, policies } = app.window.runtime;
    assert.equal(autoApprove.set(true), true);
    app.host.setOrganisation({ approvalMode: 'autoEdits', allowedCommands: ['just'] });
    assert.deepEqual([app.state.mode, app.state.autoApprove, autoApprove.set(true)], ['autoEdits', false, false]);
    assert.deepEqual(await app.decisions(create('a.txt', ''), terminal('make'), terminal('just')), [
      'allow',
      'ask',
      'allow',
    ]);
    assert.deepEqual([app.state.consents, app.state.patterns[0].layer], [[], 'organisation']);
    const page = effectivePolicy(policies.resolved, true, () => '').replaceAll('\\', '');
    assert.ok(
      page.includes(app.host.organisationFile.replaceAll('\\', '')) &&
        page.includes('**approvalMode** | autoEdits | organisation'),
    );
  });

  it('denies a waiting card when the file breaks, shows the line, and recovers', async () => {
    app.host.setOrganisation({ askCommands: ['make'] });
    const reply = app.call(terminal('make'));
    await app.card(/Your organisation's policy/);
    writeFileSync(app.host.organisationFile, '{\n"countersign.askCommands": make }');
    assert.match((await reply).told, /Line 2 of your organisation's policy/);
    assert.deepEqual(await app.decisions(read('a.txt')), ['deny']);
    await app.window.send({ type: 'fix', id: app.state.policyWarnings[0].id });
    assert.deepEqual(app.host.shown, [`${app.host.organisationFile} at 29`]);
    rmSync(app.host.organisationFile);
    await app.shows(({ policyWarnings }) => policyWarnings, []);
    assert.deepEqual(await app.decisions(terminal('make')), ['allow']);
  });

  it('lets no card take a command out of the sandbox', async () => {
    app.host.setOrganisation({ sandbox: true, askCommands: ['make'] });
    const reply = app.call(terminal('make'));
    const { id, revision } = await app.card(/"staysConfined":true/);
    await app.window.send({ type: 'allowOutside', id, revision });
    await app.allow(await app.card(), { command: 'COUNTERSIGN_OUTSIDE=1 make' });
    await app.card(/Your version is denied.*only in the sandbox/);
    await app.window.answer({ decision: 'allow', outside: true });
    assert.equal((await reply).decision, 'deny');
  });

  describe("with both the administrator's hook and the person's", () => {
    const send = async (managed: boolean, payload: object) => {
      const request = { id: randomUUID(), agent: 'claude', event: 'PreToolUse', payload, managed } as const;
      return (await app.window.runtime.handleHook(request, new AbortController().signal)).stdout;
    };
    beforeEach(() => app.window.setSettings({ allowedCommands: ['ls'], deniedCommands: ['make'] }));

    for (const managedFirst of [true, false]) {
      it(`decides once, and tells the administrator's, which comes ${managedFirst ? 'first' : 'second'}`, async () => {
        const call = app.scratch.bash('touch a');
        const replies = Promise.all([send(managedFirst, call), send(!managedFirst, call)]);
        await app.window.answer({ decision: 'deny' });
        assert.match((await replies)[managedFirst ? 0 : 1], /"deny"/);
        assert.equal(app.window.records.length, 1);
      });
    }

    it('knows the call again when the second hook gets the corrected command', async () => {
      const sameId = { tool_use_id: 'one' };
      const reply = send(true, app.scratch.bash('touch a', sameId));
      await app.allow(await app.card(), { command: 'ls' });
      await reply;
      assert.equal(await send(false, app.scratch.bash('ls', sameId)), '');
      assert.equal(app.window.records.length, 1);
    });

    it('uses no reply for another call, or twice', async () => {
      const sameId = { tool_use_id: 'one' };
      await send(false, app.scratch.bash('ls', sameId));
      assert.match(await send(true, app.scratch.bash('make', sameId)), /"deny"/);
      for (let times = 0; times < 2; times++) await send(true, app.scratch.bash('ls', sameId));
      assert.equal(app.window.records.length, 3);
    });
  });

  it('logs its denials without a layer that release 0.1.0 could not read', async () => {
    app.host.setOrganisation({ deniedCommands: ['make'] });
    await app.decisions(terminal('make'));
    await app.window.runtime.flush();
    const [{ layer, message }] = (await readLog(logFolder(app.scratch.state))).entries[0].verdict.reasons;
    assert.equal(layer, undefined);
    assert.match(message, /Your organisation's policy/);
  });
});
