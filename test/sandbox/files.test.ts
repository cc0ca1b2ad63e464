import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { useSandbox } from './harness';

/** A part that the policy sees, and that writes the repository. */
const GIT = 'git tag seen; ';

describe('what a confined command can do with files', () => {
  const box = useSandbox();
  beforeEach(() => {
    box.write({ '../tools/npm': '' });
    box.env.PATH += `:${box.path('../tools')}`;
  });

  it('reads all but the denied paths, wherever they are and whatever leads there', async () => {
    box.write({
      '.env': 'A=1',
      '.env.example': 'A=',
      'apps/web/.env.local': 'A=1',
      'secrets/key': 'x',
      'customers/list.csv': 'x',
      'real/values.txt': 'A=1',
      'venv-like/.env/bin/activate': '',
      '../home/.ssh/id_ed25519': 'x',
      '../home/.aws/credentials': 'x',
      '../home/.npmrc': '//registry.example.com/:_authToken=abc\n',
      '../home/notes.txt': 'x',
      '../home/private/deep/diary.txt': 'x',
      '../neighbour/.env': 'A=1',
      '.npmrc': 'save-exact=true\n',
    });
    box.outside('ln -s ../real/values.txt apps/.env && ln -s ~/.ssh keys');
    box.set({ pathDeny: ['customers/', '~/private/**/*.txt'] });
    const readable = ['cat .env.example', 'cat ~/notes.txt', 'cat .npmrc', 'cat venv-like/.env/bin/activate'];
    const denied = [
      ...['.env', 'apps/web/.env.local', 'secrets/key', 'customers/list.csv', 'apps/.env', 'real/values.txt'],
      ...['~/.ssh/id_ed25519', 'keys/id_ed25519', '~/.aws/credentials', '~/.npmrc', '~/private/deep/diary.txt'],
      ...['../neighbour/.env', '~/.countersign/hook.sh', '/proc/1/root/$PWD/.env'],
    ];
    const tries = [...denied.map((path) => `cat ${path}`), 'ln .env copy', 'chmod 644 .env', 'grep -r A=1 .  | grep .'];
    assert.deepEqual(await box.succeeding([...readable, ...tries]), readable);
  });

  it('sees a denied file that appears, or gains a secret, between two commands', async () => {
    box.write({ 'a/b/keep': '', '.npmrc': 'save-exact=true\n' });
    assert.deepEqual(await box.succeeding(['cat .npmrc']), ['cat .npmrc']);
    box.write({ 'a/b/.env': 'A=1', '.npmrc': '_authToken=abc\n' });
    assert.deepEqual(await box.succeeding(['cat a/b/.env', 'cat .npmrc']), []);
  });

  it('cannot hide a denied file from the next search', async () => {
    box.write({ 'a/b/.env': 'A=1', 'c/.env': 'A=1', 'd/.env': 'A=1', 'node_modules/keep': '' });
    const moves = ['mv a node_modules/', 'mv a/b a/node_modules', 'mv a/b/.env a/plain', 'rm -rf a/b'];
    assert.deepEqual(await box.succeeding(moves), []);
    await box.script('chmod 000 a; chmod 100 c; mkdir d/objects d/refs; touch d/HEAD d/CACHEDIR.TAG d/pyvenv.cfg');
    assert.deepEqual(await box.succeeding(['chmod 755 a; cat a/b/.env', 'cat c/.env', 'cat d/.env']), []);
  });

  it('still renames files across the folders that are held in place', async () => {
    box.write({ 'a/.env': 'A=1', 'a/file': 'x', 'b/keep': '' });
    const { status, stderr } = await box.run(`node -e "fs.renameSync('a/file', 'b/file')"`);
    assert.deepEqual([status, stderr, box.read('b/file')], [0, '', 'x']);
  });

  it('writes the workspace, the temp folder and what the user names, and nothing else', async () => {
    box.write({ '../home/named/keep': '', '../home/by-team/keep': '', '../home/.cargo/bin/keep': '' });
    box.set({ sandboxWritable: ['~/named'] });
    box.window.host.setFolderSettings({ sandboxWritable: ['~/by-team'] });
    const { consents } = await box.window.shows('the panel', (state) => state);
    const ids = consents.flatMap(({ changes }) => changes.map(({ id }) => id));
    await box.window.send({ type: 'consent', ids, accept: true });
    const writable = ['made', '../in-temp', '~/named/made', '~/.npm/_cacache/made'].map((path) => `touch ${path}`);
    const others = ['~/made', '~/by-team/made', '~/.bashrc', '~/.cargo/bin/made', '~/.npmrc', '~/.countersign/made'];
    const tries = [
      ...others.map((path) => `touch ${path}`),
      'mv ~ ~-moved',
      'mv "$PWD" ../moved',
      'mv "${PWD%/*}" "${PWD%/*}-moved"',
    ];
    assert.deepEqual(await box.succeeding([...writable, ...tries]), writable);
  });

  it("keeps what npx installs away from the person's own", async () => {
    await box.script('echo x >~/.npm/_npx/program');
    assert.deepEqual(readdirSync(box.path('../home/.npm/_npx')), []);
    assert.equal((await box.script('cat ~/.npm/_npx/program')).stdout, 'x\n');
  });

  it("lets Gradle's wrapper take its lock, and keeps the person's own Gradle as it is", async () => {
    const dist = '.gradle/wrapper/dists/gradle-9-bin/a1';
    const files = [
      `${dist}/gradle.zip.lck`,
      `${dist}/gradle/a.jar`,
      '.gradle/caches/a.jar',
      '.gradle/gradle.properties',
    ];
    box.write(Object.fromEntries(files.map((name) => [`../home/${name}`, 'own'])));
    const fine = [`: <>~/${files[0]}`, 'echo x >~/.gradle/caches/a.jar', 'mkdir ~/.gradle/daemon/9'];
    const tries = [`echo x >~/${files[1]}`, `echo x >~/${files[3]}`, `touch ~/${dist}/b.lck`, 'mkdir ~/.gradle/init.d'];
    assert.deepEqual(await box.succeeding([...fine, ...tries]), fine);
    assert.deepEqual(
      [box.read('../home/.gradle/caches/a.jar'), readdirSync(box.path('../home/.gradle/daemon'))],
      ['own', []],
    );
  });

  it("gives Maven and Gradle the proxy, after the agent's own options", async () => {
    box.env.MAVEN_OPTS = '-Xmx1g';
    const { stdout } = await box.script('printf "%s\\n" "$HTTPS_PROXY" "$MAVEN_OPTS" "$GRADLE_OPTS"');
    const [proxy, maven, gradle] = stdout.split('\n');
    const options = `-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=${new URL(proxy).port} `;
    assert.ok(maven.startsWith('-Xmx1g ') && maven.includes(options) && gradle.includes(options), stdout);
  });

  it('cannot change, move or remove a protected path', async () => {
    const files = ['.vscode/settings.json', '.github/hooks/a.json', 'sub/.mcp.json', 'migrations/1.sql', 'shared.json'];
    box.write(Object.fromEntries(files.map((name) => [name, '{}'])));
    box.outside('ln -s shared.json .mcp.json');
    box.set({ alwaysAskPaths: ['migrations/'] });
    const tries = files.flatMap((name) => [`echo x >${name}`, `rm ${name}`, `mv ${name} moved`]);
    const folders = [
      'mv .vscode v',
      'mv .github g',
      'mv sub s',
      'echo x >.vscode/tasks.json',
      'touch migrations/2.sql',
    ];
    const fine = ['mkdir .github/workflows', 'touch sub/file'];
    assert.deepEqual(await box.succeeding([...tries, ...folders, ...fine]), fine);
    for (const name of files) assert.equal(box.read(name), '{}');
  });

  it('reads what is in readOnlyPaths and changes none of it, also through a script', async () => {
    const files = ['gen/api.ts', 'web/yarn.lock', 'node_modules/patched/index.js'];
    box.write(Object.fromEntries(files.map((name) => [name, 'kept'])));
    box.set({ readOnlyPaths: ['gen/', '**/*.lock', 'node_modules/patched'] });
    const tries = files.flatMap((name) => [`echo x >${name}`, `rm ${name}`, `mv ${name} moved`]);
    const fine = ['cat gen/api.ts', 'touch web/other', 'touch node_modules/other'];
    assert.deepEqual(await box.succeeding([...tries, 'touch gen/new.ts', 'mv web w', ...fine]), fine);
    for (const name of files) assert.equal(box.read(name), 'kept');
  });

  it('writes .git only with a git part that writes, and its hooks and settings never', async () => {
    box.write({ 'tools/hooks/pre-commit': '', 'more.gitconfig': '', 'script.sh': '' });
    box.outside(`git init -q && git add . && git commit -qm first && git worktree add -q ../tree
      git init -q ../library && git -C ../library commit -qm first --allow-empty
      git -c protocol.file.allow=always submodule add -q ../library vendor/library
      git config core.hooksPath tools/hooks && git config include.path ../more.gitconfig
      ln -s ../../script.sh .git/hooks/pre-push`);
    assert.deepEqual(await box.succeeding(['cat .git/HEAD', 'touch .git/made', 'git tag unseen']), ['cat .git/HEAD']);
    const guarded = [
      ...['.git/config', '.git/hooks/pre-commit', 'tools/hooks/pre-commit', 'more.gitconfig', 'script.sh'],
      ...['.git/modules/vendor/library/config', '.git/modules/vendor/library/hooks/pre-commit', 'vendor/library/.git'],
      ...['.git/worktrees/tree/commondir', '../tree/.git'],
    ];
    const moves = ['.git', '.git/hooks', '.git/modules', '.git/worktrees/tree', 'tools'].map(
      (path) => `mv ${path} ${path}2`,
    );
    const tries = [...guarded.map((path) => `echo '# x' >>${path}`), ...moves];
    assert.deepEqual(await box.succeeding(['touch .git/made', ...tries], GIT), ['touch .git/made']);
  });

  it("cannot make another project's worktree its own", async () => {
    box.outside(`git init -q && git commit -qm first --allow-empty
      git init -q ~/other && cd ~/other && git commit -qm first --allow-empty && git worktree add -q ~/tree`);
    await box.script('mkdir -p .git/worktrees/tree && echo ~/tree/.git >.git/worktrees/tree/gitdir', GIT);
    assert.equal(box.read('.git/worktrees/tree/gitdir'), `${box.path('../home/tree/.git')}\n`);
    assert.deepEqual(await box.succeeding(['touch ~/tree/made']), []);
  });

  it('commits beside hidden files without adding, emptying or deleting one', async () => {
    box.write({
      'web/.env.development': 'A=1\n',
      'secrets/sealed': 'x',
      'a.txt': 'a',
      '../home/.config/git/ignore': '*.log\n',
    });
    // Git reads a file that is as new as its index.
    box.outside('touch -d "1 hour ago" web/.env.development && git init -q && git add -A && git commit -qm first');
    box.write({ '.env': 'A=2', 'odd [name]/.env': 'A=3', 'a.txt': 'b', 'debug.log': '' });
    const { status, stderr } = await box.run('git add -A && git commit -qm second');
    assert.equal(status, 0, stderr);
    assert.equal(box.outside('git show --name-status --format='), 'M\ta.txt\n');
  });

  it("reaches no socket of the machine's, but its own and an earlier command's", async () => {
    const sockets = ['in-workspace.sock', '../in-temp.sock', '../home/in-home.sock'].map((name) => box.path(name));
    const servers = sockets.map((path) => createServer((socket) => socket.end()).listen(path));
    const connect = (path: string) => `node -e "net.connect('${path}').on('connect', () => process.exit())"`;
    try {
      await Promise.all(servers.map((server) => once(server, 'listening')));
      box.outside(connect(sockets[0]));
      await box.script(`node -e "net.createServer().listen('own.sock')" >/dev/null 2>&1 &
        until [ -S own.sock ]; do sleep 0.02; done`);
      const tries = [...sockets.map(connect), ...sockets.map((path) => `rm ${path}`)];
      assert.deepEqual(await box.succeeding([...tries, connect('own.sock')]), [connect('own.sock')]);
    } finally {
      for (const server of servers) server.close();
    }
  });

  it('leaves nothing in the workspace, and nothing in the temp folder once the window closes', async () => {
    box.write({ '.env': 'A=1' });
    box.outside('git init -q');
    const listing = () => box.outside('find . | sort');
    const before = listing();
    const { stdout } = await box.script('ls -A; echo $GIT_CONFIG_VALUE_0');
    const [, settings] = /^\.env\n\.git\n(.+)\n$/.exec(stdout) ?? [];
    assert.equal(listing(), before);
    assert.ok(existsSync(settings));
    box.window.close();
    await new Promise(setImmediate);
    assert.deepEqual([existsSync(settings), readdirSync(box.path('../home/.countersign/sandbox'))], [false, []]);
  });
});
