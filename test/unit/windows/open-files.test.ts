// Windows refuses to replace a file that any program has open.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { writePrivateFile } from '../../../src/common/writing';
import { placeOf, put } from '../../../src/undo/restore/write';
import { WINDOWS } from '../../support/platform';
import { useScratch } from '../settings/scratch';

/** Once the temporary file of the writer is there, it appends its text and soon lets go. */
const HOLDER = `
  const fs = require('node:fs');
  const { parentPort, workerData: { folder, append } } = require('node:worker_threads');
  const file = fs.openSync(folder + '/a.txt', 'a');
  parentPort.postMessage('open');
  const timer = setInterval(() => {
    if (fs.readdirSync(folder).length === 1) return;
    clearInterval(timer);
    fs.writeFileSync(file, append);
    setTimeout(() => fs.closeSync(file), 100);
  }, 5);`;

(WINDOWS ? describe : describe.skip)('a file that another program has open', () => {
  const scratch = useScratch();
  beforeEach(() => scratch.write({ 'a.txt': 'old\r\n' }));
  const contents = () => readdirSync(scratch.path()).map((name) => [name, readFileSync(scratch.path(name), 'utf8')]);

  async function whileHeld(write: () => void, append = '') {
    const holder = new Worker(HOLDER, { eval: true, execArgv: [], workerData: { folder: scratch.path(), append } });
    await once(holder, 'message');
    try {
      write();
    } finally {
      await holder.terminate();
    }
  }

  const writers = {
    "one of Countersign's own": () => writePrivateFile(scratch.path('a.txt'), 'new\r\n'),
    'one that Undo restores': () =>
      put(placeOf(scratch.path(), 'a.txt'), 'a.tmp', { mode: 0o100666 }, Buffer.from('new\r\n')),
  };

  for (const [which, write] of Object.entries(writers)) {
    it(`is replaced once it is closed: ${which}`, async () => {
      await whileHeld(write);
      assert.deepEqual(contents(), [['a.txt', 'new\r\n']]);
    });

    it(`is left whole if it stays open, and the error says why: ${which}`, () => {
      const file = openSync(scratch.path('a.txt'), 'r');
      try {
        assert.throws(write, /another program has it open/);
      } finally {
        closeSync(file);
      }
      assert.deepEqual(contents(), [['a.txt', 'old\r\n']]);
    });
  }

  it('keeps what that program writes while Undo waits', async () => {
    await whileHeld(() => assert.throws(writers['one that Undo restores'], /changed during the undo/), 'more\r\n');
    assert.deepEqual(contents(), [['a.txt', 'old\r\nmore\r\n']]);
  });
});
