import assert from 'node:assert/strict';
import { afterReload, ALLOW, child, decisions, openGate, read, write } from './harness';

describe('gate: step limit', () => {
  it('counts reads and denied calls, and holds all that come after behind one pause', async () => {
    const { gate, call, session } = openGate({ stepLimit: 2 });
    await Promise.all([call(read()), call(read('.env'))]);
    const held = [call(read()), call(read('.env'))];
    assert.deepEqual([gate.status(session()), gate.held(session()).length, gate.cards()], ['paused', 2, []]);
    assert.equal(gate.resume('s'), true);
    assert.deepEqual(await decisions(...held), ['allow', 'deny']);
    assert.equal(session().steps, 2);
  });

  it('denies the rest of the run after Stop, until the person prompts', async () => {
    const { gate, call, notify } = openGate({ stepLimit: 1 });
    const waiting = [call(write()), call(read())];
    gate.stop('s');
    assert.deepEqual(await decisions(...waiting), ['deny', 'deny']);
    assert.match((await call(read())).message, /Stop now/);
    notify({ type: 'prompt', text: 'go on' });
    assert.deepEqual(await decisions(call(read())), ['allow']);
  });

  it('is idle when the held call is given up, and holds the next one', async () => {
    const { gate, call, session } = openGate({ stepLimit: 1 });
    await call(read());
    call(read()).abort();
    assert.equal(gate.status(session()), 'idle');
    void call(read());
    assert.equal(gate.status(session()), 'paused');
  });

  it('is not restarted by the prompt of a child, marked or not', () => {
    const { call, notify, answer, session } = openGate();
    void call(child('look around'));
    answer(ALLOW);
    notify({ type: 'prompt', text: 'look around' });
    notify({ type: 'prompt', text: 'other' }, { child: { id: 'k' } });
    void call(read(), { from: { child: { id: 'k' } } });
    assert.equal(session().steps, 2);
    notify({ type: 'prompt', text: 'from the person' });
    assert.deepEqual([session().steps, session().children.running.map(({ id }) => id)], [0, ['k']]);
  });

  it('stays that of the folder where the session began', () => {
    const { call, session, folder, root } = openGate();
    void call(read());
    void call(read(), { from: { cwd: root } });
    assert.equal(session().cwd, folder);
  });

  it('lets held calls go when the limit is raised', async () => {
    const { gate, call, set } = openGate({ stepLimit: 1 });
    const outcomes = [call(read()), call(read())];
    set({ stepLimit: 5 });
    gate.decideAgain();
    assert.deepEqual(await decisions(...outcomes), ['allow', 'allow']);
  });

  it('keeps counts, pauses and stops over a reload, and counts a repeated request once', () => {
    const before = openGate({ stepLimit: 1 });
    void before.call(write(), { id: 'sent twice' });
    void before.call(read());
    void before.call(read(), { from: { session: 'other' } });
    before.gate.stop('other');

    const { gate, call } = openGate({ stepLimit: 1 }, { restored: afterReload(before.gate) });
    void call(write(), { id: 'sent twice' });
    assert.equal(gate.cards().length, 1);
    assert.deepEqual(
      gate.sessions().map(({ steps, hold }) => [steps, hold]),
      [
        [1, 'paused'],
        [1, 'stopped'],
      ],
    );
  });

  it('forgets old sessions, but not one that waits or is stopped', () => {
    const { gate, call, notify } = openGate();
    void call(write());
    notify({ type: 'stop' }, { session: 'stopped' });
    gate.stop('stopped');
    for (let n = 0; n < 200; n++) notify({ type: 'stop' }, { session: `idle ${n}` });
    assert.deepEqual(
      [
        gate.sessions().length,
        ...gate
          .sessions()
          .slice(0, 2)
          .map(({ id }) => id),
      ],
      [50, 's', 'stopped'],
    );
  });
});
