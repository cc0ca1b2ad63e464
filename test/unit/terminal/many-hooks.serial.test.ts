import assert from 'node:assert/strict';
import { newestClaim } from '../../../src/bridge/background';
import { until } from '../../rig/wait';
import { backgroundProcesses } from '../../support/background';
import { useMachine } from './harness';

describe('the background runtime under many hooks', function () {
  this.timeout(180_000);
  const machine = useMachine();
  const running = () => backgroundProcesses(machine.scratch.state);

  it('starts one runtime for 100 hooks at once, and gives each its own answer', async () => {
    const numbers = Array.from({ length: 100 }, (_, number) => number);
    machine.set({ allowedCommands: ['make'], deniedCommands: numbers.map((number) => `deploy ${number}`) });
    const commandOf = (number: number) => `${number % 2 ? 'deploy' : 'make'} ${number}`;
    const seen = new Set<number>();
    const counting = setInterval(() => running().forEach((pid) => seen.add(pid)), 100);
    const replies = await Promise.all(numbers.map((each) => machine.bash(commandOf(each), { session_id: `s${each}` })));
    clearInterval(counting);
    for (const [number, { decision, told }] of replies.entries()) {
      assert.equal(decision, number % 2 ? 'deny' : 'allow', told);
      if (number % 2) assert.match(told, new RegExp(`deploy ${number}\\b`));
    }
    assert.deepEqual([[...seen], newestClaim(machine.scratch.state)?.number], [running(), 1]);
    const logged = (await machine.log()).map((line) => line.split(':')[0]);
    assert.deepEqual(logged.sort(), numbers.map(commandOf).sort());
  });

  it('retries or denies the calls in flight when it is killed, and has logged each that it allowed, once', async () => {
    machine.set({ allowedCommands: ['make'], snapshots: true });
    await machine.prompt();
    const commands = Array.from({ length: 30 }, (_, number) => `make ${number}`);
    const replies = Promise.all(commands.map((command) => machine.bash(command)));
    const [first] = running();
    await until('some answers', async () => (await machine.log()).length >= 3);
    process.kill(first, 'SIGKILL');
    const all = await replies;
    const log = await machine.log();
    assert.equal(new Set(log).size, log.length);
    for (const [index, { decision, told }] of all.entries()) {
      if (decision === 'allow') assert.ok(log.includes(`${commands[index]}: automatic`), commands[index]);
      else assert.match(`${decision}: ${told}`, /^deny: .*ended just as it answered/);
    }
    assert.deepEqual(await machine.decisions('make'), ['allow']);
    assert.equal(running().length, 1);
    assert.notEqual(running()[0], first);
  });
});
