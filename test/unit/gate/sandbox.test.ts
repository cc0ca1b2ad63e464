import assert from 'node:assert/strict';
import { setImmediate as settled } from 'node:timers/promises';
import { subjectOf } from '../../../src/policy/action';
import { afterReload, ALLOW, openGate, run, write } from './harness';

const ON = { sandbox: true };
const AUTOMATIC = { sandbox: true, allowSandboxedCommands: true, approvalMode: 'autoEdits' };
const OUTSIDE = { decision: 'allow', outside: true };

/** A gate with a scripted sandbox and snapshots. */
function open(settings, { noSnapshot = undefined, confine = undefined } = {}) {
  const ended = [];
  const confiner = {
    confine: confine ?? (async (_, { action }) => ({ command: `confined ${action.command}` })),
    explain: (id, output) => `${id}: ${output}`,
  };
  const observer = { before: async () => noSnapshot, after: (_, reported) => ended.push(reported) };
  return { ...openGate(settings, { confiner, observer }), ended };
}

const rules = ({ verdict }) => verdict.reasons.map(({ rule }) => rule);

describe('the gate with a sandbox', () => {
  it("gives the agent the rewritten command, and keeps the agent's own in the record", async () => {
    const { call, records, notify } = open(AUTOMATIC);
    const called = call(run('./build'));
    assert.equal((await called).confinedCommand, 'confined ./build');
    const [{ id, action, sandboxed, amended, by }] = records;
    assert.deepEqual([action.command, sandboxed, amended, by], ['./build', true, undefined, 'policy']);
    const result = { type: 'result', key: called.key, output: 'Refused' };
    assert.deepEqual([notify(result), notify(result)], [`${id}: Refused`, undefined]);
  });

  it('confines and explains nothing by default', async () => {
    const { call, records, notify } = open({ allowedCommands: ['make'] });
    const called = call(run('make'));
    assert.deepEqual([(await called).confinedCommand, records[0].sandboxed], [undefined, undefined]);
    assert.equal(notify({ type: 'result', key: called.key }), undefined);
  });

  it('asks when there is no confiner, or the call cannot be confined', () => {
    const [without, unable] = [openGate(AUTOMATIC), open(AUTOMATIC)];
    without.call(run('./build'));
    unable.call(run('./build'), { context: { cannotConfine: 'It is typed.' } });
    for (const { gate } of [without, unable])
      assert.deepEqual(
        gate.cards().map(({ verdict }) => verdict.sandboxed),
        [undefined],
      );
  });

  it('denies with the cause when the sandbox fails, or the tool refuses the rewrite', async () => {
    const failing = open(AUTOMATIC, { confine: () => Promise.reject(new Error('No namespaces.')) });
    const refusing = open(AUTOMATIC);
    assert.match((await failing.call(run('./build'))).message, /No namespaces.*denied/);
    assert.match(
      (await refusing.call(run('./build'), { amendmentProblem: () => 'No goal.' })).message,
      /No goal.*denied/,
    );
    for (const { records, ended } of [failing, refusing]) {
      assert.deepEqual(
        [records.map(({ decision }) => decision), records[0].sandboxed, ended],
        [['deny'], undefined, [false]],
      );
    }
  });

  it('can still be stopped while the sandbox starts', async () => {
    let ready;
    const { gate, call, ended } = open(AUTOMATIC, { confine: () => new Promise((resolve) => (ready = resolve)) });
    const called = call(run('./build'));
    gate.stop('s');
    ready({ command: 'confined' });
    assert.equal((await called).decision, 'deny');
    await settled();
    assert.deepEqual(ended, [false]);
  });

  it('shows a card when the snapshot that the allow rested on is missing', async () => {
    const { gate, call, answer, session, records } = open(AUTOMATIC, { noSnapshot: 'The disk is full.' });
    const called = call(run('cd pkg && ./build'), { hasHiddenCwd: true });
    let shown = 0;
    gate.onChange(() => (shown = gate.cards().length));
    await settled();
    assert.equal(shown, 1);
    assert.match(JSON.stringify(gate.cards()[0].verdict.reasons), /The disk is full/);
    assert.deepEqual([session().shellFolders, session().steps], [[], 1]);
    gate.decideAgain();
    assert.equal(answer(ALLOW), true);
    assert.equal((await called).confinedCommand, 'confined cd pkg && ./build');
    assert.deepEqual(
      records.map(({ by }) => by),
      ['person'],
    );
  });

  it('needs no snapshot for what a pattern allows', async () => {
    const { call } = open({ ...AUTOMATIC, allowedCommands: ['make'] }, { noSnapshot: 'Snapshots are off.' });
    assert.equal((await call(run('make'))).confinedCommand, 'confined make');
  });

  it("confines the person's correction, and tells the agent of both", async () => {
    const confine = async (_, { action }) => ({ command: `confined ${action.command}`, message: 'No export lasts.' });
    const { call, answer, records } = open(ON, { confine });
    const called = call(run('./build'), { amendable: true });
    answer({ ...ALLOW, amendment: { command: './check' } });
    const { confinedCommand, amendment, message } = await called;
    assert.deepEqual([confinedCommand, amendment], ['confined ./check', { command: './check' }]);
    assert.match(message, /This ran instead: \.\/check\nNo export lasts\.$/);
    assert.deepEqual([records[0].action.command, records[0].sandboxed], ['./check', true]);
  });

  it('needs a second answer for a correction that leaves the sandbox', async () => {
    const { gate, call, answer } = open({ ...ON, unsandboxedCommands: ['./deploy'] });
    const called = call(run('./build'), { amendable: true });
    const corrected = { ...ALLOW, amendment: { command: './deploy' } };
    assert.equal(answer(corrected), false);
    assert.match(gate.cards()[0].alert, /outside the sandbox/);
    assert.equal(answer(corrected), true);
    assert.equal((await called).confinedCommand, undefined);
  });

  for (const [before, after] of [
    [ON, {}],
    [{}, ON],
    [ON, { allowedCommands: ['./build'] }],
  ]) {
    it(`needs a new answer when ${JSON.stringify(before)} becomes ${JSON.stringify(after)}`, async () => {
      const { gate, call, answer, set } = open(before);
      const called = call(run('./build'));
      set(after);
      assert.equal(answer(ALLOW), false);
      assert.equal(gate.cards()[0].verdict.sandboxed, after.sandbox);
      assert.equal(answer(ALLOW), true);
      assert.equal((await called).confinedCommand, after.sandbox && 'confined ./build');
    });
  }

  it('runs a command outside on one answer, corrected or not', async () => {
    const { call, answer, records } = open(ON);
    for (const amendment of [undefined, { command: './check' }]) {
      const called = call(run('./build'), { amendable: true });
      assert.equal(answer({ ...OUTSIDE, amendment }), true);
      const { decision, confinedCommand } = await called;
      const { action, sandboxed } = records.at(-1);
      assert.deepEqual([decision, confinedCommand, sandboxed, action.outside], ['allow', undefined, undefined, true]);
    }
  });

  it('does not let that answer pass a limit', async () => {
    const { gate, call, answer, set } = open({ ...ON, deniedCommands: ['./check'] });
    const called = call(run('./build'), { amendable: true });
    assert.equal(answer({ ...OUTSIDE, amendment: { command: './check' } }), false);
    assert.match(gate.cards()[0].alert, /denied/);
    set({ ...ON, deniedCommands: ['./build'] });
    answer(OUTSIDE);
    assert.equal((await called).decision, 'deny');
  });
});

