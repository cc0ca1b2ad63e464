import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { type Action, SHELLS } from '../../../src/policy/action';
import { decide } from '../../../src/policy/decide';
import { effectsOf } from '../../../src/policy/effects';
import { DECISIONS, type Verdict } from '../../../src/policy/verdict';
import { policyFrom } from '../../../src/settings/policy';
import { command, useWorkspace } from '../../support/workspace';

const seeded = (numRuns: number) => ({ seed: Number(process.env.SEED ?? 3), numRuns });
const rank = ({ decision }: Verdict) => DECISIONS.indexOf(decision);
const one = fc.constantFrom;

describe('properties of decide', function () {
  this.timeout(120_000);
  const { verdict, root, context } = useWorkspace();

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

  it('reports every program that real bash runs and every file that it writes, or does not allow the script', function () {
    const bash = ['/bin/bash', '/usr/bin/bash'].find((each) => fs.existsSync(each));
    if (!bash) return this.skip();
    // The only programs on PATH note their own name. Scripts write only below the scratch folder.
    const [bin, log, top] = ['bin', 'ran.log', 'scratch'].map((name) => path.join(root, name));
    const folder = path.join(top, 'workspace');
    fs.mkdirSync(bin);
    for (const name of ['alpha', 'beta', 'gamma'])
      fs.writeFileSync(path.join(bin, name), `#!${bash}\necho ${name} >> '${log}'\n[ ${name} != beta ]\n`, {
        mode: 0o755,
      });
    const policy = policyFrom(
      {
        approvalMode: 'autoEdits',
        commandMatching: 'parsed',
        allowReadOnlyCommands: true,
        allowedCommands: ['alpha', 'beta', 'eval', 'command'],
      },
      { folder },
    );

    const name = one(
      'alpha',
      'alpha',
      'beta',
      'beta',
      'echo',
      "'alpha'",
      'be\\ta',
      'al"ph"a',
      'command alpha',
      'CI=1 beta',
      'gamma',
      '$v',
    );
    const target = one(
      'a',
      'sub/b',
      '"c d"',
      "e'f'",
      '"$v"',
      'x$v',
      'se*',
      '{g,}',
      '$PWD/h',
      '~/i',
      'j\\ k',
      '\\~',
      '$"l"',
      "$'m\\x6e'",
      '/dev/null',
    );
    const { script } = fc.letrec<{ script: string; word: string; simple: string }>((tie) => ({
      word: fc.oneof(
        { maxDepth: 2 },
        one('w', '"a; gamma"', "'$(gamma)'", '\\;', '\\$\\(gamma\\)', 'a#b', '$v'),
        fc
          .tuple(one('$( X\n)', '"$( X\n)"', '"${v:-$( X\n)}"', '{a,"$( X\n)"}', '[a$( X\n)]'), tie('simple'))
          .map(([form, inner]) => form.replace('X', () => inner)),
      ),
      simple: fc
        .tuple(
          name,
          tie('word'),
          fc.option(fc.tuple(one('>', '>>', '2>', '&>', '>|', '<>', '>&'), target), { freq: 3 }),
        )
        .map(([first, word, redirect]) => [first, word, ...(redirect ?? [])].join(' ')),
      script: fc.oneof(
        { maxDepth: 3 },
        tie('simple'),
        one(
          'cd sub',
          'cd missing',
          'cd sub > n',
          'alpha `beta`',
          'eval "cd sub"',
          "alpha <<'E'\n$(gamma)\nE\n:",
          'alpha <<E\n$(beta > o)\nE\n:',
          'exit',
          'break',
          'continue',
          'cd sub < missing',
        ),
        {
          weight: 4,
          arbitrary: fc
            .tuple(
              one(
                'X; Y',
                'X && Y',
                'X || Y',
                'X | Y',
                '( X ); Y',
                '{ X; } > p; Y',
                '! { X; } && Y',
                'if X; then Y; fi',
                'if X; then :; else Y; fi',
                'for v in q r; do X; done; Y',
                'for v in s*; do X; Y; done',
                'X # gamma\nY',
              ),
              tie('script'),
              tie('script'),
            )
            .map(([form, x, y]) => form.replace(/[XY]/g, (letter) => (letter === 'X' ? x : y))),
        },
      ),
    }));

    let allowed = 0;
    const holds = fc.property(script, (text) => {
      fs.rmSync(top, { recursive: true, force: true });
      fs.mkdirSync(path.join(folder, 'sub/sub'), { recursive: true });
      for (const each of [log, path.join(folder, 'seen')]) fs.writeFileSync(each, '');
      const machine = { ...context, home: folder };
      if (decide(command(text), policy, machine).decision !== 'allow') return;
      allowed++;
      const { parts } = effectsOf(command(text), policy, machine);
      spawnSync(bash, ['--norc', '-c', text], {
        cwd: folder,
        env: { PATH: bin, HOME: folder },
        input: '',
        timeout: 20_000,
      });
      for (const ran of fs.readFileSync(log, 'utf8').split('\n').filter(Boolean)) {
        assert.ok(ran !== 'gamma' && parts.some(({ words }) => words[0] === ran), `${ran} ran`);
      }
      const reported = parts.flatMap(({ writes }) => writes.map((write) => write.path));
      for (const entry of fs
        .readdirSync(top, { recursive: true, encoding: 'utf8' })
        .map((each) => path.join(top, each))) {
        const stats = fs.statSync(entry);
        if (stats.isFile() && (stats.size > 0 || !entry.endsWith('/seen')))
          assert.ok(reported.includes(entry), `${entry} was written`);
      }
    });
    const options = seeded(Number(process.env.RUNS ?? 500));
    fc.assert(holds, options);
    assert.ok(allowed > options.numRuns / 5, `Only ${allowed} scripts were allowed, too few to show anything.`);
  });
});
