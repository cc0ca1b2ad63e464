import assert from 'node:assert/strict';
import { offerPatterns } from '../../../src/policy/patterns/offer';
import { PARSED, recordOf, rulesFor, scratch } from '../../support/history';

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
    ['git add a.ts && git commit -m "Mend it"; git add a.ts', ['git add a.ts', "git commit -m 'Mend it'"]],
    ['git commit -m "Subject\n\nBody"', ['git commit -m']],
    ['git push --force', ['git push --force']],
    ['python tests/run.py', ['python tests/run.py']],
    ['ls', []],
    ['bash', []],
    ['python -c "print(1)"', []],
    ['python "$SCRIPT"', []],
    ['sudo make install', []],
    ['rm build/*', ["rm 'build/*'"]],
    ['make lint > out.txt', []],
    ['make lint > .vscode/tasks.json', []],
  ];
  for (const [command, patterns] of cases)
    it(JSON.stringify(command), () => assert.deepEqual(offer(command), patterns));

  it('offers nothing against a limit', () => assert.deepEqual(offer('make lint', { askCommands: ['make'] }), []));

  it('offers under literal matching only what matches literally', () => {
    assert.deepEqual(offer('pnpm test', {}), ['pnpm test']);
    assert.deepEqual(offer('CI=1 pnpm test', {}), ['CI=1 pnpm test']);
    assert.deepEqual(offer('pnpm test && pnpm build', {}), []);
  });
});