describe('a call that Countersign raises', () => {
  const connection = { kind: 'network', connection: { host: 'example.com', port: 443 } };
  function raise(gate, action = connection, session = 's') {
    const controller = new AbortController();
    const outcome = gate.callFromSandbox(session, { id: 'raised', key: 'raised', action }, controller.signal);
    return Object.assign(outcome, { abort: () => controller.abort() });
  }

  it('gets a card and a record, and is no step', async () => {
    const { gate, call, answer, notify, session, records } = open({ ...AUTOMATIC, stepLimit: 1 });
    await call(run('./build'));
    notify({ type: 'stop' });
    const raised = raise(gate);
    assert.deepEqual([session().steps, session().hold, session().active], [1, undefined, false]);
    answer(ALLOW);
    assert.equal((await raised).decision, 'allow');
    assert.equal(subjectOf(records[1].action), subjectOf(connection));
  });

  it('is withdrawn without ending the turn', async () => {
    const { gate, call, session, ended } = open(AUTOMATIC);
    await call(run('./build'));
    const raised = raise(gate);
    raised.abort();
    assert.deepEqual([(await raised).decision, gate.cards(), session().active, ended], ['deny', [], true, []]);
  });

  it('does not keep an interrupted turn going', () => {
    const { gate, call, session } = open(ON);
    const called = call(run('./build'));
    raise(gate);
    called.abort();
    assert.deepEqual([session().active, gate.cards().length], [false, 1]);
  });

  it('is denied in a stopped session, and in one that is gone', async () => {
    const { gate, notify } = open({ ...ON, allowedHosts: ['example.com'] });
    notify({ type: 'prompt', text: 'Go' });
    assert.equal((await raise(gate)).decision, 'allow');
    gate.stop('s');
    assert.deepEqual(
      [rules(await raise(gate)), rules(await raise(gate, connection, 'other'))],
      [['stopped'], ['fault']],
    );
  });

  it('ends an edit at its report, not with the turn', async () => {
    const { gate, notify, ended } = open(AUTOMATIC);
    notify({ type: 'prompt', text: 'Go' });
    await raise(gate, write());
    notify({ type: 'stop' });
    gate.report('s', 'raised');
    assert.deepEqual(ended, [true]);
  });

  it('passes by a host grant, also after a reload', async () => {
    const first = open(ON);
    first.notify({ type: 'prompt', text: 'Go' });
    first.gate.grant('s', [{ type: 'host', host: 'example.com' }]);
    const { gate } = openGate(ON, { restored: afterReload(first.gate) });
    assert.deepEqual(rules(await raise(gate)), ['grant']);
  });
});
