// Both ends of the bridge in this process, over real sockets, on a clock that the test moves.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { mock } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { askWindow } from '../../../src/bridge/find-window';
import type { HookReply } from '../../../src/bridge/message';
import { register, windowsFolder } from '../../../src/bridge/registry';
import { openBridge, type Bridge } from '../../../src/bridge/server';
import { newSocketPath } from '../../../src/bridge/socket-path';
import { encodeRequest } from '../../../src/bridge/wire';
import { killableWindow } from '../../support/killable-window';
import { WINDOWS } from '../../support/platform';
import { assertRefused } from '../../support/replies';
import { Scratch } from '../../support/window';

const ALLOWED: HookReply = { stdout: 'allowed', stderr: '', status: 0 };
const REQUEST = encodeRequest({ id: 'call', agent: 'claude', event: 'PreToolUse' }, Buffer.from('{}'));

describe("the bridge's deadlines", () => {
  let scratch: Scratch;
  const bridges: Bridge[] = [];
  beforeEach(() => {
    scratch = new Scratch();
    mock.timers.enable({ apis: ['setTimeout', 'setInterval', 'Date'], now: Date.now() });
  });
  afterEach(async () => {
    for (const bridge of bridges.splice(0)) bridge.close();
    mock.timers.reset();
    await scratch.remove();
  });

  /** Moves the clock in small steps, and lets the sockets work after each. */
  async function pass(seconds: number): Promise<void> {
    for (let step = 0; step < seconds * 10; step++) {
      mock.timers.tick(100);
      for (let turn = 0; turn < 5; turn++) {
        // A named pipe's work is done by other threads, and takes real time.
        if (WINDOWS) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        await nextTurn();
      }
    }
  }

  /** A window that holds each request until the test answers it. */
  async function open(id: string) {
    const waiting: ((reply: HookReply) => void)[] = [];
    const handleHook = () => new Promise<HookReply>((resolve) => waiting.push(resolve));
    const { state, folder } = scratch;
    const bridge = await openBridge({ state, id, folders: () => [folder], handleHook, onError: assert.ifError });
    bridges.push(bridge);
    return { waiting, close: bridge.close };
  }

  const ask = (starter?: string) =>
    askWindow(
      { stateFolder: scratch.state, folders: [scratch.folder], session: 's', starter, inEditor: true },
      REQUEST,
    );

  async function assertRefusedAfter(seconds: number, reply: ReturnType<typeof ask>, cause: RegExp): Promise<void> {
    const soFar = () => Promise.race([reply, nextTurn()]);
    await pass(seconds - 1);
    assert.equal(await soFar(), undefined);
    await pass(2);
    assertRefused((await soFar()) ?? assert.fail('It still waits.'), cause);
  }

  async function assertAnswers({ waiting }: Awaited<ReturnType<typeof open>>, reply: ReturnType<typeof ask>) {
    await pass(1);
    assert.equal(waiting.length, 1);
    waiting[0](ALLOWED);
    assert.deepEqual(await reply, ALLOWED);
  }

  async function askAndKill() {
    const window = await killableWindow(scratch.state, 'killed', scratch.folder);
    const reply = ask();
    await window.hasRequest;
    await window.kill();
    return { reply };
  }

  it('denies 30 seconds after a window is killed while a card waits', async () => {
    const { reply } = await askAndKill();
    await assertRefusedAfter(30, reply, /reopen the folder/);
  });

  it('asks a killed window again when it comes back 15 seconds later', async () => {
    const { reply } = await askAndKill();
    await pass(15);
    await assertAnswers(await open('killed'), reply);
  });

  it('moves a card to the other window on its folder, 10 seconds after its own is closed', async () => {
    const [other, own] = [await open('other'), await open('own')];
    const reply = ask('own');
    await pass(1);
    assert.equal(own.waiting.length, 1);
    own.close();
    await pass(9);
    assert.equal(other.waiting.length, 0);
    await pass(1);
    await assertAnswers(other, reply);
  });

  it('denies after 30 seconds of silence from a frozen window', async () => {
    const window = await killableWindow(scratch.state, 'frozen', scratch.folder);
    const reply = ask();
    await window.hasRequest;
    window.process.send('freeze');
    await assertRefusedAfter(30, reply, /does not answer/).finally(window.kill);
  });

  it('lets a card wait for longer than that', async () => {
    const window = await open('live');
    const reply = ask();
    await pass(100);
    await assertAnswers(window, reply);
  });

  it('denies after 5 seconds when a window runs but cannot be reached', async () => {
    const socket = newSocketPath(scratch.root);
    register(scratch.state, { id: 'deaf', pid: process.pid, socket, folders: [scratch.folder], focusedAt: 0 });
    await assertRefusedAfter(5, ask(), /cannot be reached/);
  });

  it("listens again within 10 seconds when a window's files are cleaned away", async () => {
    const window = await open('cleaned');
    rmSync(windowsFolder(scratch.state), { recursive: true });
    await pass(11);
    await assertAnswers(window, ask());
  });
});
