// What a snapshot adds to an agent's wait: all of `Recorder.before`, with its lock and its entry. And what an undo costs.
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Action } from '../../src/policy/action';
import { restore } from '../../src/undo/restore/restore';
import { UndoFixture } from '../unit/undo/fixture';

const ROUNDS = 21;
const COMMAND: Action = { kind: 'command', command: 'make' };

const nameOf = (file: number) => `package${file % 50}/module${Math.floor(file / 50) % 50}/file${file}.ts`;
const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1];

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function snapshot(fixture: UndoFixture, action: Action): Promise<number> {
  let id = '';
  const time = await timed(async () => (id = await fixture.begin(action)));
  await fixture.end(id);
  if (fixture.failures.length) throw new Error(fixture.failures.join('\n'));
  return time;
}

function repository(files: number): UndoFixture {
  const fixture = new UndoFixture(undefined, 300_000);
  const text = (file: number) => `export const value${file} = ${file};\n`.repeat(20);
  fixture.write(Object.fromEntries(Array.from({ length: files }, (_, file) => [nameOf(file), text(file)])));
  fixture.write({ '.gitignore': 'node_modules/\n*.log\n', 'node_modules/x/index.js': '', 'debug.log': '' });
  fixture.sh('git init -q; git config gc.auto 0; git add -A; git commit -qm files');
  return fixture;
}

async function restoring() {
  const [files, rounds, goal] = [5000, 7, 3];
  const fixture = repository(files);
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const checkout = () => promisify(execFile)('git', ['checkout', '--', '.'], { cwd: fixture.folder, env });
  const rows = [];
  try {
    for (const [name, command] of [
      ['removed', 'rm -r package*'],
      ['changed', "find package* -type f -exec sed -i 's/const/let/' {} +"],
    ]) {
      const times: [number[], number[], number[]] = [[], [], []];
      for (let round = 0; round < rounds; round++) {
        const id = await fixture.run(command);
        const start = performance.now();
        const plan = await fixture.plan(id);
        times[0].push(performance.now() - start);
        times[1].push(await timed(() => restore(fixture.host, plan, plan.items, 'Undo')));
        if (fixture.sh('git status --porcelain')) throw new Error('The undo left a change.');
        fixture.sh(command);
        times[2].push(await timed(checkout));
      }
      const [preview, ms, gitMs] = times.map((each) => Math.round(median(each)));
      const ratio = Number((ms / gitMs).toFixed(2));
      rows.push({ files: name, 'preview ms': preview, ms, 'git checkout ms': gitMs, ratio, goal, met: ratio <= goal });
    }
    console.log(`Restoring ${files} files, median of ${rounds}, in turns with git.`);
    console.table(rows);
  } finally {
    fixture.remove();
  }
}

async function snapshots() {
  const [large, small] = [repository(50_000), repository(50)];
  try {
    // Until its index is older than its files by a second, git reads them all, which would flatter the snapshot.
    await sleep(2000);
    large.sh('git status');
    const first = await snapshot(large, COMMAND);
    await snapshot(small, COMMAND);

    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
    const status = () => timed(() => promisify(execFile)('git', ['status'], { cwd: large.folder, env }));
    const edit = (fixture: UndoFixture) => snapshot(fixture, { kind: 'replace', paths: [fixture.path(nameOf(1))] });
    const change = (round: number) => {
      for (let file = 0; file < 10; file++) large.write({ [nameOf(file * 4999)]: `${round} ${Math.random()}\n` });
    };

    const rows = [];
    for (const [name, goal, ours, theirs, other] of [
      ['50,000 files, none changed', 1, () => snapshot(large, COMMAND), status, 'git status'],
      [
        '50,000 files, 10 changed',
        1,
        (round: number) => (change(round), snapshot(large, COMMAND)),
        status,
        'git status',
      ],
      ['one edit among 50,000 files', 1.25, () => edit(large), () => edit(small), 'one edit among 50'],
    ] as const) {
      const times: [number[], number[]] = [[], []];
      // In turns, so that both meet the same load.
      for (let round = 0; round < ROUNDS; round++) {
        times[0].push(await ours(round));
        times[1].push(await theirs());
      }
      const [ms, otherMs] = times.map(median);
      const ratio = Number((ms / otherMs).toFixed(2));
      rows.push({
        snapshot: name,
        ms: Math.round(ms),
        against: other,
        'its ms': Math.round(otherMs),
        ratio,
        goal,
        met: ratio <= goal,
      });
    }
    console.log(`Snapshots, median of ${ROUNDS}. The first one of 50,000 files took ${(first / 1000).toFixed(1)} s.`);
    console.table(rows);
  } finally {
    large.remove();
    small.remove();
  }
}

void restoring().then(() => process.argv.includes('--restore-only') || snapshots());
