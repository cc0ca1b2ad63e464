import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ALLOW, decisions, openGate, read, run, write } from './harness';

describe('gate: cards', () => {
  it('says what allowed a call', async () => {
    const { call, answer } = openGate({ approvalMode: 'autoEdits', allowedCommands: ['npm test'] });
    const asked = call(run('make'));
    answer(ALLOW);
    const outcomes = await Promise.all([call(read()), call(write()), call(run('npm test')), asked]);
    assert.deepEqual(
      outcomes.map(({ by }) => by),
      ['default', 'autoEdits', 'setting', 'person'],
    );
  });

  it('passes a note on, and ignores a second answer', async () => {
    const { gate, call, answer, records } = openGate();
    const outcome = call(write());
    const [card] = gate.cards();
    assert.equal(answer({ decision: 'deny', note: 'Use b.txt' }, card), true);
    assert.equal(answer(ALLOW, card), false);
    assert.equal((await outcome).message, 'The person denied this in Countersign. Their note: Use b.txt');
    assert.deepEqual(
      records.map(({ decision, by }) => [decision, by]),
      [['deny', 'person']],
    );
  });

  it('tells the agent the limit it met, and keeps the exception from it', async () => {
    const { message, verdict } = await openGate().call(read('.env'));
    assert.match(message, /\.env.*Do not try to work around this limit/);
    assert.ok(verdict.reasons[0].exception);
    assert.ok(!message.includes(verdict.reasons[0].exception));
  });

  it('drops the card of a call that was withdrawn', async () => {
    const { gate, call, records, session } = openGate();
    const outcome = call(write());
    assert.equal(gate.status(session()), 'waiting');
    outcome.abort();
    assert.deepEqual(await decisions(outcome), ['deny']);
    assert.deepEqual([gate.cards(), records[0].by, gate.status(session())], [[], 'nobody', 'idle']);
  });

  it('refuses an answer to an older revision', () => {
    const { gate, call, answer } = openGate();
    void call(write());
    const [old] = gate.cards();
    gate.revise(old.id, 'The file changed.');
    assert.deepEqual([answer(ALLOW, old), answer(ALLOW)], [false, true]);
  });

  it('decides waiting cards again when the policy changes', async () => {
    const { gate, call, set } = openGate();
    const outcomes = [call(run('make')), call(write())];
    set({ allowedCommands: ['make'], pathDeny: ['a.txt'] });
    gate.decideAgain();
    assert.deepEqual(await decisions(...outcomes), ['allow', 'deny']);
  });

  it('lets a deny win at the moment of Allow', async () => {
    const { call, set, answer } = openGate();
    const outcome = call(write());
    set({ pathDeny: ['a.txt'] });
    answer(ALLOW);
    assert.deepEqual(await decisions(outcome), ['deny']);
  });

  it('asks again if the path has become protected by the moment of Allow', () => {
    const { gate, call, answer, folder } = openGate();
    void call(write('docs/settings.json'));
    mkdirSync(join(folder, '.vscode'));
    symlinkSync('.vscode', join(folder, 'docs'));
    assert.equal(answer(ALLOW), false);
    assert.ok(gate.cards()[0].verdict.reasons.some(({ rule }) => rule === 'protected-path'));
  });

  it('puts a changed command through the limits, and says what ran', async () => {
    const { gate, call, answer, records } = openGate({ deniedCommands: ['make deploy'] });
    const outcome = call(run('make'), { amendable: true });
    assert.equal(answer({ ...ALLOW, amendment: { command: 'make deploy' } }), false);
    assert.match(gate.cards()[0].alert, /^Your version is denied/);
    answer({ ...ALLOW, amendment: { command: 'make test' } });
    assert.match((await outcome).message, /This ran instead: make test$/);
    assert.deepEqual(
      records.map(({ action, decision, amended }) => [action.command, decision, amended]),
      [
        ['make deploy', 'deny', true],
        ['make test', 'allow', true],
      ],
    );
  });

  it('takes no change where the protocol cannot carry it', () => {
    const { call, answer } = openGate();
    void call(run('make'));
    assert.equal(answer({ ...ALLOW, amendment: { command: 'make test' } }), false);
  });

  it('keeps the card when the tool cannot carry this change', () => {
    const { gate, call, answer } = openGate();
    void call(run('make'), { amendable: true, amendmentProblem: () => 'It does not fit.' });
    answer({ ...ALLOW, amendment: { command: 'make test' } });
    assert.equal(gate.cards()[0].alert, 'It does not fit.');
  });

  it('leaves a call that needs a person to the person, in every mode', () => {
    const { gate, call, session } = openGate({ approvalMode: 'autoAll' });
    void call(run('make'), { needsPerson: 'It would leave the sandbox.', repeated: true });
    assert.deepEqual([gate.cards()[0].verdict.reasons[0].message, session().steps], ['It would leave the sandbox.', 0]);
  });

  it('keeps a grant to its session, until it is revoked', async () => {
    const { gate, call, session } = openGate();
    const first = call(run('make'));
    void call(run('make'), { from: { session: 'other' } });
    gate.grant('s', [{ type: 'command', pattern: 'make' }]);
    assert.deepEqual(await decisions(first), ['allow']);
    gate.revoke('s', session().grants[0].id);
    void call(run('make'));
    assert.deepEqual(
      gate.cards().map((card) => card.session.id),
      ['other', 's'],
    );
  });

  it('takes one session out of plan mode when its plan is approved', async () => {
    const { gate, call, answer } = openGate({ approvalMode: 'plan' });
    assert.match((await call(write())).message, /countersign_present_plan/);
    void call({ kind: 'plan', plan: '1. Write' });
    answer(ALLOW);
    void call(write());
    assert.equal(gate.cards().length, 1);
    assert.deepEqual(await decisions(call(write(), { from: { session: 'other' } })), ['deny']);
  });

  it('denies when the policy cannot be read', async () => {
    const policyAt = () => assert.fail('the disk is gone');
    const { decision, message } = await openGate({}, { policyAt }).call(read());
    assert.equal(decision, 'deny');
    assert.match(message, /the disk is gone/);
  });

  it('holds the reply for the witness, and tells it how each step ended', async () => {
    const seen = [];
    const observer = {
      before: async ({ action }) => void seen.push(await Promise.resolve(action.paths[0])),
      after: (_, reported) => seen.push(reported),
    };
    const { call, notify } = openGate({ approvalMode: 'autoAll' }, { observer });
    const first = call(write('one'));
    await Promise.all([first, call(write('two')), call(read())]);
    assert.deepEqual(seen, ['one', 'two']);
    notify({ type: 'result', key: first.key });
    notify({ type: 'stop' });
    assert.deepEqual(seen, ['one', 'two', true, false]);
  });
});
