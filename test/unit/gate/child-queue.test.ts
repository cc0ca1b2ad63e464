import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { afterReload, ALLOW, child, decisions, openGate, read, run } from './harness';

const marked = { marksChild: true };
const as = (id) => ({ child: { id } });
const MINUTE = 60_000;

describe('gate: a child with no free place', () => {
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout', 'Date'], now: 1e12 }));
  afterEach(() => mock.timers.reset());
  const pass = (ms) => Array.from({ length: ms / 10_000 }, () => mock.timers.tick(10_000));

  /** A window's gate in which these marked children have started, and have taken every place. */
  function full(ids = ['a'], settings = {}, options = {}) {
    const all = { toolPermissions: { child: 'allow' }, maxConcurrentChildren: ids.length, ...settings };
    const open = openGate(all, { queuesChildren: true, ...options });
    for (const id of ids) {
      void open.call(child(id), marked);
      if (open.gate.cards().length > 0) open.answer(ALLOW);
      open.notify({ type: 'childStart' }, as(id));
    }
    return {
      ...open,
      start: (task, rest = {}) => open.call(child(task), { ...marked, ...rest }),
      end: (id) => open.notify({ type: 'childStop' }, as(id)),
      queued: () => open.gate.queued(open.session()).map(({ call }) => call.action.task),
      change(more) {
        open.set({ ...all, ...more });
        open.gate.decideAgain();
      },
    };
  }

  it('waits, needs nobody, and starts in its turn', async () => {
    const { gate, session, start, end, notify, queued } = full();
    const outcomes = [start('b'), start('c')];
    assert.deepEqual([queued(), gate.cards(), gate.held(session())], [['b', 'c'], [], []]);
    assert.equal(gate.status(session()), 'running');
    end('a');
    outcomes.push(start('d'));
    assert.deepEqual(queued(), ['c', 'd']);
    for (const id of ['b', 'c']) {
      notify({ type: 'childStart' }, as(id));
      end(id);
    }
    assert.deepEqual(await decisions(...outcomes), ['allow', 'allow', 'allow']);
    assert.deepEqual([session().children.running.length, session().steps], [1, 4]);
  });

  it('gets its card first, and keeps the answer and its note', async () => {
    const { gate, start, end, answer, queued, records } = full(['a'], { toolPermissions: {} });
    const outcome = start('b');
    const [card] = gate.cards();
    assert.deepEqual([card.verdict.decision, queued()], ['ask', []]);
    assert.ok(answer({ ...ALLOW, note: 'Be brief' }));
    gate.decideAgain();
    assert.deepEqual([gate.cards(), queued(), answer({ decision: 'deny' }, card)], [[], ['b'], false]);
    end('a');
    assert.match((await outcome).message, /Be brief/);
    assert.equal(records.at(-1).by, 'person');
  });

  it('follows a policy that changes meanwhile', async () => {
    const { gate, start, change, queued } = full();
    const outcomes = [start('b'), start('c')];
    change({ maxConcurrentChildren: 2 });
    assert.deepEqual(queued(), ['c']);
    change({ maxConcurrentChildren: 2, toolPermissions: {} });
    assert.deepEqual([queued(), gate.cards().length], [[], 1]);
    change({ maxConcurrentChildren: 0 });
    assert.deepEqual(await decisions(...outcomes), ['allow', 'deny']);
  });

  it('is denied at Stop, and leaves the queue when its agent gives up', async () => {
    const { gate, start, queued, records } = full();
    const [given, stopped] = [start('b'), start('c')];
    given.abort();
    assert.deepEqual([queued(), records.at(-1).by], [['c'], 'nobody']);
    gate.stop('s');
    assert.match((await stopped).message, /stopped this run/);
    assert.deepEqual([await decisions(given), queued()], [['deny'], []]);
  });

  it('waits again after a reload', async () => {
    const before = full();
    void before.start('b');
    const { start, end, queued } = full([], { maxConcurrentChildren: 1 }, { restored: afterReload(before.gate) });
    const outcome = start('b');
    assert.deepEqual(queued(), ['b']);
    end('a');
    assert.deepEqual(await decisions(outcome), ['allow']);
  });

  it('waits after a reload for a child that is about to start, and for one whose card has waited long', () => {
    const starting = full([], { maxConcurrentChildren: 1 });
    void starting.start('a');
    const asking = full();
    void asking.call(run('make'), { from: as('a') });
    const waitsAfterReload = ({ gate }) => {
      const { start, queued } = full([], { maxConcurrentChildren: 1 }, { restored: afterReload(gate) });
      void start('b');
      return queued().length === 1;
    };
    assert.ok(waitsAfterReload(starting));
    void asking.start('b');
    pass(30 * MINUTE);
    assert.ok(waitsAfterReload(asking));
  });

  it('does not start when its session is closed', async () => {
    const { start, notify, session, records } = full();
    const outcome = start('b');
    notify({ type: 'end' });
    assert.deepEqual(
      [await decisions(outcome), records.at(-1).by, session().children.running],
      [['deny'], 'nobody', []],
    );
  });

  it('stays ahead of a later child that the step limit held', () => {
    const { start, change, queued } = full(['a'], { stepLimit: 2 });
    void [start('b'), start('c')];
    change({ stepLimit: 10, maxConcurrentChildren: 2 });
    assert.deepEqual(queued(), ['c']);
  });

  it('waits on for a child whose own child was denied after a long time on a card', () => {
    const { gate, start, answer, queued } = full(['a'], { toolPermissions: {}, maxConcurrentChildren: 2 });
    void start('of a', { from: as('a') });
    for (const task of ['b', 'c']) {
      void start(task);
      answer(ALLOW, gate.cards()[1]);
    }
    pass(30 * MINUTE);
    answer({ decision: 'deny' });
    pass(MINUTE);
    assert.deepEqual(queued(), ['c']);
  });

  it('is denied if every running child would be waiting for its own', async () => {
    const { start, end, queued } = full(['a', 'b']);
    const outcomes = [start('of a', { from: as('a') }), start('of b', { from: as('b') })];
    assert.match((await outcomes[1]).message, /child-count/);
    assert.deepEqual(queued(), ['of a']);
    end('b');
    assert.deepEqual(await decisions(...outcomes), ['allow', 'deny']);
  });

  it('does not wait for the children above its own parent', async () => {
    const { start, notify } = full(['a'], { maxConcurrentChildren: 2, maxChildDepth: 3 });
    void start('b', { from: as('a') });
    notify({ type: 'childStart' }, as('b'));
    assert.deepEqual(await decisions(start('c', { from: as('b') })), ['deny']);
  });

  it('counts the unmarked children that may be waiting for their own', async () => {
    const { call, notify, queued } = full([], { maxConcurrentChildren: 2 });
    const [a] = ['a', 'b'].map((task) => call(child(task)));
    for (const text of ['a', 'b']) notify({ type: 'prompt', text });
    const outcomes = [call(child('c')), call(child('d'))];
    assert.deepEqual(queued(), ['c']);
    notify({ type: 'result', key: a.key });
    assert.deepEqual(await decisions(...outcomes), ['allow', 'deny']);
  });

  it('is denied once the others have been silent for five minutes, not counting their cards', async () => {
    const { start, call, answer, queued } = full();
    const outcome = start('b');
    pass(4 * MINUTE);
    void call(read(), { from: as('a') });
    pass(4 * MINUTE);
    void call(run('make'), { from: as('a') });
    pass(30 * MINUTE);
    answer({ decision: 'deny' });
    pass(4 * MINUTE);
    assert.deepEqual(queued(), ['b']);
    pass(MINUTE);
    assert.match((await outcome).message, /child-count/);
    assert.deepEqual(await decisions(start('c')), ['deny']);
  });

  it('waits one minute for a child that has not started, and not at all if it holds that child up', async () => {
    const { start, queued } = full([], { maxConcurrentChildren: 1 });
    const outcomes = [start('a'), start('b'), start('c', { holdsUpBatch: true })];
    assert.deepEqual(queued(), ['b']);
    pass(MINUTE);
    assert.deepEqual(await decisions(...outcomes), ['allow', 'deny', 'deny']);
  });

  it('is denied at once if it is also too deep', async () => {
    const { start } = full(['a', 'b'], { maxChildDepth: 1 });
    assert.match((await start('c', { from: as('a') })).message, /child-depth/);
  });
});
