import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { eventually, until } from '../rig/wait';
import { SANDBOX_ON, useSandbox } from './harness';
import { noneLeft, processesNaming } from './processes';
import { windowProcess } from './window-process';
import { portOfServer, SERVER, succeeds } from './work';

/** Leaves a mark that it ran, and another if it ran unconfined. One of its processes leaves its process group. */
const WAITS = 'touch ~/unconfined 2>/dev/null; setsid sleep 600 & touch "$0.ran"; sleep 600';

describe('killing a part of the sandbox', () => {
  const box = useSandbox();
  afterEach(() => assert.equal(box.read('../home/unconfined'), undefined));

  const ownLine = async (command: string) => (await box.ask(command)).line;
  const ticketOf = (line: string) => `${box.scratch.state}/sandbox/${/ ([0-9a-f]{12}) /.exec(line)![1]}`;
  const hasRun = (name: string) => box.read(`${name}.ran`) !== undefined;

  async function prepare(name: string, script = WAITS, lineFor = ownLine) {
    box.write({ [name]: script });
    const line = await lineFor(`bash ${box.path(name)}`);
    const start = () => {
      const child = box.spawn(line);
      // Its output has to end too, since an agent waits for that.
      const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
      return { pid: child.pid!, ended: ended.then(([[status], , stderr]) => ({ status, stderr })) };
    };
    return { line, start };
  }

  async function running(name: string, script?: string, lineFor?: typeof ownLine) {
    const { line, start } = await prepare(name, script, lineFor);
    const started = start();
    await until(`${name} to run`, () => hasRun(name));
    return { ...started, line };
  }

  function isFree(port: number, host: string): Promise<void> {
    return eventually(async () => {
      const server = createServer();
      await once(server.listen(port, host), 'listening');
      server.close();
    });
  }

  /** Brings one session's commands to every stage at once, kills, and checks that nothing is left. */
  async function atEveryStage(
    kill: () => unknown,
    lineFor = ownLine,
    cards = async () => box.window.gate.cards().length,
  ) {
    const host = await box.serve(() => assert.fail('It was reached.'));
    box.write({ 'server.py': SERVER });
    await box.shell(await lineFor(`python3 ${box.path('server.py')} 127.0.0.1 port >server.log 2>&1 &`));
    const port = await portOfServer(box, 'port');
    const started = [
      await running('running', WAITS, lineFor),
      await running('holding', `touch "$0.ran"; curl localhost:${host}; sleep 600`, lineFor),
    ];
    await until('the card', cards);
    const issued = await prepare('issued', WAITS, lineFor);
    const starting = await prepare('starting', WAITS, lineFor);
    const before = processesNaming(box.scratch.root);
    const all = [...started, starting.start()];
    await until('the wrappers', () => processesNaming(ticketOf(starting.line)).length);
    await kill();

    for (const { ended } of all) assert.notEqual((await ended).status, 0);
    await noneLeft(box.scratch.root, before);
    for (const address of ['127.0.0.1', '::1']) await isFree(port, address);
    const { status, stderr } = await issued.start().ended;
    assert.deepEqual([status, hasRun('issued')], [125, false]);
    assert.match(stderr, /^Countersign: .* Nothing ran\. Send the plain command again\.\n$/);
    await eventually(() => assert.deepEqual(box.window.gate.cards(), []));
  }

  async function confinesAgain(): Promise<void> {
    assert.deepEqual(await box.succeeding(['touch made', 'touch ~/unconfined']), ['touch made']);
  }

  it('the window, at every stage', async () => {
    const window = await windowProcess(box, SANDBOX_ON);
    try {
      await atEveryStage(() => window.process.kill('SIGKILL'), window.lineFor, window.cards);
    } finally {
      window.process.kill('SIGKILL');
    }
    await confinesAgain();
  });

  ["the helper's bubblewrap", "the session's first process", 'the helper'].forEach((name, depth) => {
    it(`${name}, at every stage`, async () => {
      await atEveryStage(() => process.kill(processesNaming(`${box.scratch.state}/empty`)[depth].pid, 'SIGKILL'));
      await confinesAgain();
    });
  });

  it('Stop, at every stage, which spares another session', async () => {
    const other = box.spawn((await box.ask(`sh -c 'echo up; cat'`, { session_id: 'other' })).line);
    await once(other.stdout, 'data');
    const spared = text(other.stdout);
    await atEveryStage(async () => {
      const { id } = (await box.window.card()).session;
      await box.window.send({ type: 'stop', session: id });
      other.stdin.end('still here');
      assert.equal(await spared, 'still here');
      await box.window.send({ type: 'stop', session: box.window.gate.sessions().find((each) => each.id !== id)!.id });
    });
  });

  it("each of a command's wrappers, which spares the session's other commands", async () => {
    const spared = await running('spared');
    const wrappersOf = ({ line }: { line: string }, name: string) => {
      const all = processesNaming(ticketOf(line));
      return all.slice(
        0,
        all.findIndex(({ words }) => words[1] === box.path(name)),
      );
    };
    const killed = [];
    for (const depth of wrappersOf(spared, 'spared').keys()) {
      const name = `depth-${depth}`;
      const command = await running(name);
      killed.push({ ...command, name, before: processesNaming(ticketOf(command.line)) });
      process.kill(wrappersOf(command, name)[depth].pid, 'SIGKILL');
    }
    assert.ok(killed.length >= 3);
    for (const { name, before, ended } of killed) {
      await noneLeft(box.path(name), before);
      assert.notEqual((await ended).status, 0);
    }
    assert.notDeepEqual(processesNaming(box.path('spared')), []);
  });

  for (const [whom, sign] of Object.entries({ 'its process group': -1, 'only the process that it started': 1 })) {
    it(`an agent that kills ${whom}, at every stage`, async () => {
      const host = await box.serve(() => assert.fail('It was reached.'));
      box.write({ 'server.py': SERVER });
      const all = [];
      for (const signal of ['SIGTERM', 'SIGKILL']) {
        const serves = `python3 server.py 127.0.0.1 ${signal}.port & curl localhost:${host} & ${WAITS}`;
        const command = await running(signal, serves);
        const port = await portOfServer(box, `${signal}.port`);
        await box.window.card();
        const before = processesNaming(ticketOf(command.line));
        process.kill(sign * command.pid, signal);

        const { line, start } = await prepare(`starting-${signal}`);
        const starting = start();
        await until('the wrappers', () => processesNaming(ticketOf(line)).length);
        process.kill(sign * starting.pid, signal);
        all.push({ port, before, ended: [command.ended, starting.ended] });
      }
      for (const { port, before, ended } of all) {
        await noneLeft(box.path('.'), before);
        await Promise.all(ended);
        await isFree(port, '127.0.0.1');
      }
      await eventually(() => assert.deepEqual(box.window.gate.cards(), []));
      await confinesAgain();
    });
  }

  it('lets a command clean up when its process group is told to end', async () => {
    const { pid, ended } = await running(
      'tidy',
      `trap 'sleep 0.2; touch tidied; exit' TERM; touch "$0.ran"; sleep 600`,
    );
    process.kill(-pid, 'SIGTERM');
    await ended;
    assert.equal(box.read('tidied'), '');
  });

  it('runs a ticket once, even when it is presented twice at once', async () => {
    const line = await ownLine(`sh -c 'echo ran >>count'`);
    const all = [...(await Promise.all([box.shell(line), box.shell(line)])), await box.shell(line)];
    assert.deepEqual([all.map(({ status }) => status).sort(), box.read('count')], [[0, 125, 125], 'ran\n']);
    assert.match(all[2].stderr, /ticket is used up/);
    await succeeds(box, `sh -c :`);
  });
});
