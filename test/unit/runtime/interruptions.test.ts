import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { child, read, terminal, tool } from '../../rig/script';
import { eventually, until } from '../../rig/wait';
import { readLog } from '../../support/history';
import { useRuntime } from './harness';

describe('a run that is interrupted', () => {
  const app = useRuntime();
  const logged = async () => {
    const { entries } = await readLog((await app.window.runtime.log()).folder);
    return entries.map(({ action, by }) => `${action.command ?? action.kind}: ${by}`);
  };

  describe('while an allowed call waits for its snapshot', () => {
    const slowSnapshot = async (signal?: AbortSignal, command?: string) => {
      const { recorder } = await app.window.runtime.snapshots();
      let finish: (() => void) | undefined;
      recorder.before = () => new Promise<void>((resolve) => (finish = resolve));
      const reply = app.call(terminal('make'), { signal });
      await app.allow(await app.card(), { command });
      return { reply, finish: await until('the snapshot', () => finish) };
    };

    it('denies it on Stop, and records only that', async () => {
      const { reply, finish } = await slowSnapshot();
      await app.window.send({ type: 'stop', session: 'session' });
      finish();
      assert.equal((await reply).decision, 'deny');
      assert.deepEqual(await app.results(), ['stopped']);
    });

    it("keeps the agent's own command in the record of a corrected one", async () => {
      await slowSnapshot(undefined, 'make less');
      await app.window.send({ type: 'stop', session: 'session' });
      const [{ action, original, amended }] = app.window.records;
      assert.deepEqual([action.command, original.command, amended], ['make less', 'make', undefined]);
    });

    it('shows it as withdrawn after a reload', async () => {
      await app.window.runtime.log();
      await slowSnapshot();
      await app.reload();
      await eventually(async () => assert.deepEqual(await app.results(), ['withdrawn']));
    });

    it("does not end its run when another call's hook gives up", async () => {
      await slowSnapshot();
      const stop = new AbortController();
      const other = app.call(terminal('make more'), { signal: stop.signal });
      await app.card(/make more/);
      stop.abort();
      await other;
      assert.equal((await app.session()).status, 'running');
    });

    it('records it as withdrawn when the agent gives up', async () => {
      const stop = new AbortController();
      const { reply, finish } = await slowSnapshot(stop.signal);
      stop.abort();
      finish();
      await reply;
      assert.deepEqual(await app.results(), ['withdrawn']);
    });
  });

  describe('by Stop in the chat', () => {
    const stopAt = async (call, waits: () => unknown) => {
      const stop = new AbortController();
      const reply = app.call(call, { signal: stop.signal });
      await waits();
      stop.abort();
      await reply;
      const { status, children } = await app.session();
      return [status, children, app.state.pauses];
    };

    it("is idle after a child's card", async () => {
      await app.prompt('Go');
      const started = app.call(child('Look'));
      await app.allow(await app.card());
      await started;
      await app.prompt('Look');
      assert.deepEqual(await stopAt(terminal('make'), () => app.card(/child/)), ['idle', [], []]);
    });

    it('is idle after the Paused card', async () => {
      app.window.setSettings({ stepLimit: 1 });
      await app.prompt('Go');
      await app.call(read('a.txt'));
      const paused = () => app.window.shows('the pause', ({ pauses }) => pauses[0]);
      assert.deepEqual(await stopAt(read('b.txt'), paused), ['idle', [], []]);
    });
  });

  it('lets no more held calls through on Resume than the limit', async () => {
    app.window.setSettings({ stepLimit: 5 });
    for (let index = 0; index < 12; index++) void app.call(read(`${index}.txt`));
    await app.shows(({ pauses }) => pauses[0]?.held.length, 7);
    await app.window.send({ type: 'resume', session: 'session' });
    const { status, steps } = await app.session();
    assert.deepEqual([status, steps, app.window.records.length, app.state.pauses[0].held.length], ['paused', 5, 10, 2]);
  });

  describe('by a reload', () => {
    const saved = () => {
      const folder = join(app.scratch.state, 'session-state');
      const files = existsSync(folder) ? readdirSync(folder) : [];
      return files.flatMap((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')).waiting);
    };
    const isSaved = (text: string) => until('the saved call', () => JSON.stringify(saved()).includes(text));
    const rows = async () => (await app.session()).recent.map(({ subject, result }) => `${subject}: ${result}`);
    afterEach(() => mock.restoreAll());

    it('shows the earlier rows with their Undo, and the waiting call as withdrawn', async () => {
      app.window.setSettings({ snapshots: true, allowedCommands: ['touch'] });
      await app.prompt('Go');
      const id = await app.run(terminal('touch a'), () => app.write({ a: '' }));
      await app.shows(({ undo }) => undo[id]?.status, 'ready');
      void app.call(terminal('make'));
      await isSaved('make');
      await app.reload();
      await eventually(async () => assert.deepEqual(await rows(), ['make: withdrawn', 'touch a: automatic']));
      await app.shows(({ undo, sessions: [{ recent }] }) => undo[recent[1].id]?.status, 'ready');
      const { run, recent } = await app.session();
      assert.equal(recent[1].run, run);
    });

    it('logs a call that is not sent again, once and without its secret', async () => {
      void app.call(terminal('curl -u me:hunter2hunter2 x'));
      await isSaved('curl');
      assert.doesNotMatch(JSON.stringify(saved()), /hunter2/);
      const timers = mock.method(globalThis, 'setTimeout');
      await app.reload();
      await eventually(async () => assert.match((await rows()).join(), /withdrawn/));
      assert.deepEqual(await logged(), []);
      const [stopWaiting] = timers.mock.calls.find((call) => call.arguments[1] === 35_000)!.arguments;
      stopWaiting();
      assert.match((await logged()).join(), /^curl -u me:\S+ x: nobody$/);
      assert.deepEqual(saved(), []);
    });

    it("logs a CLI's call once when it is sent again", async () => {
      const hook = app.scratch.hook(app.scratch.bash('make'), { env: app.window.env });
      await isSaved('make');
      await app.reload();
      await app.allow(await app.card());
      assert.match((await hook.ended).stdout, /"allow"/);
      await eventually(async () => assert.deepEqual(await logged(), ['make: person']));
      assert.deepEqual([await rows(), saved()], [['make: allowed'], []]);
    });
  });
});

describe('a plan in the panel', () => {
  const app = useRuntime({ approvalMode: 'plan' });
  const PLAN = '# Rename the cart\n\n1. Search';

  it('is shown once approved, names its row, and can be revoked', async () => {
    const reply = app.call(tool('countersign_present_plan', { plan: PLAN }));
    await app.allow(await app.card());
    await reply;
    const { approvedPlan, recent } = await app.session();
    assert.deepEqual([approvedPlan, recent[0].subject], [{ text: PLAN }, 'Rename the cart']);
    await app.window.send({ type: 'revokePlan', session: 'session' });
    assert.deepEqual(
      [(await app.session()).approvedPlan, await app.decisions(terminal('make'))],
      [undefined, ['deny']],
    );
  });

  it('is awaited only after plan mode has denied a call in this run', async () => {
    const awaited = async (step: () => unknown) => (await step(), (await app.session()).awaitsPlan);
    assert.equal(await awaited(() => app.call(read('a.txt'))), false);
    assert.equal(await awaited(() => app.call(terminal('make'))), true);
    assert.equal(await awaited(() => app.decisions(tool('countersign_present_plan', { plan: PLAN }))), false);
    assert.equal(await awaited(() => app.call(terminal('make'))), true);
    assert.equal(await awaited(() => app.prompt('Something else')), false);
  });

  it('is needed even with Auto-approve on', async () => {
    app.window.runtime.autoApprove.set(true);
    assert.deepEqual(await app.decisions(terminal('make')), ['deny']);
    await app.window.send({ type: 'approvePlan', session: 'session' });
    assert.deepEqual(await app.decisions(terminal('make')), ['allow']);
  });
});
