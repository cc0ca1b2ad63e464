import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { offerPatterns } from '../../../src/policy/patterns/offer';
import { asCommand, patternList } from '../../../src/policy/patterns/pattern';
import { widthWarning } from '../../../src/policy/patterns/width';
import { PARSED, recordOf, rulesFor, scratch } from '../../support/history';
import { slashed } from '../../support/platform';

describe('the patterns that a card offers', () => {
  const folder = scratch();
  function offer(command: string, settings: Record<string, unknown> = PARSED) {
    const rules = rulesFor(folder, settings);
    const { action, verdict } = recordOf(command, folder, { rules });
    return offerPatterns(action, verdict, rules.policyOf(folder)!, rules.context);
  }

  const cases: [string, string[]][] = [
    ['pnpm test --run', ['pnpm test --run']],
    ['cd web && CI=1 pnpm build 2>&1 | tail -5', ['pnpm build']],
    ['git add a.ts && git commit -m "Mend it"; git add a.ts', ['git add a.ts', 'git commit -m']],
    ['git commit -m "Subject\n\nBody"', ['git commit -m']],
    ["psql -c 'select 1'", ["psql -c 'select 1'"]],
    ['git push --force', ['git push --force']],
    ['python tests/run.py', ['python tests/run.py']],
    ['ls', []],
    ['bash', []],
    ['python -c "print(1)"', []],
    ['python "$SCRIPT"', []],
    ['sudo make install', []],
    ['ansible all -m ping', []],
    ['rm build/*', ["rm 'build/*'"]],
    ['make lint > out.txt', []],
    ['make lint > .vscode/tasks.json', []],
  ];
  for (const [command, patterns] of cases)
    it(JSON.stringify(command), () => assert.deepEqual(offer(command)[0] ?? [], patterns));

  mkdirSync(join(folder, 'tests'));
  writeFileSync(join(folder, 'tests/runtests.py'), '');
  const broad: Record<string, string | undefined> = {
    'pnpm test --run cart': 'pnpm test',
    'pnpm --filter web run build --watch': 'pnpm run build',
    'cargo test cart': 'cargo test',
    'git add src && git commit -m "Mend it" && git push': 'git add, git commit, git push',
    'git -C tests commit --amend': 'git commit',
    'git checkout -b fix': 'git checkout -b',
    'mkdir out': 'mkdir',
    'uv run pytest tests -x': 'uv run pytest',
    '/usr/bin/python3 -m pytest -q': '/usr/bin/python3 -m pytest',
    'python tests/runtests.py forms': 'python tests/runtests.py',
    'golangci-lint run ./cmd/...': 'golangci-lint run',
    'make lint': undefined,
    'cmake --build tests': undefined,
    'tool --help': undefined,
    'tool -q deploy': undefined,
    'wrap -q python a.py': undefined,
    'wrap python a.py': undefined,
    'python gone.py 1': undefined,
    'npx tsx /tmp/a.ts 1': undefined,
    'rm a.txt': undefined,
    'git add a.ts && git push --force': undefined,
    "sed -i 's/a/b/' a.txt": undefined,
    'git push origin main': undefined,
    'npm install zod': undefined,
    'curl -s https://example.com': undefined,
    'gh api repos/a/b/issues -f title=c': undefined,
  };
  for (const [command, patterns] of Object.entries(broad)) {
    it(`are broadly ${patterns ?? 'nothing'} for ${command}`, () => {
      const [narrow, wider] = offer(command);
      assert.deepEqual([narrow !== undefined, wider?.join(', ')], [true, patterns]);
    });
  }

  it('are never broadened to something risky or wide, whatever launches the command', () => {
    const list = (text: string) => fc.constantFrom(...text.split(/,\s*/));
    const command = fc.tuple(
      list(', , npx, uv run, env A=1, timeout 5, xargs, pnpm exec, wrap'),
      list(`git push, git branch, git -C tests, git commit, cargo test, cargo, python, python -m pytest, node, bash, make,
        docker run, docker ps, find tests, sed, rm, tool, tool build, go run`),
      list(', -f, --force a, -D a, -i a b, -c a, -delete, status -s, a.txt, tests/runtests.py a, -x sh'),
    );
    let broadened = 0;
    const check = (words: string[]) => {
      const [narrow, wider = []] = offer(words.join(' ').trim());
      for (const pattern of patternList(wider.filter((each) => !narrow.includes(each))).all) {
        broadened++;
        assert.deepEqual([asCommand(pattern, 'bash')?.risks, widthWarning(pattern.text)], [[], undefined]);
      }
    };
    fc.assert(fc.property(command, check), { seed: 3, numRuns: 600 });
    assert.ok(broadened > 50, `only ${broadened} were broadened`);
  });

  it('leave out the script of sed -i only where edits need no card', () => {
    assert.deepEqual(offer('sed -i s/a/b/ a.txt'), [['sed -i s/a/b/ a.txt']]);
    assert.deepEqual(offer('sed -i s/a/b/ a.txt', { ...PARSED, approvalMode: 'autoEdits' }), [['sed -i']]);
  });

  it("leave out the workspace's own path", () => {
    assert.deepEqual(offer(`python ${slashed(folder)}/tests/runtests.py forms`), [
      ['python tests/runtests.py forms'],
      ['python tests/runtests.py'],
    ]);
  });

  it('offers nothing against a limit', () => assert.deepEqual(offer('make lint', { askCommands: ['make'] }), []));

  it('offers under literal matching only what matches literally', () => {
    assert.deepEqual(offer('pnpm test', {}), [['pnpm test']]);
    assert.deepEqual(offer('git -C web commit -a', {}), [['git -C web commit -a'], ['git -C web commit']]);
    assert.deepEqual(offer('CI=1 pnpm test', {}), [['CI=1 pnpm test']]);
    assert.deepEqual(offer('pnpm test && pnpm build', {}), []);
  });
});
