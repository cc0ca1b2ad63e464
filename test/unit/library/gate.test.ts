import assert from 'node:assert/strict';
import { approveAll, checkCommand, createGate, decide, policyFrom } from '../../../src/index';
import { read, run, scratchWorkspace, write } from '../gate/harness';

function open(settings = {}, options = {}) {
  const { folder, home } = scratchWorkspace();
  const gate = createGate({ policy: policyFrom(settings, { folder }), context: { home }, ...options });
  const changes = [];
  gate.on('mode', ({ from, to }) => changes.push(`${from} to ${to}`));
  return { gate, changes, session: gate.startSession() };
}

/** A person who gives these answers, in order, and no more. */
function person(...answers) {
  const asked = [];
  const answer = (what) => async () => {
    asked.push(what);
    return answers.length > 0 ? answers.shift() : new Promise(() => undefined);
  };
  const methods = ['command', 'write', 'plan', 'other', 'question'].map((name) => [name, answer(name)]);
  return { ...Object.fromEntries(methods), status: () => undefined, asked };
}

async function allowed(...checks) {
  const results = [];
  for (const check of checks) results.push((await check()).allowed);
  return results;
}
const each = (session, ...actions) => allowed(...actions.map((action) => () => session.check(action)));

describe('library', () => {
  it('decides an action, and checks a command for danger', () => {
    assert.equal(
      decide(run('npm test'), policyFrom({ allowedCommands: ['npm test'] }, scratchWorkspace())).decision,
      'allow',
    );
    assert.deepEqual([checkCommand('ls'), checkCommand('crontab -r').category], [{ safe: true }, 'crontab-clear']);
  });

  it('denies what would ask when there is no approver', async () => {
    assert.deepEqual(await each(open().session, read(), write()), [true, false]);
  });

  it('denies when the approver throws', async () => {
    const approver = { ...approveAll, write: () => Promise.reject(new Error('closed')) };
    assert.deepEqual(await each(open({}, { approver }).session, write()), [false]);
  });

  it('lets approve-all pass no limit', async () => {
    const { session } = open({ askCommands: ['git push'], stepLimit: 4 }, { approver: approveAll });
    const results = await each(session, write(), write('.vscode/settings.json'), run('git push'), read('.env'), read());
    assert.deepEqual(results, [true, false, false, false, false]);
  });

  it('remembers "always" for that file only', async () => {
    const approver = person('once', 'always', 'no');
    const results = await each(open({}, { approver }).session, write(), write(), write(), write('b.txt'));
    assert.deepEqual([results, approver.asked.length], [[true, true, true, false], 3]);
  });

  it('asks once at the step limit for calls that arrive together', async () => {
    const approver = person('Resume');
    const { session } = open({ stepLimit: 2 }, { approver });
    const results = await Promise.all([read(), read(), read(), read()].map((action) => session.check(action)));
    assert.deepEqual([results.every((result) => result.allowed), approver.asked], [true, ['question']]);
  });

  it('settles a waiting action when the mode changes, and emits the change', async () => {
    const { gate, session, changes } = open({}, { approver: person() });
    const waiting = session.check(write());
    gate.setMode('autoEdits');
    gate.setMode('autoEdits');
    assert.deepEqual([(await waiting).allowed, changes], [true, ['ask to autoEdits']]);
    assert.throws(() => gate.setMode('yolo'), /approvalMode.*yolo/);
  });

  it('leaves plan mode when the plan is approved', async () => {
    const { session, changes } = open({ approvalMode: 'plan' }, { approver: person(true, 'once') });
    assert.deepEqual(await each(session, write(), { kind: 'plan', plan: 'Write a.txt' }, write()), [false, true, true]);
    assert.deepEqual([session.mode, changes], ['ask', ['plan to ask']]);
  });

  it('counts turns against maxTurns', () => {
    const turnsOf = ({ session }) => {
      while (session.nextTurn());
      return session.turns;
    };
    assert.deepEqual([turnsOf(open()), turnsOf(open({}, { maxTurns: 3 }))], [200, 3]);
    assert.throws(() => open({}, { maxTurns: 0 }), /maxTurns is 0/);
  });

  it('sends only the guarded scopes to approval by default', async () => {
    const { session } = open();
    const scopes = (...names) => allowed(...names.map((scope) => () => session.checkTool({ name: 'tool', scope })));
    assert.deepEqual(await scopes('read_only', undefined, 'homemade'), [true, true, true]);
    const guarded = ['write', 'admin', 'external_network', 'filesystem', 'process', 'external_process'];
    assert.deepEqual(await scopes(...guarded), Array(6).fill(false));
  });

  it('applies limits whatever the scope policy says', async () => {
    const seen = [];
    const scopePolicy = (...args) => (seen.push(args), args[0]);
    const session = open({}, { scopePolicy }).gate.startSession('reviewer');
    const use = (name, action) => () => session.checkTool({ name, scope: 'write' }, action);
    const results = await allowed(
      use('allow', write()),
      use('allow', write('.env')),
      use('approve', write()),
      use('reject', read()),
    );
    assert.deepEqual(
      [results, seen[0]],
      [
        [true, false, false, false],
        ['allow', 'write', 'reviewer'],
      ],
    );
  });

  it('holds a slot for a child until it ends, and counts its depth', async () => {
    const { session } = open({ approvalMode: 'autoAll', maxChildDepth: 1, maxConcurrentChildren: 2 });
    const { child } = await session.startChild('one');
    const start = (from) => () => from.startChild('more');
    assert.deepEqual(await allowed(start(child), start(session), start(session)), [false, true, false]);
    child.end();
    assert.deepEqual(await allowed(start(session), () => child.check(read())), [true, false]);
  });

  const plan = { kind: 'plan', plan: 'Write a.txt' };
  const withoutPerson = {
    'a read-only scope': [{}, (session) => session.checkTool({ name: 'plan', scope: 'read_only' }, plan)],
    'no scope': [{}, (session) => session.checkTool({ name: 'plan' }, plan)],
    'a scope policy': [{ scopePolicy: () => 'allow' }, (session) => session.checkTool({ name: 'plan' }, plan)],
    'approve-all': [{ approver: approveAll }, (session) => session.check(plan)],
    'an unattended approver': [{ approver: { ...person(true), unattended: true } }, (session) => session.check(plan)],
    'its paths': [{}, (session) => session.check({ ...plan, paths: ['plan.md'] })],
  };
  for (const [means, [options, present]] of Object.entries(withoutPerson)) {
    it(`does not approve a plan by ${means}`, async () => {
      const { session } = open({ approvalMode: 'plan' }, options);
      assert.deepEqual([(await present(session)).allowed, session.mode], [false, 'plan']);
    });
  }

  it('brings a plan to the person, unless the scope policy rejects it', async () => {
    const approver = person(true);
    const { session } = open({ approvalMode: 'plan' }, { approver, scopePolicy: (name) => name });
    const results = await allowed(...['reject', 'allow'].map((name) => () => session.checkTool({ name }, plan)));
    assert.deepEqual([results, approver.asked, session.mode], [[false, true], ['plan'], 'ask']);
  });

  for (const [action, cause] of [
    [{ kind: 'read', path: '.env' }, /"paths" is nothing/],
    [{ kind: 'write', paths: '.env' }, /"paths" is ".env"/],
    [{ kind: 'mcp', paths: ['a.txt'] }, /takes no "paths"/],
    [{ kind: 'Command', command: 'crontab -r' }, /"kind" is "Command"/],
    [{ kind: 'command', cmd: 'crontab -r' }, /"command" is nothing/],
  ]) {
    it(`denies ${JSON.stringify(action)}, which fits no type`, async () => {
      const result = await open().session.checkTool({ name: 'tool', scope: 'read_only' }, action);
      assert.match(result.message, cause);
      assert.deepEqual(decide(action, policyFrom({ approvalMode: 'autoAll' })), result.verdict);
      assert.deepEqual([result.allowed, result.verdict.decision], [false, 'deny']);
    });
  }
});
