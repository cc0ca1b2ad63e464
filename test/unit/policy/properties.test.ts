import assert from 'node:assert/strict';
import fc from 'fast-check';
import { type Action, SHELLS } from '../../../src/policy/action';
import { DECISIONS, type Verdict } from '../../../src/policy/verdict';
import { command, useWorkspace } from '../../support/workspace';

const seeded = (numRuns: number) => ({ seed: Number(process.env.SEED ?? 3), numRuns });
const rank = ({ decision }: Verdict) => DECISIONS.indexOf(decision);
const one = fc.constantFrom;

describe('properties of decide', () => {
  const { verdict } = useWorkspace();

  const file = one('README.md', 'src/app.ts', 'src/*', '.env', 'link-out/x', 'out', '.vscode/a.json', '"$F"', '~', '/');
  const program = one(
    'cat',
    'ls',
    'rm',
    'rm -rf',
    'touch',
    'git add',
    'git push -f',
    'npm test',
    'sudo rm',
    'echo >',
    'sed -i p',
    'curl',
    'reboot',
  );
  const simple = fc
    .tuple(one('', '', 'timeout 5 ', 'A=1 '), program, file)
    .map(([before, name, operand]) => `${before}${name} ${operand}`);
  const settings = fc.record({
    approvalMode: one('ask', 'autoEdits', 'autoAll', 'plan'),
    commandMatching: one('literal', 'parsed', 'parsed'),
    allowReadOnlyCommands: fc.boolean(),
    allowedCommands: fc.subarray(['git *', 'npm test', 'rm', 'rm -rf', 'touch', 'echo', '*']),
    pathDeny: fc.subarray(['out', '!.env', '**/*.md']),
    deniedCommands: fc.subarray(['curl', 'git push']),
    writeScope: one(['**'], ['src']),
  });

  it('adding a denied path or command never loosens a verdict', () => {
    const action = fc.oneof(
      simple.map((text) => command(text)),
      fc.tuple(one('read', 'write', 'delete'), file).map(([kind, name]) => ({ kind, paths: [name] }) as Action),
    );
    const addition = fc.oneof(
      fc.tuple(one('pathDeny' as const), file),
      fc.tuple(one('deniedCommands' as const), program),
    );
    const holds = fc.property(action, settings, addition, (each, before, [setting, entry]) => {
      const after = { ...before, [setting]: [...before[setting], entry] };
      assert.ok(rank(verdict(each, after)) >= rank(verdict(each, before)));
    });
    fc.assert(holds, seeded(500));
  });

  it('joining commands is never looser than the strictest of them', () => {
    const joins = one(
      'A; B',
      'A && B',
      'A || B',
      'A | B',
      'A\nB',
      'A & B',
      '(A); { B; }',
      'if A; then B; fi',
      'A "$(B)"',
      'while A; do B; done',
    );
    const holds = fc.property(simple, simple, joins, settings, (a, b, join, each) => {
      const joined = join.replace(/[AB]/g, (letter) => (letter === 'A' ? a : b));
      assert.ok(rank(verdict(joined, each)) >= Math.max(rank(verdict(a, each)), rank(verdict(b, each))), joined);
    });
    fc.assert(holds, seeded(500));
  });

  it('no input throws', () => {
    const pieces =
      `$( ) ( { } \${ [[ ]] (( " ' \` \\ <<E < > | & ; * ** [ ] , .. ~ / = $x -- -c -exec % @' # if then fi for in do done case esac
      cd eval sh sed awk jq git find xargs env cp ln tar npm pwsh cmd Remove-Item __proto__ constructor`.split(/\s+/);
    const soup = fc
      .array(one(...pieces, ' ', ' ', ' ', ' ', '\n', '\0'), { maxLength: 30, size: 'max' })
      .map((all) => all.join(''));
    const spaced = fc.array(one(...pieces), { maxLength: 8 }).map((all) => all.join(' '));
    const text = fc.oneof(soup, spaced, fc.string({ unit: 'binary' }));
    const holds = fc.property(
      text,
      text,
      one(...SHELLS),
      one('posix' as const, 'win32' as const),
      (each, entry, shell, platform) => {
        const lists = {
          allowedCommands: [entry],
          deniedCommands: [entry],
          pathDeny: [entry],
          commandMatching: 'parsed',
        };
        for (const action of [command(each, { shell }), { kind: 'delete', paths: [each] } as const]) {
          assert.ok(verdict(action, lists, { platform }).reasons.length > 0);
        }
      },
    );
    fc.assert(holds, seeded(2000));
  });
});
