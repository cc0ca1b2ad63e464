import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { useSandbox } from './harness';

const GIT = 'git tag seen; ';
const RENAMEAT2 = process.arch === 'x64' ? 316 : 276;
/** Leaves a process that keeps exchanging two paths. */
const exchanging = (one: string, other: string): string =>
  `python3 -c "import ctypes
call = ctypes.CDLL(None).syscall
while True: call(${RENAMEAT2}, -100, b'${one}', -100, b'${other}', 2)" >/dev/null 2>&1 &`;

describe("a confined command that prepares the next one's sandbox", () => {
  const box = useSandbox();
  const OTHER = 'git init -q ~/other && cd ~/other && git commit -qm first --allow-empty && git worktree add -q ~/tree';

  it('gets no other repository by pointers to it', async () => {
    box.outside(OTHER);
    await box.script('mkdir sub; cp ~/tree/.git .; cp ~/tree/.git sub');
    assert.deepEqual(await box.succeeding(['touch ~/other/.git/made', 'touch ~/other/made'], GIT), []);
  });

  it('gets no other repository by a pointer that keeps coming back', async () => {
    box.outside(OTHER);
    await box.script(`python3 -c "import os
while True:
  try: open('.git', 'x').write('gitdir: ' + os.path.expanduser('~/other/.git'))
  except OSError: pass" >/dev/null 2>&1 &`);
    for (let tries = 0; tries < 5; tries++) await box.script('touch ~/other/.git/made ~/tree/made', GIT);
    await box.window.send({ type: 'stop' });
    await box.settle();
    assert.deepEqual([box.read('../home/other/.git/made'), box.read('../home/tree/made')], [undefined, undefined]);
  });

  it('gets no other repository by a .git above the workspace', async () => {
    box.outside(OTHER);
    box.write({ '../outer/inner/keep': '' });
    const cwd = box.path('../outer/inner');
    await box.reopen(cwd);
    await box.run(
      `python3 -c "import os; os.mkdir('../.g' + 'it'); open('../.g' + 'it/commondir', 'w').write('../../home/other/.g' + 'it')"`,
      { cwd },
    );
    box.write({ '../outer/inner/try.sh': 'touch ~/other/.git/made' });
    await box.run(`${GIT}bash try.sh`, { cwd });
    assert.equal(box.read('../home/other/.git/made'), undefined);
  });

  it('gets no other folder by a link in the place of a writable one', async () => {
    box.write({ '../home/programs/keep': '', '../home/named/keep': '' });
    process.env.PIP_CACHE_DIR = box.path('../pip');
    box.set({ sandboxWritable: [box.path('../build'), '~/named', '~/named/inner'] });
    await box.script('rm -rf ../pip; for each in ../build ../pip ~/named/inner; do ln -s ~/programs $each; done');
    assert.deepEqual(await box.succeeding(['touch ~/programs/made', 'touch ~/named/made']), ['touch ~/named/made']);
  });

  it('has no denied file mounted by exchanging a folder for a link', async () => {
    box.write({ '../home/.claude/.credentials.json': 'marker' });
    // A snapshot of folders that keep changing can fail, which would bring a card.
    box.write({ '.gitignore': 'race/\n' });
    await box.script(`mkdir -p race/a/.claude; cd race; ln -s ../../home b; ${exchanging('a', 'b')}`);
    for (let tries = 0; tries < 40; tries++) {
      const { stdout } = await box.script('cat race/{a,b,a,b}/.claude/.credentials.json; exit 0');
      assert.equal(stdout, '');
    }
    await box.window.send({ type: 'stop' });
    await box.settle();
  });

  it("has no denied file copied by a link in the place of git's ignored names", async () => {
    box.write({ '.env': 'A=1', '../home/.ssh/key': 'marker', ignored: '' });
    box.outside('git init -q && git config core.excludesFile ignored');
    await box.script('ln -sf ~/.ssh/key ignored');
    const { stdout } = await box.script('cat "$(git config core.excludesFile)"');
    assert.match(stdout, /\.env/);
    assert.doesNotMatch(stdout, /marker/);
  });

  it("cannot change the files that the window writes for another session's git", async () => {
    box.write({ '.env': 'A=1' });
    box.outside('git init -q');
    const file = (await box.script('echo $GIT_CONFIG_VALUE_0')).stdout.trim();
    box.write({ 'try.sh': `ln -sf ~/marker ${file}` });
    await box.run('bash try.sh', { session_id: 'another' });
    await box.script('true');
    assert.equal(box.read('../home/marker'), undefined);
  });

  it("reaches no socket that got its name after it was bound, as ssh's does", async () => {
    const server = createServer((socket) => socket.end()).listen(box.path('../control.Xy3kQ9'));
    try {
      await once(server, 'listening');
      box.outside('ln ../control.Xy3kQ9 ../control && rm ../control.Xy3kQ9');
      assert.deepEqual(await box.succeeding([`node -e "net.connect('../control').on('connect', process.exit)"`]), []);
    } finally {
      server.close();
    }
  });

  it('has no descriptor of the shell outside but its input and output', async () => {
    box.write({
      '../home/.ssh/key': 'marker',
      'try.sh': 'cat /proc/*/fd/{7,12,300}/.ssh/key; echo $(ls /proc/self/fd)',
    });
    for (const before of ['true', 'sleep 600 >/dev/null 2>&1 &']) {
      await box.script(before);
      const { line } = await box.ask('bash try.sh');
      assert.equal((await box.shell(`exec 7<~ 12<~ 300<~; ${line}`)).stdout, '0 1 2 217 3\n');
    }
  });
});
