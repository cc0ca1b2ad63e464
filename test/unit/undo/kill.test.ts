import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { STALE_LOCK_MS } from '../../../src/undo/store/store';
import { trim } from '../../../src/undo/store/trim';
import { warningsOf, UndoFixture } from './fixture';

const SET_UP = 'mkdir d; echo 1 > a; echo 2 > d/b; chmod 600 d/b; ln -s a l; echo 3 > c';
const COMMAND = 'rm -r d l; echo changed > a; mkdir e; echo new > e/f';

describe('windows in processes of their own', function () {
  this.timeout(300_000);
  let build: string;
  before(() => {
    build = mkdtempSync(join(tmpdir(), 'countersign-window-'));
    const entryPoints = [join(__dirname, 'killable-window.ts')];
    buildSync({ entryPoints, outdir: build, bundle: true, platform: 'node', mainFields: ['module', 'main'] });
  });
  after(() => rmSync(build, { recursive: true }));

  /** Whether it was killed before it could finish. */
  async function runWindow(fixture: UndoFixture, point: number, ...job: string[]): Promise<boolean> {
    const args = [join(build, 'killable-window.js'), fixture.root, String(point), ...job];
    const [status, signal] = await once(spawn(process.execPath, args, { stdio: 'inherit' }), 'exit');
    assert.ok(signal === 'SIGKILL' || status === 0);
    // Stands in for waiting until the lock is stale.
    if (existsSync(`${fixture.store.path}.lock`)) utimesSync(`${fixture.store.path}.lock`, 1, 1);
    return signal === 'SIGKILL';
  }

  async function inNewFolder<T>(test: (fixture: UndoFixture) => Promise<T>): Promise<T> {
    const fixture = new UndoFixture();
    try {
      fixture.sh(SET_UP);
      return await test(fixture);
    } finally {
      fixture.remove();
    }
  }

  /** Tries later and later points until the window finishes. Several run at once, since most of a trial is waiting. */
  async function atEveryPoint(trial: (fixture: UndoFixture, point: number) => Promise<boolean>) {
    let [next, kills] = [1, 0];
    const worker = async () => {
      for (; ; kills++) {
        const point = next++;
        const killed = await inNewFolder((fixture) => trial(fixture, point)).catch((cause) => {
          throw new Error(`After a kill at point ${point}`, { cause });
        });
        if (!killed) return;
      }
    };
    for (const result of await Promise.allSettled([worker(), worker(), worker()])) {
      if (result.status === 'rejected') throw result.reason;
    }
    assert.ok(kills >= 20, `Only ${kills} points were tried.`);
  }

  it('lose nothing to a kill at any point of the snapshots around a command', () =>
    atEveryPoint(async (fixture, point) => {
      const before = fixture.tree();
      const killed = await runWindow(fixture, point, 'snapshot', COMMAND);
      await fixture.recorder.recover();
      assert.deepEqual(await trim(fixture.host), []);
      for (const { id } of await fixture.undoables()) await fixture.undo(id);
      assert.deepEqual(fixture.tree(), before);
      await fixture.undo(await fixture.run(COMMAND));
      assert.deepEqual(fixture.tree(), before);
      return killed;
    }));

  it('lose nothing to a kill at any point of an undo, which can be taken back or finished', () =>
    atEveryPoint(async (fixture, point) => {
      const before = fixture.tree();
      const id = await fixture.run(COMMAND);
      fixture.write({ a: 'by hand, in no snapshot yet' });
      const after = fixture.tree();
      const killed = await runWindow(fixture, point, 'undo', id);
      assert.ok([before.a, after.a].includes(fixture.tree().a));
      const undo = (await fixture.undoables()).find(({ kind }) => kind === 'undo');
      if (undo && point % 2) await fixture.undo(undo.id);
      if (!undo || point % 2) assert.deepEqual(fixture.tree(), after);
      await fixture.undo(id);
      assert.deepEqual(fixture.tree(), before);
      assert.match(await fixture.stored(), /by hand/);
      return killed;
    }));

  it('take over the lock of one that was killed, and warn about its last action', () =>
    inNewFolder(async (fixture) => {
      // The command kills the window that runs it.
      await runWindow(fixture, 0, 'snapshot', 'rm a; kill -KILL $PPID');
      const lock = `${fixture.store.path}.lock`;
      const almostStale = new Date(Date.now() - STALE_LOCK_MS + 300);
      mkdirSync(lock);
      utimesSync(lock, almostStale, almostStale);
      const [{ id }] = await fixture.undoables();
      assert.deepEqual(warningsOf(await fixture.plan(id)), { a: ['unreported'] });
    }));

  it('share one store', () =>
    inNewFolder(async (fixture) => {
      const before = fixture.tree();
      const args = (name: string) => [join(build, 'killable-window.js'), fixture.root, '0', 'snapshot', `rm ${name}`];
      const exits = ['a', 'c', 'l', 'd/b'].map((name) => once(spawn(process.execPath, args(name)), 'exit'));
      assert.deepEqual(await Promise.all(exits), Array(4).fill([0, null]));
      await fixture.undo({ run: 'run' });
      assert.deepEqual(fixture.tree(), before);
    }));
});
