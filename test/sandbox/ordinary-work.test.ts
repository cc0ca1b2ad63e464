import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import { installUv } from '../rig/install';
import { useSandbox } from './harness';
import { serveRegistry } from './registry';
import { portOfServer, SERVER, succeeds, withNoCard } from './work';

describe('ordinary work in the sandbox', () => {
  const box = useSandbox();
  const filesIn = (folder: string) => readdirSync(box.path(folder), { recursive: true, encoding: 'utf8' }).sort();
  const commitFirst = () => box.outside('git init -q && echo one >a.txt && git add . && git commit -qm first');

  /**
   * Runs the commands confined, and outside in a copy of the workspace and the home folder. Each must succeed and print
   * the same, and both must leave the same files. Gives what the last printed.
   */
  async function sameAsOutside(commands: string[], varying = /^$/): Promise<string> {
    cpSync(box.path('.'), box.path('../twin/project'), { recursive: true });
    cpSync(box.path('../home/.gitconfig'), box.path('../twin/home/.gitconfig'));
    const plain = (text: string) => text.replaceAll('/twin/', '/').replace(/\b(?:\d+m )?[\d.]+m?s\b/g, 'TIME');
    let printed = '';
    for (const command of commands) {
      const [inside, outside] = await Promise.all([
        succeeds(box, command),
        box.shell(`HOME=${box.path('../twin/home')}; ${command}`, '', box.path('../twin/project')),
      ]);
      assert.deepEqual([plain(inside.stdout), plain(inside.stderr)], [plain(outside.stdout), plain(outside.stderr)]);
      printed = inside.stdout;
    }
    const [inside, outside] = ['.', '../twin/project'].map((each) => filesIn(each).filter((f) => !varying.test(f)));
    assert.deepEqual(inside, outside);
    return printed;
  }

  async function allowedRegistry() {
    const registry = await serveRegistry(box);
    box.set({ allowedHosts: [`localhost:${registry.port}`] });
    return registry;
  }

  describe('npm', () => {
    const test = `node -p "require('greet')"`;

    it('installs from a registry on a port of the machine, and runs the tests', async () => {
      const { url } = await allowedRegistry();
      box.write({ 'package.json': { name: 'app', scripts: { test } }, '.npmrc': `registry=${url}\naudit=false\n` });
      assert.match(await sameAsOutside(['npm install greet', 'npm test']), /\nhello\n$/);
      assert.notDeepEqual(filesIn('../home/.npm/_cacache'), []);
    });

    it('installs through the proxy, and runs a package with npx', async () => {
      const { url, port } = await allowedRegistry();
      box.write({ 'package.json': {}, '.npmrc': `registry=${url}\naudit=false\nfetch-retries=0\n` });
      // Loopback does not go through the proxy unless a program is told so.
      const proxied = 'no_proxy= NO_PROXY=';
      assert.equal((await succeeds(box, `${proxied} npx --yes greet`)).stdout, 'hello\n');
      await succeeds(box, `${proxied} npm install --prefer-online greet`);
      assert.equal((await succeeds(box, 'npx greet')).stdout, 'hello\n');
      // Only the proxy can answer with a status.
      box.set({ deniedHosts: [`localhost:${port}`] });
      assert.match((await box.script(`${proxied} npm install --prefer-online absent`)).stderr, /E403/);
    });

    it('does not check for an update, which would be a card', async () => {
      const { url, requests } = await allowedRegistry();
      box.write({ '.npmrc': `registry=${url}\n` });
      await succeeds(box, 'npm pack greet');
      assert.deepEqual(new Set(requests), new Set(['/greet', '/greet.tgz']));
      await box.shell('npm pack --prefer-online greet');
      assert.ok(requests.includes('/npm'), 'Outside, it checks.');
    });
  });

  it('makes a Python environment, installs into it, and uses several processes', async () => {
    const { url } = await allowedRegistry();
    box.write({
      'main.py': `import greet, multiprocessing as m
if __name__ == '__main__':
    with m.get_context('forkserver').Pool(2) as pool, m.Manager() as manager:
        print(manager.list(pool.map(len, [greet.word, ''])))`,
    });
    const install = `.venv/bin/pip install -q --index-url ${url}/simple greet`;
    const { stdout, stderr } = await succeeds(
      box,
      `/usr/bin/python3 -m venv .venv && ${install} && .venv/bin/python main.py`,
    );
    assert.deepEqual([stdout, stderr, readdirSync(box.path('.'))], ['[5, 0]\n', '', ['.venv', 'main.py']]);
  });

  it("fills uv's cache", async () => {
    const { url } = await allowedRegistry();
    box.env.PATH += `:${await installUv()}`;
    const commands = [
      'uv venv --python /usr/bin/python3',
      `uv pip install --index-url ${url}/simple greet`,
      `.venv/bin/python -c 'import greet; print(greet.word)'`,
    ];
    assert.equal(await sameAsOutside(commands), 'hello\n');
    assert.ok(filesIn('../home/.cache/uv').some((name) => name.endsWith('greet.py')));
  });

  it("fills Go's caches", async () => {
    const { url } = await allowedRegistry();
    Object.assign(box.env, { GOPROXY: url, GOSUMDB: 'off' });
    box.write({
      'go.mod': 'module app\ngo 1.19\nrequire greet.test/greet v1.0.0\n',
      'main.go': 'package main\nimport ("os"; "greet.test/greet")\nfunc main() { os.Stdout.WriteString(greet.Word) }\n',
    });
    assert.equal(await sameAsOutside(['go mod tidy', 'go build', './app']), 'hello');
    assert.ok(box.read('../home/go/pkg/mod/greet.test/greet@v1.0.0/greet.go'));
    assert.notDeepEqual(filesIn('../home/.cache/go-build'), []);
  });

  it('builds C with make', async () => {
    box.write({
      'main.c': '#include <stdio.h>\nint main(void) { puts("hello"); }\n',
      Makefile: 'app: main.o\n\tgcc -o app main.o\n',
    });
    assert.equal(await sameAsOutside(['make -j2', './app']), 'hello\n');
  });

  it('builds with cargo, which fetches a dependency into its cache', async () => {
    const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
    box.write({
      '../greet/Cargo.toml': manifest('greet'),
      '../greet/src/lib.rs': 'pub const WORD: &str = "hello";',
      'Cargo.toml': `${manifest('app')}[dependencies]\ngreet = { git = "file://${box.path('../greet')}" }\n`,
      'src/main.rs': 'fn main() { println!("{}", greet::WORD); }',
    });
    box.outside('cd ../greet && git init -q && git add . && git commit -qm first');
    assert.equal(await sameAsOutside(['cargo build', 'target/debug/app'], /^target\/debug\/.*\//), 'hello\n');
    assert.notDeepEqual(filesIn('../home/.cargo/git/checkouts'), []);
  });

  it("packs and unpacks with tar, also another user's files", async () => {
    box.write({ 'src/a.txt': 'one\n' });
    const commands = ['tar czf a.tgz --owner 1234 --group 1234 src', 'mkdir out && tar xzf a.tgz -C out'];
    assert.equal(await sameAsOutside([...commands, 'sort out/src/a.txt']), 'one\n');
  });

  describe('git', () => {
    beforeEach(() => {
      Object.assign(box.env, { GIT_AUTHOR_DATE: '2020-01-01T00:00Z', GIT_COMMITTER_DATE: '2020-01-01T00:00Z' });
      commitFirst();
    });

    it('commits, branches, stashes and rebases, and adds no placeholder', async () => {
      const history = await sameAsOutside([
        'git switch -c topic && echo two >b.txt && git add -A && git commit -m second',
        'echo more >>b.txt && git stash',
        'git switch main && echo three >c.txt && git add -A && git commit -m third',
        'git switch topic && git rebase main && git stash pop',
        'git branch done && git gc -q && git log --format=%s --name-only',
      ]);
      assert.equal(history, 'second\n\nb.txt\nthird\n\nc.txt\nfirst\n\na.txt\n');
    });

    it('commits in a linked worktree that it reaches by cd', async () => {
      // Not in the temp folder, which can be written anyway.
      box.outside('git worktree add -q ~/linked');
      await succeeds(box, `cd ${box.path('../home/linked')} && echo two >b.txt && git add -A && git commit -m second`);
      assert.equal(box.outside('git log --format=%s linked; git -C ~/linked status -s'), 'second\nfirst\n');
    });

    it('commits in a linked worktree that is the workspace folder', async () => {
      box.outside(
        'mv .git a.txt -t "$(mkdir ~/main && echo ~/main)" && git -C ~/main worktree add -q -b linked "$PWD"',
      );
      await succeeds(box, 'echo two >b.txt && git add -A && git commit -m second');
      assert.equal(box.outside('git -C ~/main log --format=%s linked; git status -s'), 'second\nfirst\n');
    });

    it('asks to sign a commit outside, where that works', async () => {
      box.outside(`mkdir ~/.ssh && ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519 && git config gpg.format ssh &&
        git config user.signingKey ~/.ssh/id_ed25519 && git config commit.gpgSign true`);
      const command = 'git commit --allow-empty -m signed';
      const reply = box.window.call(box.scratch.bash(command) as never);
      const { verdict } = await box.window.answer();
      assert.match(verdict.reasons[0].message, /will run outside the sandbox.*signs/);
      const { permissionDecision, updatedInput } = (await reply).hookSpecificOutput;
      assert.deepEqual([permissionDecision, updatedInput], ['allow', undefined]);
      assert.match(box.outside(`${command} && git cat-file commit HEAD`), /BEGIN SSH SIGNATURE/);
    });
  });

  describe('a dev server', () => {
    async function start(address: string): Promise<number> {
      box.write({ 'server.py': SERVER });
      await succeeds(box, `python3 server.py ${address} port >server.log 2>&1 &`);
      return portOfServer(box, 'port');
    }

    for (const [address, host] of Object.entries({
      '127.0.0.1': '127.0.0.1',
      '0.0.0.0': 'localhost',
      '::1': '[::1]',
    })) {
      it(`on ${address} answers the next command and the person's browser`, async () => {
        const url = `http://${host}:${await start(address)}/`;
        assert.equal((await succeeds(box, `curl -sS '${url}'`)).stdout, 'page');
        assert.equal(await (await fetch(url)).text(), 'page');
      });
    }

    it("is a host like any other for another session's command", async () => {
      const port = await start('127.0.0.1');
      box.write({ 'get.sh': `curl -sS http://localhost:${port}/` });
      const running = box.run('bash get.sh', { session_id: 'other' });
      const { action } = await box.window.answer();
      assert.deepEqual(action.kind === 'network' && action.connection, { host: 'localhost', port });
      assert.equal((await running).stdout, 'page');
    });
  });

  it('reaches a database on a port of the machine, with a client that knows no proxy', async () => {
    const port = await box.serve();
    box.set({ allowedHosts: [`localhost:${port}`] });
    box.write({
      'query.py': `import socket
link = socket.create_connection(('localhost', ${port}))
link.sendall(b'GET / HTTP/1.0\\r\\n\\r\\n')
print(link.makefile().read().split()[-1])`,
    });
    assert.equal(await sameAsOutside(['python3 query.py']), 'served\n');
  });

  it('has the same temp folder as the programs outside', async () => {
    box.write({ '../from-outside': 'one\n' });
    assert.equal(await sameAsOutside([`node -p 'os.tmpdir()'`]), '/tmp\n');
    const { stdout } = await withNoCard(box, box.script(`cp ${box.path('../from-outside')} ../from-inside; mktemp -u`));
    assert.match(stdout, /^\/tmp\/tmp\.\w+\n$/);
    assert.equal(box.read('../from-inside'), 'one\n');
  });

  it('does not let the agent try again outside without a card, in any mode', async () => {
    box.set({ approvalMode: 'autoAll' });
    box.write({ 'setup.sh': 'touch ~/made' });
    assert.match((await withNoCard(box, box.run('bash setup.sh'))).told, /COUNTERSIGN_OUTSIDE=1/);
    const retries = [
      { command: 'COUNTERSIGN_OUTSIDE=1 bash setup.sh' },
      { command: 'bash setup.sh', dangerouslyDisableSandbox: true },
    ];
    for (const tool_input of retries) {
      const reply = box.window.call(box.scratch.bash('', { tool_input }) as never);
      const { verdict } = await box.window.answer({ decision: 'deny' });
      assert.match(verdict.reasons.map(({ message }) => message).join(' '), /will run outside the sandbox/);
      assert.equal((await reply).hookSpecificOutput.permissionDecision, 'deny');
    }
  });
});
