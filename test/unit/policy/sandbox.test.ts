import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import * as library from '../../../src/index';
import type { Action } from '../../../src/policy/action';
import { type Context, withCall } from '../../../src/policy/context';
import { evaluate } from '../../../src/policy/evaluate';
import { reasonFor } from '../../../src/policy/reason';
import { changesShell, writesGit } from '../../../src/policy/confined/needs';
import { mergeVerdicts, type Verdict, withReason } from '../../../src/policy/verdict';
import { policyFrom } from '../../../src/settings/policy';
import { command, type Settings, useWorkspace } from '../../support/workspace';

const ON = {
  approvalMode: 'autoEdits',
  commandMatching: 'parsed',
  allowReadOnlyCommands: true,
  deniedCommands: ['npm publish'],
  sandbox: true,
  allowSandboxedCommands: true,
};

const has = ({ reasons }: Verdict, rule: string) => reasons.some((reason) => reason.rule === rule);

/** The decision, and `confined` or `outside` if the verdict says so. */
function summary(verdict: Verdict): string {
  const places = [verdict.sandboxed && 'confined', has(verdict, 'outside-sandbox') && 'outside'];
  return [verdict.decision, ...places.filter(Boolean)].join(' ');
}

describe('the verdict with the sandbox on', () => {
  const workspace = useWorkspace(['node_modules/a/.env', '../outside/.env', 'app/.env', 'app/a.ts']);
  const { root, folder, policy } = workspace;
  const context: Context = { ...workspace.context, tempFolder: root };
  const judge = (action: Action | string, settings: Settings = {}, extra: Partial<Context> = {}) =>
    workspace.verdict(action, { ...ON, ...settings }, { ...context, ...extra });

  /** One test for each line. ROOT is the temp folder that holds the workspace and the home folder. */
  function each(title: string, expected: string, lines: string, settings: Settings = {}): void {
    describe(title, () => {
      for (const line of lines.trim().split(/\s*\n\s*/)) {
        it(line, () => assert.equal(summary(judge(line.replaceAll('ROOT', root), settings)), expected));
      }
    });
  }

  it('leaves only with a card where it could run what a confined command has left', () => {
    assert.equal(summary(judge('cd app && git status && ps')), 'allow');
    assert.equal(summary(judge('cd node_modules/a && git status && ps')), 'ask outside');
    fs.mkdirSync(path.join(folder, '.venv/bin'), { recursive: true });
    fs.writeFileSync(path.join(folder, '.venv/bin/ps'), '');
    const verdicts = [summary(judge('ps')), summary(judge('docker ps'))];
    fs.rmSync(path.join(folder, '.venv'), { recursive: true });
    assert.deepEqual(verdicts, ['ask outside', 'allow']);
  });

  it('leaves only with a card from a folder that the sandbox does not search', () => {
    fs.mkdirSync(path.join(folder, 'hidden/secrets/a'), { recursive: true });
    fs.symlinkSync('secrets/a', path.join(folder, 'hidden/denied'));
    fs.symlinkSync(Buffer.from([0xff]), path.join(folder, 'hidden/odd'));
    const verdicts = ['denied', 'odd'].map((name) => summary(judge(`cd hidden/${name} && git status && ps`)));
    fs.rmSync(path.join(folder, 'hidden'), { recursive: true });
    assert.deepEqual(verdicts, ['ask outside', 'ask outside']);
  });
  each("a program that the project's files can replace", 'ask outside', 'ps; cargo --version\nyarn --version && ps');

  each('a limit that denies', 'deny', `make && npm publish\ncat .env\nCOUNTERSIGN_OUTSIDE=1 npm publish\nsudo rm x`);
  each(
    'a limit that asks',
    'ask confined',
    `node --env-file=.env a.js
    $TOOL publish
    echo $[1]
    make 'a
    rm -rf "$dir"
    grep -r KEY node_modules
    grep -r KEY ../outside
    grep -R KEY --exclude-dir=node_modules .`,
  );
  each(
    'reading that needs the outside',
    'allow',
    `gh pr view 3 | head\ndocker ps\ncd src && ps aux | grep node\ngit ls-remote origin\nlsof -i :3000`,
  );
  const LEAVING = `git push
    git fetch origin
    git clone git@example.com:a/b
    gh pr create
    npm test && gh pr view
    ssh host ls
    rsync -a src host:src
    timeout 5 docker compose up
    sh -c 'sudo make install'
    kill 123
    make & P=$!; P=1; kill $P
    make & kill $! 123
    make & pkill make
    echo a > ~/notes
    echo a > ~/logs/"$name"
    mkdir /opt/tool
    echo {} > .vscode/settings.json
    git config user.name Me
    git remote add a b
    git branch -u origin/main
    git switch -c a origin/a
    git commit -S -m a
    git -c commit.gpgsign=true commit -m a
    git tag -s v1
    git -C ~/other commit -m a
    npm i -g a
    pip install --user a
    cargo install a
    cd ROOT/outside && git status && ps
    COUNTERSIGN_OUTSIDE=1 make
    make && CI=1 COUNTERSIGN_OUTSIDE=1 make test
    export COUNTERSIGN_OUTSIDE=1; ls
    env COUNTERSIGN_OUTSIDE=1 ls`;
  for (const approvalMode of ['autoEdits', 'autoAll'])
    each(`what needs the outside, under ${approvalMode}`, 'ask outside', LEAVING, { approvalMode });
  each(
    'what can lose work',
    'ask confined',
    `rm -r src
    make && git clean -f
    git checkout -- .
    git stash drop
    find src -name '*.o' -delete
    find src -name '*.o' -exec rm {} +
    ls src | xargs -I{} rm {}
    sqlite3 a.db 'drop table a'
    rm -rf ROOT/outside/a src
    rm -rf ROOT/outside/../workspace/src
    ln -s "$PWD/src" ROOT/a && rm -rf ROOT/a/
    cd ROOT/outside && git branch -D a`,
  );
  each(
    'anything else',
    'allow confined',
    `./build.sh
    ls
    python3 -c 'print(1)' > ROOT/out.txt
    export A=1; f() { make; }; f &
    sed -i s/a/b/ src/app.ts
    git add -A && git -c user.name=a commit -m a
    git checkout -b a && git config user.name
    git clone https://example.com/a/b
    npm install && npm ls -g && cargo build && pip install a
    curl -s https://example.com | jq -f a.jq
    rm src/app.ts "$file"
    rm -rf ROOT/build /tmp/try-build
    cd ROOT/outside && git init && git config user.name Me && git clean -fd
    grep -r KEY app
    grep -r KEY --exclude-dir=node_modules .
    make & kill $!
    make & kill -s TERM %1
    make & P=$!; trap 'kill -9 "$P"' EXIT; ps -p $P
    ./scripts/open
    echo COUNTERSIGN_OUTSIDE=1`,
  );

  const listed = { unsandboxedCommands: ['git push', 'make'], approvalMode: 'autoAll' };
  each('unsandboxedCommands', 'allow', `git push origin a\ncd src && make | tail`, listed);
  each('more than unsandboxedCommands covers', 'ask outside', `make; ./a\ngit push -f\nmake $(./a)`, listed);
  each('another form of a listed program', 'allow confined', 'CC=a make\n./make', listed);
  each('unsandboxedCommands with no permission', 'ask outside', 'make', { unsandboxedCommands: ['make'] });

  it('takes no grant for an entry of unsandboxedCommands', () => {
    assert.equal(
      summary(judge('docker build .', listed, { grants: [{ type: 'command', pattern: 'docker' }] })),
      'ask outside',
    );
  });

  it('takes no folder that holds the workspace for a temporary one', () => {
    const elsewhere = { home: '/home/me', tempFolder: path.dirname(root) };
    const decisions = ['src', '../outside'].map((name) => {
      const own = policyFrom(ON, { folder: path.join(folder, name, 'inner') });
      return evaluate(command(`rm -rf ${folder}/src`), { own }, { ...context, ...elsewhere }).verdict.decision;
    });
    assert.deepEqual(decisions, ['ask', 'allow']);
  });

  it('lets only the user name a writable folder outside the workspace', () => {
    const settings = { ...ON, sandboxWritable: ['~/data'] };
    const under = (layer: 'user' | 'workspace') =>
      summary(evaluate(command('touch ~/data/a'), { own: policy(settings, layer) }, context).verdict);
    assert.deepEqual([under('user'), under('workspace')], ['allow confined', 'ask outside']);
  });

  it('names the part that needs the outside, and asks when the agent does', () => {
    const { reasons, parts } = judge('ls && git push', { approvalMode: 'autoAll' });
    assert.match(reasons[0].message, /^It will run outside the sandbox, because "git push"/);
    assert.deepEqual(
      parts?.map(({ decision }) => decision),
      ['allow', 'ask'],
    );
    assert.equal(summary(judge(command('ls', { outside: true }), { approvalMode: 'autoAll' })), 'ask outside');
  });

  it("reads from git's configuration whether it signs", () => {
    const write = (file: string, text: string) => fs.writeFileSync(path.join(root, file), text);
    const commit = (flags = '') => summary(judge(`git commit -m a ${flags}`));
    write('home/.gitconfig', `[includeIf "gitdir:${folder}/"]\n\tpath = work\n`);
    write('home/work', '[Commit]\n\tgpgSign = true # always\n');
    assert.deepEqual([commit(), commit('--no-gpg-sign')], ['ask outside', 'allow confined']);
    assert.equal(summary(judge('git tag v1')), 'allow confined');
    write('workspace/.git/config', '[commit] gpgsign = false\n');
    assert.equal(commit(), 'allow confined');
    fs.rmSync(path.join(root, 'home/.gitconfig'));
  });

  describe('a missing ground', () => {
    const other = (settings: Settings) => ({
      policies: [policy(ON), policyFrom({ ...ON, ...settings }, { folder: path.join(root, 'outside') })],
    });
    const grounds: [string, RegExp, () => Verdict][] = [
      ['ask', /No bubblewrap/, () => judge('make', {}, { cannotConfine: 'No bubblewrap.' })],
      ['ask', /Only Bash/, () => judge(command('make', { shell: 'powershell' }))],
      ['ask', /The library/, () => library.decide(command('make'), policy(ON), context) as Verdict],
      ['ask confined', /Snapshots are off/, () => judge('make', {}, { noSnapshot: 'Snapshots are off.' })],
      ['ask confined', /writeScope/, () => judge('make', { writeScope: ['src'] })],
      ['ask confined', /pathAllow/, () => judge('make', { pathAllow: ['src'] })],
      ['ask confined', /"scout"/, () => judge(command('make', { agentName: 'scout' }))],
      ['ask confined', /where edits need no card/, () => judge('make', { approvalMode: 'ask' })],
      ['ask confined', /only where edits/, () => judge('make', { toolPermissions: { delete: 'ask' } })],
      ['ask confined', /does that only/, () => judge('make', {}, other({ approvalMode: 'ask' }))],
      ['ask confined', /within writeScope/, () => judge('make', {}, other({ writeScope: ['a'] }))],
      ['ask confined', /No folder/, () => evaluate(command('make'), { own: policyFrom(ON) }, context).verdict],
    ];
    for (const [expected, why, verdictOf] of grounds) {
      it(`asks, and says ${why.source}`, () => {
        const verdict = verdictOf();
        assert.equal(summary(verdict), expected);
        assert.match(verdict.reasons.find(({ rule }) => rule === 'sandbox-unavailable')?.message ?? '', why);
      });
    }

    it("is the call's, or else the context's", () => {
      const { cannotConfine, noSnapshot } = withCall(
        { ...context, cannotConfine: 'a', noSnapshot: 'b' },
        { noSnapshot: 'c' },
      );
      assert.deepEqual([cannotConfine, noSnapshot], ['a', 'c']);
    });
  });

  it('confines nothing and adds no ask without a window', () => {
    for (const text of ['make', 'git push'])
      assert.equal(summary(evaluate(command(text), { own: policy(ON), limitsOnly: true }, context).verdict), 'allow');
  });

  it('is never both confined and outside after a merge, and never confined when denied', () => {
    const [confined, unconfined, outside] = ['make', 'ps', 'git push'].map((text) => judge(text));
    const merged = [
      mergeVerdicts(unconfined, confined),
      mergeVerdicts(confined, unconfined),
      [confined, outside, confined].reduce(mergeVerdicts),
      withReason(confined, reasonFor('needs-person')),
      withReason(confined, reasonFor('stopped')),
    ];
    assert.deepEqual(merged.map(summary), ['allow confined', 'allow confined', 'ask outside', 'ask confined', 'deny']);
  });

  it('confines a part that runs in another folder with the sandbox on', () => {
    const policies = [policy({ approvalMode: 'autoAll' }), policyFrom(ON, { folder: path.join(root, 'outside') })];
    const { verdict } = evaluate(command('cd ../outside && make'), { own: policies[0] }, { ...context, policies });
    assert.equal(summary(verdict), 'ask confined');
  });

  it('tells which commands write the repository, and which change their shell', () => {
    const matching = (test: typeof writesGit, texts: string[]) =>
      texts.filter((text) => test(evaluate(command(text), { own: policy(ON) }, context).analysis ?? assert.fail()));
    const writing = ['git add -A', 'make && git stash', 'sh -c "git commit"'];
    assert.deepEqual(matching(writesGit, [...writing, 'git log $A', 'git branch', 'make git']), writing);
    const changing = ['export A=1', 'cd src && . ./env.sh', 'A=1', 'conda activate a'];
    assert.deepEqual(matching(changesShell, [...changing, 'A=1 make', 'sh -c "export A=1"', 'cd src']), changing);
  });

  it('keeps each denial, and allows more only in the sandbox', () => {
    const one = fc.constantFrom;
    const simple = fc
      .tuple(
        one('', '', '', 'sudo ', 'xargs ', 'A=1 ', 'COUNTERSIGN_OUTSIDE=1 '),
        one('cat', 'cd', 'make', 'rm', 'rm -rf', 'grep -r a', 'echo >', 'git push', 'gh pr view', 'ps', 'npm publish'),
        one('', '.', 'src', 'app', '.env', '~/a', '/tmp/a', '"$F"', '.vscode/a.json', '$[1]'),
      )
      .map(([before, program, operand]) => `${before}${program} ${operand}`);
    const text = fc
      .tuple(fc.array(simple, { minLength: 1, maxLength: 2 }), one('; ', ' && ', ' | ', ' & '))
      .map(([parts, operator]) => parts.join(operator));
    const settings = fc.record({
      approvalMode: one('ask', 'autoEdits', 'autoEdits', 'autoAll', 'plan'),
      commandMatching: one('literal', 'parsed'),
      allowSandboxedCommands: one(true, true, false),
      allowedCommands: fc.subarray(['make', 'git push', 'rm -rf']),
      askCommands: fc.subarray(['make']),
      unsandboxedCommands: fc.subarray(['make', 'git push', 'rm']),
    });
    const extra = one<Partial<Context>>({}, {}, {}, { cannotConfine: 'No.' }, { noSnapshot: 'No.' });
    const seen = new Set<string>();
    const holds = fc.property(text, settings, extra, (line, values, more) => {
      const [off, on] = [false, true].map((sandbox) => judge(line, { ...values, sandbox }, more));
      const isGained = off.decision === 'ask' && on.decision === 'allow';
      seen.add(`${summary(off)} to ${summary(on)}`);
      assert.equal(summary(off), off.decision);
      assert.equal(summary(on) === 'deny', off.decision === 'deny');
      assert.notEqual(summary(on), 'ask confined outside');
      assert.equal(has(on, 'sandboxed'), isGained);
      if (more.cannotConfine) assert.equal(summary(on), off.decision);
      if (!isGained) return;
      assert.ok(on.sandboxed && values.allowSandboxedCommands && !more.noSnapshot);
      assert.ok(off.reasons.every(({ limit, rule }) => !limit || rule === 'denied-search'));
    });
    fc.assert(holds, { seed: Number(process.env.SEED ?? 3), numRuns: 2000 });
    for (const change of ['ask to allow confined', 'allow to ask outside', 'deny to deny'])
      assert.ok(seen.has(change), change);
  });
});
