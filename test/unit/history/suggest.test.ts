import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { pastCalls } from '../../../src/history/calls';
import type { LogEntry } from '../../../src/history/entry';
import { suggest } from '../../../src/history/suggest';
import type { Action } from '../../../src/policy/action';
import { runsAnything } from '../../../src/policy/patterns/width';
import { logged, PARSED, recordOf, rulesFor, scratch } from '../../support/history';

describe('suggestions', () => {
  const folder = scratch();
  const times = (count: number, command: string) =>
    Array.from({ length: count }, (_, index) => logged(command.replaceAll('#', `${index}`), folder));
  const denied = (command: string, where = folder) => logged(command, where, { answer: 'deny' });

  async function suggested(entries: LogEntry[], settings: Record<string, unknown> = PARSED, most = 20) {
    const found = await suggest(pastCalls(entries).calls, rulesFor(folder, settings), most);
    return found.map(({ rule, cardsSaved }) => `${rule.names.join(' + ')}: ${cardsSaved}`);
  }

  it('ranks habits by the cards they save, and leaves out what is rare', async () => {
    const entries = [...times(3, 'cargo check'), ...times(5, 'pnpm test a#.ts | tail'), ...times(2, 'make lint')];
    assert.deepEqual(await suggested(entries), ['pnpm test: 5', 'cargo check: 3']);
    assert.deepEqual(await suggested(entries, PARSED, 1), ['pnpm test: 5']);
  });

  it('proposes together the rules that save nothing apart', async () => {
    assert.deepEqual(await suggested(times(4, 'git add a#.ts && git commit -m "Step #"')), [
      'git add + git commit -m: 4',
    ]);
  });

  it('reads PowerShell by its parts, and leaves out cmdlets that change things, under any alias', async () => {
    const commands = ['cd src; dotnet build a#.csproj 2>&1 | select -Last 5', 'ri a#.txt', 'gci | % { tool # }'];
    const entries = commands.flatMap((text) =>
      [1, 2, 3].map((n) =>
        logged({ kind: 'command', shell: 'powershell', command: text.replace('#', `${n}`) }, folder),
      ),
    );
    assert.deepEqual(await suggested(entries), ['dotnet build: 3']);
  });

  it('is no wider than what was allowed', async () => {
    assert.deepEqual(await suggested(times(3, 'npx tsc --noEmit')), ['npx tsc --noEmit: 3']);
    const entries = [
      ...times(4, 'tool status'),
      ...times(3, 'tool --help'),
      ...times(1, 'tool --version'),
      ...times(1, 'tool wipe'),
    ];
    assert.deepEqual(await suggested(entries), ['tool status: 4', 'tool --help: 3']);
  });

  it('has nothing to say once the rule is there', async () => {
    assert.deepEqual(await suggested(times(5, 'pnpm test'), { ...PARSED, allowedCommands: ['pnpm test'] }), []);
  });

  it('has nothing to say of what the sandbox allows, or of what was allowed outside it', async () => {
    const sandbox = { ...PARSED, sandbox: true, allowSandboxedCommands: true, approvalMode: 'autoEdits' };
    const outside = times(5, 'make').map((entry) => ({
      ...entry,
      action: { ...entry.action, outside: true as const },
    }));
    assert.deepEqual(await suggested([...times(5, 'pnpm test'), ...outside], sandbox), []);
    assert.deepEqual(await suggested(times(5, 'pnpm test'), { ...PARSED, sandbox: true }), ['pnpm test: 5']);
  });

  it('counts only what the matching mode would let run', async () => {
    assert.deepEqual(await suggested([...times(3, 'pnpm test'), ...times(9, 'pnpm test | tail')], {}), [
      'pnpm test: 3',
    ]);
  });

  it('never covers a call that was denied, or a part of one, in any folder', async () => {
    const habit = times(9, 'pnpm test a#.ts');
    for (const refusal of [
      denied('pnpm test -u'),
      denied('pnpm --filter web run test'),
      denied('ls && pnpm test; tool'),
      denied('pnpm test', scratch()),
      denied('xargs pnpm test'),
      denied(`tool ${'a '.repeat(3000)}; pnpm test`),
    ]) {
      assert.deepEqual(await suggested([...habit, refusal]), [], JSON.stringify(refusal.action).slice(0, 80));
    }
    assert.deepEqual(await suggested([...habit, denied('pnpm build')]), ['pnpm test: 9']);
  });

  const NEVER =
    `rm -r build, rm a#.txt, mv a b, git push, git push --force, git clean -fd, git checkout main, git stash drop,
    sed -i s/a/b/ a.txt, find . -delete, curl https://example.com, npm install, pnpm add zod, python -m pip install x,
    npm run deploy:prod, gh pr merge 1, gh api -X POST x, npx rimraf dist, kill 1#, printenv, bash, bash -c make,
    python -c "print(#)", node -e 1, sudo make, docker run alpine, ssh host ls, xargs, make, python gone.py, ./gone.sh,
    claude -p hello, git -C web checkout main, git -C web --no-pager push, pnpm -F web add zod, /tmp/tool run, tool > /etc/motd, tool > .vscode/tasks.json`.split(
      /,\s*/,
    );
  for (const command of NEVER) {
    it(`never follows from ${command}`, async () => assert.deepEqual(await suggested(times(5, command)), []));
  }

  it("names a script that is the project's own", async () => {
    writeFileSync(join(folder, 'manage.py'), '');
    assert.deepEqual(await suggested(times(3, 'python manage.py test app#')), ['python manage.py test: 3']);
  });

  describe('of other kinds', () => {
    const calls = (count: number, action: Action, answer: 'allow' | 'deny' = 'allow') =>
      Array.from({ length: count }, () => logged(action, folder, { answer }));
    const mcp = (tool: string): Action => ({ kind: 'mcp', tool });
    const fetches = (url: string): Action => ({ kind: 'network', tool: 'WebFetch', urls: [url] });
    const server = ['get_page', 'search', 'listSpaces'].flatMap((name) => calls(3, mcp(`mcp__wiki__${name}`)));

    it('are ranked among the patterns', async () => {
      const entries = [
        ...calls(3, mcp('mcp__wiki__search')),
        ...calls(2, mcp('mcp__wiki__get_page')),
        ...times(4, 'cargo check'),
        ...calls(3, fetches('https://docs.rs/a')),
        ...calls(2, { kind: 'network', connection: { host: 'docs.rs', port: 443 } }),
      ];
      assert.deepEqual(await suggested(entries), ['docs.rs: 5', 'cargo check: 4', 'mcp__wiki__search: 3']);
      const saved = { ...PARSED, allowedHosts: ['docs.rs'], toolPermissions: { mcp__wiki: 'allow' } };
      assert.deepEqual(await suggested(entries, saved), ['cargo check: 4']);
    });

    it('name a server once three of its tools are in use, unless one changes things or was denied', async () => {
      assert.deepEqual(await suggested(server), ['mcp__wiki__: 9']);
      const each = ['mcp__wiki__get_page: 3', 'mcp__wiki__search: 3', 'mcp__wiki__listSpaces: 3'];
      assert.deepEqual(await suggested([...server, ...calls(5, mcp('mcp__wiki__deletePage'))]), each);
      assert.deepEqual(await suggested([...server, ...calls(1, mcp('mcp__wiki__export'), 'deny')]), each);
    });

    it('name the deepest folder of the edits, below any that was denied, and never the whole workspace', async () => {
      const edit = (path: string, answer?: 'deny') => calls(answer ? 1 : 3, { kind: 'write', paths: [path] }, answer);
      const paths = ['src/cart/a.ts', 'src/tax/a.ts', 'docs/guide/a.md', 'a.txt', '.github/a.yml', '../other/a.txt'];
      const entries = paths.flatMap((path) => edit(path));
      assert.deepEqual(await suggested(entries), ['src: 6', 'docs/guide: 3']);
      assert.deepEqual(await suggested([...entries, ...edit('src/tax/b.ts', 'deny')]), [
        'src/cart: 3',
        'docs/guide: 3',
      ]);
    });

    it('leave out what was denied, what a limit asks about, private hosts and unknown tools', async () => {
      const entries = [
        ...calls(5, mcp('wiki-search')),
        ...calls(1, mcp('wiki-search'), 'deny'),
        ...calls(5, fetches('https://example.com/')),
        ...calls(1, fetches('https://example.com:8443/'), 'deny'),
        ...calls(5, fetches('http://localhost:3000/')),
        ...calls(5, { kind: 'other', tool: 'command' }),
        ...calls(5, mcp('mcp__db__*')),
        ...server,
      ];
      assert.deepEqual(await suggested(entries, { toolPermissions: { mcp__wiki: 'ask' } }), []);
    });
  });

  it('saves what it says, and lets no denied call run, whatever the history', async () => {
    const part = fc.constantFrom(
      'pnpm test',
      'pnpm test -u',
      'git add .',
      'git commit -m x',
      'go vet',
      'rm -r a',
      'bash',
      'ls',
    );
    const command = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(' && '));
    const history = fc.tuple(fc.array(command, { minLength: 20, maxLength: 40 }), fc.array(command, { maxLength: 2 }));
    await fc.assert(
      fc.asyncProperty(history, async ([yes, no]) => {
        const entries = [...yes.map((each) => logged(each, folder)), ...no.map((each) => denied(each))];
        const { calls } = pastCalls(entries);
        const found = await suggest(calls, rulesFor(folder), 20);
        const allowedCommands = found.flatMap(({ rule }) => rule.names);
        const rules = rulesFor(folder, { ...PARSED, allowedCommands });
        const running = calls.filter(({ action }) => recordOf(action, folder, { rules }).by === 'policy');
        assert.ok(running.every(({ result }) => result === 'allowed') && !allowedCommands.some(runsAnything));
        assert.equal(
          running.length,
          found.reduce((sum, { cardsSaved }) => sum + cardsSaved, 0),
        );
      }),
      { seed: 7, numRuns: 40 },
    );
  });
});
