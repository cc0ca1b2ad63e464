import assert from 'node:assert/strict';
import { create, read } from '../../rig/script';
import { useRuntime } from './harness';

describe('a session at the step limit', () => {
  const app = useRuntime({ stepLimit: 1 });
  const pause = () => app.window.shows('the pause', ({ pauses }) => pauses[0]);
  beforeEach(async () => {
    await app.prompt('Run too long');
    await app.call(read('a.txt'));
  });

  it('shows what it holds, and sends that through the policy after Resume', async () => {
    const reply = app.call(create('held.txt', ''));
    const { session, limit, held } = await pause();
    const { status, steps, stepLimit } = await app.session();
    assert.deepEqual([limit, held, status, steps, stepLimit], [1, ['held.txt'], 'paused', 1, 1]);
    await app.window.send({ type: 'resume', session });
    await app.allow(await app.card(/Create held\.txt/));
    assert.equal((await reply).decision, 'allow');
  });

  it('denies the rest of the run after Stop, until the next prompt', async () => {
    const held = app.call(read('b.txt'));
    await app.window.send({ type: 'stop', session: (await pause()).session });
    assert.match((await held).told, /The person stopped this run/);
    assert.match((await app.call(read('c.txt'))).told, /The person stopped this run/);
    await app.prompt('Start afresh');
    assert.deepEqual(await app.decisions(read('d.txt')), ['allow']);
  });

  it('is still at the limit after a reload', async () => {
    await app.reload();
    void app.call(read('b.txt'));
    assert.deepEqual((await pause()).held, ['b.txt']);
  });
});
