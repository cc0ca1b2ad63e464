import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { pastCalls } from '../../../src/history/calls';
import type { LogEntry } from '../../../src/history/entry';
import { suggest } from '../../../src/history/suggest';
import { runsAnything } from '../../../src/policy/patterns/width';
import { logged, PARSED, recordOf, rulesFor, scratch } from '../../support/history';

describe('suggestions', () => {
  const folder = scratch();
  const times = (count: number, command: string) =>
    Array.from({ length: count }, (_, index) => logged(command.replaceAll('#', `${index}`), folder));
  const denied = (command: string, where = folder) => logged(command, where, { answer: 'deny' });

  async function suggested(entries: LogEntry[], settings: Record<string, unknown> = PARSED, most = 20) {
    const found = await suggest(pastCalls(entries).calls, rulesFor(folder, settings), most);
    return found.map(({ patterns, cardsSaved }) => `${patterns.join(' + ')}: ${cardsSaved}`);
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
        const allowedCommands = found.flatMap(({ patterns }) => patterns);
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
