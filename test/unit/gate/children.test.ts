import assert from 'node:assert/strict';
import { ALLOW, child, decisions, openGate, read } from './harness';

const AUTO = { approvalMode: 'autoAll' };
const marked = { marksChild: true };
const as = (id, name) => ({ child: { id, name } });

describe('gate: children', () => {
  it('gives a child its slot at the moment of Allow', async () => {
    const { call, answer } = openGate({ maxConcurrentChildren: 1 });
    const outcomes = [call(child('one')), call(child('two'))];
    answer(ALLOW);
    answer(ALLOW);
    assert.deepEqual(await decisions(...outcomes), ['allow', 'deny']);
  });

  it('ends an unmarked child at its result, and a marked one only at its stop', async () => {
    const { call, notify } = openGate({ ...AUTO, maxConcurrentChildren: 1 });
    notify({ type: 'result', key: call(child('unmarked')).key });
    notify({ type: 'result', key: call(child('marked'), marked).key });
    notify({ type: 'childStart' }, as('k'));
    notify({ type: 'stop' });
    const whileRunning = call(child('third'));
    notify({ type: 'childStop' }, as('k'));
    assert.deepEqual(await decisions(whileRunning, call(child('fourth'))), ['deny', 'allow']);
  });

  it('frees at the next prompt the slot of a child that fell silent, but not of one that waits', () => {
    const { call, notify, session } = openGate({ ...AUTO, askCommands: ['make'] });
    for (const id of ['lost', 'waiting', 'busy']) {
      void call(child(id), marked);
      notify({ type: 'childStart' }, as(id));
    }
    void call({ kind: 'command', command: 'make' }, { from: as('waiting') });
    for (const each of session().children.running.slice(0, 2)) each.heard -= 6 * 60_000;
    notify({ type: 'prompt', text: 'Go on' });
    assert.deepEqual(
      session().children.running.map(({ childId }) => childId),
      ['waiting', 'busy'],
    );
  });

  it('frees the slot of a marked child that never started', () => {
    const { call, notify, session } = openGate(AUTO);
    void call(child('fails to launch'), marked);
    notify({ type: 'stop' });
    assert.deepEqual(session().children.running, []);
  });

  it('counts depth through marked children, also when one names its parent as the session', async () => {
    const { call, session } = openGate(AUTO);
    const outcomes = [
      call(child('1'), marked),
      call(child('2'), { ...marked, from: as('a') }),
      call(child('3'), { ...marked, from: { session: 'a', ...as('b') } }),
    ];
    assert.deepEqual(await decisions(...outcomes), ['allow', 'allow', 'deny']);
    assert.deepEqual(
      session()
        .children.inOrder()
        .map(({ task, depth }) => [task, depth]),
      [
        ['1', 1],
        ['2', 2],
      ],
    );
  });

  it('takes unmarked children as siblings until one has had its prompt', async () => {
    const { call, notify } = openGate({ ...AUTO, maxChildDepth: 1 });
    const siblings = [call(child('one')), call(child('two'))];
    notify({ type: 'prompt', text: 'one' });
    assert.deepEqual(await decisions(...siblings, call(child('nested'))), ['allow', 'allow', 'deny']);
  });

  it("applies an unmarked named child's limit to the whole session while it runs", async () => {
    const { call, notify } = openGate(AUTO);
    const { key } = call(child('review', 'reviewer'));
    const during = call(read('../outside/a'));
    notify({ type: 'result', key });
    assert.deepEqual(await decisions(during, call(read('../outside/a'))), ['deny', 'allow']);
  });

  it("applies a marked named child's limit to it and its own children only", async () => {
    const { call } = openGate(AUTO);
    void call(child('review', 'reviewer'), marked);
    void call(child('help'), { ...marked, from: as('a', 'reviewer') });
    const outside = (from) => call(read('../outside/a'), { from });
    assert.deepEqual(await decisions(outside(as('a', 'reviewer')), outside(as('b')), outside({})), [
      'deny',
      'deny',
      'allow',
    ]);
  });
});
