import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { LogReader } from '../../../src/history/reader';
import { describeSkipped } from '../../../src/history/spans';
import { entryOf } from '../../../src/history/redact';
import { listSegments, prune } from '../../../src/history/segments';
import { LogWriter, writeResult } from '../../../src/history/writer';
import { logged, pagesOf, readLog, recordOf, scratch, writeLog } from '../../support/history';

const DAY = 86_400_000;
const onPosix = process.platform === 'win32' ? it.skip : it;
const project = scratch();
const entry = (id: string, time = Date.now()) => ({ ...logged('ls', project), id, time });
const idsIn = async (folder: string) => (await readLog(folder)).entries.map(({ id }) => id);

describe('the decision log', () => {
  let log: string;
  beforeEach(() => (log = join(scratch(), 'state', 'log')));

  it('is empty before anything is written', async () => assert.deepEqual(await idsIn(log), []));

  it('gives back what was written, newest first', async () => {
    const entries = [entry('a', Date.now() - DAY), entry('b'), entry('c')];
    writeLog(log, entries);
    assert.deepEqual((await readLog(log)).entries, JSON.parse(JSON.stringify(entries.toReversed())));
  });

  it('keeps what ran confined or outside the sandbox, and connections', async () => {
    const actions = [
      { kind: 'command', command: 'make', outside: true },
      { kind: 'network', connection: { host: 'example.com', port: 443 } },
    ] as const;
    const record = recordOf('make', project);
    writeLog(
      log,
      [...actions.map((action) => ({ ...record, action })), { ...record, sandboxed: true as const }].map(entryOf),
    );
    const [confined, ...others] = (await readLog(log)).entries;
    assert.equal(confined.sandboxed, true);
    assert.deepEqual(
      others.map(({ action }) => action),
      actions.toReversed(),
    );
  });

  it('opens version 1', async () => {
    const folder = scratch();
    copyFileSync(join(__dirname, '../../fixtures/log-v1.jsonl'), join(folder, '2026-01-05-ab.jsonl'));
    const { entries, damaged } = await readLog(folder);
    const read = entries.map(({ action, decision, by }) => `${action.kind} ${decision} ${by}`);
    assert.deepEqual([read, damaged], [['command deny policy', 'command allow person', 'read allow policy'], 0]);
  });

  onPosix('can be read by its user only', () => {
    writeLog(log, [entry('a')]);
    const modes = [join(log, '..'), log, join(log, readdirSync(log)[0])].map((path) => statSync(path).mode & 0o777);
    assert.deepEqual(modes, [0o700, 0o700, 0o600]);
  });

  it('skips and counts damaged lines and newer versions, and leaves them as they are', async () => {
    writeLog(log, [entry('a')]);
    const file = join(log, readdirSync(log)[0]);
    const lines = ['\0\0\0', 'null', { ...entry('x'), time: 1e300 }, { version: 2 }, entry('b')];
    appendFileSync(file, lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n'));
    appendFileSync(file, '\n{"version":1,"id":"cut sh');
    const before = readFileSync(file, 'utf8');
    writeLog(log, [entry('c')]);
    const read = await readLog(log);
    assert.deepEqual(read.entries.map(({ id }) => id).sort(), ['a', 'b', 'c']);
    assert.equal(
      describeSkipped([read]),
      'Skipped in the decision log: 4 lines with damage and 1 line from a newer Countersign.',
    );
    assert.equal(readFileSync(file, 'utf8'), before);
  });

  it('reads again only the segments that changed', async () => {
    let digests = 0;
    const reader = new LogReader(log, (entries) => (digests++, entries.length), Number);
    const writer = new LogWriter(log, () => {});
    writeLog(log, [entry('a', Date.now() - DAY)]);
    writer.append(entry('b'));
    await pagesOf(reader);
    writer.append(entry('c'));
    assert.deepEqual([(await pagesOf(reader)).map(({ value }) => value), digests], [[2, 1], 3]);
  });

  it('caches the newest segments only', async () => {
    const padded = { ...entry('a'), session: 'x'.repeat(200_000) };
    writeLog(log, Array(200).fill(padded));
    let digests = 0;
    const reader = new LogReader(log, (entries) => (digests++, entries.length), Number);
    await pagesOf(reader);
    digests = 0;
    assert.equal((await pagesOf(reader)).length, 200);
    assert.ok(digests > 20 && digests < 60, `${digests} were read again`);
  });

  it('reads one large file in pieces, wherever its lines end', async () => {
    const line = (id: string, bytes: number) => {
      const text = JSON.stringify({ ...entry(id), session: 'é' });
      return `${' '.repeat(bytes - Buffer.byteLength(text) - 1)}${text}\n`;
    };
    const span = 256 * 1024;
    const sizes = [span, span - 1, 1000, span - 998, span * 3, 1000, span * 17, 1000];
    mkdirSync(log, { recursive: true });
    writeFileSync(
      join(log, '2026-01-05-ab.jsonl'),
      sizes
        .map((bytes, id) => line(`${id}`, bytes))
        .join('')
        .trimEnd(),
    );
    const { entries, damaged } = await readLog(log);
    assert.deepEqual([entries.map(({ id }) => id).join(''), damaged], ['7543210', 1]);
  });

  it('fills in how a call ended, and nothing once the log was cleared', async () => {
    const writer = new LogWriter(log, () => {});
    const [a, b] = ['a', 'b', 'c'].map((id) => writer.append({ ...entry(id), succeeded: null }));
    writeResult(b, false);
    writeResult(a, true);
    const results = async () => (await readLog(log)).entries.map(({ succeeded }) => succeeded);
    assert.deepEqual(await results(), [null, false, true]);
    rmSync(log, { recursive: true });
    const d = writer.append({ ...entry('d'), succeeded: null });
    writeResult(a, true);
    assert.deepEqual(await results(), [null]);
    writeResult(d, false);
    assert.deepEqual(await results(), [false]);
  });

  it('drops days that are too old, and no file that is not its own', async () => {
    writeLog(log, [entry('old', Date.now() - 9 * DAY), entry('within', Date.now() - 6.9 * DAY), entry('new')]);
    writeFileSync(join(log, '2001-01-01-notes.txt'), '');
    await prune(log, { days: 7, megabytes: 100 });
    assert.deepEqual(await idsIn(log), ['new', 'within']);
    assert.ok(readdirSync(log).includes('2001-01-01-notes.txt'));
  });

  it('stays within its size, and keeps the newest', async () => {
    const bounds = { days: 90, megabytes: 1 };
    let pruning: Promise<void> | undefined;
    const writer = new LogWriter(log, () => (pruning = Promise.resolve().then(() => prune(log, bounds))));
    const big = { ...entry(''), session: 's'.repeat(20_000) };
    for (let index = 0; index < 200; index++) {
      writer.append({ ...big, id: `${index}` });
      await pruning;
      assert.ok((await listSegments(log)).reduce((sum, { bytes }) => sum + bytes, 0) <= 2 ** 20);
    }
    const ids = (await idsIn(log)).map(Number).sort((a, b) => b - a);
    assert.ok(ids.length > 20);
    assert.deepEqual(
      ids,
      ids.map((_, index) => 199 - index),
    );
  });

  it('says when it cannot write, and goes on once it can', async () => {
    const writer = new LogWriter(log, () => {});
    writer.append(entry('a'));
    rmSync(log, { recursive: true });
    writeFileSync(log, '');
    assert.throws(() => writer.append(entry('b')), /EEXIST/);
    rmSync(log);
    writer.append(entry('c'));
    assert.deepEqual(await idsIn(log), ['c']);
  });

  describe('with real processes', () => {
    const program = join(scratch(), 'writer-process.js');
    before(() =>
      buildSync({
        entryPoints: [join(__dirname, 'writer-process.ts')],
        outfile: program,
        bundle: true,
        platform: 'node',
      }),
    );

    function start(name: string, count: number, wrapper: string[] = []) {
      const [command, ...args] = [...wrapper, process.execPath, program, log, name, `${count}`];
      const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'inherit'] });
      let printed = '';
      child.stdout.on('data', (data) => (printed += data));
      const closed = once(child, 'close');
      const ids = async (fate: string) => {
        await closed;
        return printed.split('\n').flatMap((line) => (line.endsWith(` ${fate}`) ? line.split(' ')[0] : []));
      };
      return { child, ids };
    }

    it('loses nothing when four write at once', async () => {
      const written = await Promise.all(['a', 'b', 'c', 'd'].map((name) => start(name, 500).ids('written')));
      assert.equal(written.flat().length, 2000);
      assert.deepEqual((await idsIn(log)).sort(), written.flat().sort());
    });

    it('loses at most the entry in hand when one is killed', async () => {
      const { child, ids } = start('a', 1e6);
      await once(child.stdout, 'data');
      setTimeout(() => child.kill('SIGKILL'), 50);
      const written = await ids('written');
      const found = new Set(await idsIn(log));
      assert.ok(written.length > 0 && written.every((id) => found.has(id)));
      assert.ok((await readLog(log)).damaged <= 1);
    });

    // A limit on the size of files makes the system take half a line and refuse the rest, as a full disk does.
    onPosix('loses only what does not fit when the disk fills, and leaves no half line', async () => {
      const { ids } = start('a', 20, ['bash', '-c', 'ulimit -f 12 && exec "$@"', '-']);
      const [written, refused] = [await ids('written'), await ids('EFBIG')];
      assert.deepEqual([refused[0], written.includes('a-7'), written.length + refused.length], ['a-6', true, 20]);
      assert.deepEqual((await idsIn(log)).reverse(), written);
      assert.equal((await readLog(log)).damaged, 0);
    });
  });
});
