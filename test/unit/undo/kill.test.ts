import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { trim } from '../../../src/undo/store/trim';
import { doubtsOf, Scene } from './scene';

const SET_UP = 'mkdir d; echo 1 > a; echo 2 > d/b; chmod 600 d/b; ln -s a l; echo 3 > c';
const COMMAND = 'rm -r d l; echo changed > a; mkdir e; echo new > e/f';

describe('windows in processes of their own', function () {
  this.timeout(300_000);
  let build: string;
  before(() => {
    build = mkdtempSync(join(tmpdir(), 'countersign-victim-'));
    const entryPoints = [join(__dirname, 'victim.ts')];
    buildSync({ entryPoints, outdir: build, bundle: true, platform: 'node', mainFields: ['module', 'main'] });
  });
  after(() => rmSync(build, { recursive: true }));

  /** Whether it was killed before it could finish. */
  async function victim(scene: Scene, point: number, ...job: string[]): Promise<boolean> {
    const args = [join(build, 'victim.js'), scene.root, String(point), ...job];
    const [status, signal] = await once(spawn(process.execPath, args, { stdio: 'inherit' }), 'exit');
    assert.ok(signal === 'SIGKILL' || status === 0);
    // Stands in for waiting until the lock is stale.
    if (existsSync(`${scene.store.path}.lock`)) utimesSync(`${scene.store.path}.lock`, 1, 1);
    return signal === 'SIGKILL';
  }

  async function atEveryPoint(trial: (scene: Scene, point: number) => Promise<boolean>) {
    let point = 0;
    for (let killed = true; killed;) {
      const scene = new Scene();
      try {
        scene.sh(SET_UP);
        killed = await trial(scene, ++point);
      } catch (error) {
        throw new Error(`After a kill at point ${point}`, { cause: error });
      } finally {
        scene.remove();
      }
    }
    assert.ok(point > 20, `Only ${point} points were tried.`);
  }

  it('lose nothing to a kill at any point of the snapshots around a command', () =>
    atEveryPoint(async (scene, point) => {
      const before = scene.picture();
      const killed = await victim(scene, point, 'snapshot', COMMAND);
      await scene.recorder.recover();
      assert.deepEqual(await trim(scene.host), []);
      for (const { id } of await scene.ledger()) await scene.undo(id);
      assert.deepEqual(scene.picture(), before);
      await scene.undo(await scene.run(COMMAND));
      assert.deepEqual(scene.picture(), before);
      return killed;
    }));

  it('lose nothing to a kill at any point of an undo, which can be taken back or finished', () =>
    atEveryPoint(async (scene, point) => {
      const before = scene.picture();
      const id = await scene.run(COMMAND);
      scene.write({ a: 'by hand, in no snapshot yet' });
      const after = scene.picture();
      const killed = await victim(scene, point, 'undo', id);
      assert.ok([before.a, after.a].includes(scene.picture().a));
      const undo = (await scene.ledger()).find(({ kind }) => kind === 'undo');
      if (undo && point % 2) await scene.undo(undo.id);
      if (!undo || point % 2) assert.deepEqual(scene.picture(), after);
      await scene.undo(id);
      assert.deepEqual(scene.picture(), before);
      assert.match(await scene.stored(), /by hand/);
      return killed;
    }));

  it('take over the lock of one that was killed, and doubt its last action', async () => {
    const scene = new Scene();
    try {
      scene.sh(SET_UP);
      // The command kills the window that runs it.
      await victim(scene, 0, 'snapshot', 'rm a; kill -KILL $PPID');
      mkdirSync(`${scene.store.path}.lock`);
      const [{ id }] = await scene.ledger();
      assert.deepEqual(doubtsOf(await scene.plan(id)), { a: ['unreported'] });
    } finally {
      scene.remove();
    }
  });

  it('share one store', async () => {
    const scene = new Scene();
    try {
      scene.sh(SET_UP);
      const before = scene.picture();
      const args = (name: string) => [join(build, 'victim.js'), scene.root, '0', 'snapshot', `rm ${name}`];
      const exits = ['a', 'c', 'l', 'd/b'].map((name) => once(spawn(process.execPath, args(name)), 'exit'));
      assert.deepEqual(await Promise.all(exits), Array(4).fill([0, null]));
      await scene.undo({ run: 'run' });
      assert.deepEqual(scene.picture(), before);
    } finally {
      scene.remove();
    }
  });
});
