import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { quoteSh } from '../../src/common/text';
import { useSandbox } from './harness';
import { OpenShell, succeeds, withNoCard } from './work';

describe('a confined command in a shell', () => {
  const box = useSandbox();
  const lineFor = async (command: string, fields?: object) => (await withNoCard(box, box.ask(command, fields))).line;
  let shell: OpenShell;
  afterEach(() => shell?.process.kill('SIGKILL'));

  it('reads its input, however long, and keeps output and errors apart', async () => {
    const input = 'één\0line\n'.repeat(100_000);
    const { stdout, stderr } = await succeeds(box, `sh -c 'cat; echo done >&2'`, { input });
    assert.ok(stdout === input);
    assert.equal(stderr, 'done\n');
  });

  it('has the status and the output that it has outside', async () => {
    box.write({ 'plain.txt': '', 'ends.sh': 'kill -$1 $$', 'signals.sh': 'grep -E "^Sig(Ign|Blk)" /proc/self/status' });
    const commands = [
      ...[0, 1, 2, 125, 255].map((status) => `sh -c 'exit ${status}'`),
      ...['TERM', 'KILL', 'INT'].map((signal) => `sh ends.sh ${signal}`),
      ...['no-such-program', './plain.txt', 'sh signals.sh', `sh -c 'yes | head -1; umask'`],
      `cat <<'END' | sh\necho "it's" '$HOME' \\\\\nEND`,
      'for name in /dev/stdout /dev/stderr; do sh -c "test -e $name" && echo $name; done',
    ];
    for (const command of commands) {
      const { status, stdout, stderr } = await withNoCard(box, box.run(command));
      // An agent's shell reports a signal as a status.
      const outside = await box.shell(`exec 3>&2 2>/dev/null; (exec bash -c ${quoteSh(command)} 2>&3); exit $?`);
      assert.deepEqual({ command, status, stdout, stderr }, { command, ...outside });
    }
  });

  for (const program of ['bash --norc', 'zsh -f']) {
    describe(program, () => {
      beforeEach(() => (shell = new OpenShell(box.spawn(`exec ${program}`))));
      const enter = (line: string) => {
        shell.type(`${line}\necho "$? $PWD"; echo END\n`);
        return shell.readUpTo('END\n');
      };

      it('stays in the folder that the command went to, whatever its name and the status', async () => {
        const name = `it's a "folder" $(touch made) \\ *`;
        mkdirSync(box.path(`${name}/deep`), { recursive: true });
        assert.equal(await enter(await lineFor(`cd ${quoteSh(name)} && sh -c 'exit 3'`)), `3 ${box.path(name)}\n`);
        const deep = box.path(`${name}/deep`);
        assert.equal(
          await enter(await lineFor('cd deep && sh -c pwd', { cwd: box.path(name) })),
          `${deep}\n0 ${deep}\n`,
        );
        assert.equal(await enter(await lineFor('(cd .. && sh -c :)', { cwd: deep })), `0 ${deep}\n`);
        assert.equal(box.outside('find . -name made'), '');
      });

      it('does not keep an export, and the agent is told once', async () => {
        const first = await box.ask('export COLOUR=red && sh -c :');
        assert.match(first.told, /export and source last only for that command/);
        await enter(first.line);
        assert.equal(await enter('echo "[$COLOUR]"'), `[]\n0 ${box.path('.')}\n`);
        assert.equal((await box.ask('export COLOUR=blue && sh -c :')).told, '');
      });
    });
  }

  describe('at a terminal', () => {
    const PROMPT = 'prompt> ';
    const [CTRL_C, CTRL_Z] = ['\x03', '\x1a'];

    beforeEach(async () => {
      const bash = `stty -echo rows 30 cols 100; PS1='${PROMPT}' exec bash --norc --noediting -i`;
      shell = new OpenShell(box.spawn(`exec script -qec ${quoteSh(bash)} /dev/null`));
      await shell.readUpTo(PROMPT);
    });

    async function start(python: string, before = ''): Promise<void> {
      box.write({ 'main.py': `import fcntl, os, signal, sys, termios, time\n${python}\n` });
      shell.type(`${await lineFor(`${before}python3 ${box.path('main.py')}`)}\n`);
    }

    async function status(): Promise<number> {
      shell.type('echo $?\n');
      return Number(await shell.readUpTo(PROMPT));
    }

    it('has the terminal, with its size, and reads what is typed', async () => {
      await start(`print([os.isatty(n) for n in range(3)], *os.get_terminal_size(), os.path.exists(os.ttyname(0)))
print(input('Name? '), open('/dev/tty').readline(), end='')`);
      assert.equal(await shell.readUpTo('Name? '), '[True, True, True] 100 30 True\n');
      shell.type('Ada\nLovelace\n');
      assert.equal(await shell.readUpTo(PROMPT), 'Ada Lovelace\n');
    });

    for (const before of ['', 'cd sub && ']) {
      describe(before ? 'after a cd' : 'by itself', () => {
        beforeEach(() => mkdirSync(box.path('sub')));

        it('ends on Ctrl+C', async () => {
          await start(`signal.signal(signal.SIGINT, signal.SIG_DFL); print('waiting'); signal.pause()`, before);
          await shell.readUpTo('waiting\n');
          shell.type(CTRL_C);
          await shell.readUpTo(PROMPT);
          assert.equal(await status(), 130);
        });

        it('finishes handling Ctrl+C before the prompt returns', async () => {
          await start(
            `try: print('waiting'); time.sleep(600)
except KeyboardInterrupt: print(input('Sure? ')); sys.exit(7)`,
            before,
          );
          await shell.readUpTo('waiting\n');
          shell.type(CTRL_C);
          assert.equal(await shell.readUpTo('Sure? '), '');
          shell.type('quite\n');
          assert.equal(await shell.readUpTo(PROMPT), 'quite\n');
          assert.equal(await status(), 7);
        });

        it('stops on Ctrl+Z, and goes on after fg', async () => {
          await start(
            // Python would not run a handler for a signal that came just before it began to read.
            `signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT]); print('Name? ', end='', flush=True)
signal.sigwait([signal.SIGCONT]); print('again'); print(input()); sys.exit(7)`,
            before,
          );
          await shell.readUpTo('Name? ');
          shell.type(CTRL_Z);
          assert.match(await shell.readUpTo(PROMPT), /Stopped/);
          shell.type('fg\n');
          await shell.readUpTo('again\n');
          shell.type('Ada\n');
          assert.equal(await shell.readUpTo(PROMPT), 'Ada\n');
          assert.equal(await status(), 7);
        });
      });
    }

    it('cannot type into the terminal', async () => {
      await start(`try: fcntl.ioctl(0, termios.TIOCSTI, b'#')\nexcept OSError as error: print(error.strerror)`);
      assert.equal(await shell.readUpTo(PROMPT), 'Operation not permitted\n');
      shell.type('echo next\n');
      assert.equal(await shell.readUpTo(PROMPT), 'next\n');
    });
  });
});
