import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { decide } from '../../../src/policy/decide';
import type { Decision } from '../../../src/policy/verdict';
import { autoApproveOnDisk, RISKY_HERE } from '../../../src/settings/setup/import/auto-approve';
import { claudeRules } from '../../../src/settings/setup/import/claude-rules';
import { importedRules } from '../../../src/settings/setup/import/imported-rules';
import { vscodeRules } from '../../../src/settings/setup/import/vscode-rules';
import { combine, includes } from '../../../src/settings/setup/proposal';
import { claudeDecides, vscodeDecides } from '../../support/other-tools';
import { WINDOWS } from '../../support/platform';
import { useWorkspace } from '../../support/workspace';

const allowed = (...allowedCommands: unknown[]) => ({ allowedCommands });
const asked = (...askCommands: unknown[]) => ({ askCommands });
const denied = (...deniedCommands: unknown[]) => ({ deniedCommands });

/** What a rule becomes, or why it is left. */
function check({ values, whyNot }: { values?: object; whyNot?: string }, expected: object | undefined): void {
  if (expected instanceof RegExp) assert.match(values ? 'carried' : (whyNot ?? ''), expected);
  else assert.deepEqual([values, whyNot], [expected, undefined]);
}

describe('importing rules', () => {
  const line = (approve: boolean) => ({ approve, matchCommandLine: true });
  const fromVscode: [string, unknown, object][] = [
    ['npm test', true, allowed('npm test')],
    ['npm run test', true, allowed({ regex: '^npm run test\\b' })],
    ['.tools/bin/', true, allowed({ regex: '^(\\./)?\\.tools/bin/\\b' })],
    ['rm', false, asked('rm')],
    ['npm run db', { approve: false }, asked('npm run db*')],
    ['/^git\\s+(status|log)\\b/', true, allowed({ regex: '^git\\s+(status|log)\\b' })],
    ['/^Get-Item/ig', true, allowed({ regex: '(?i)^Get-Item' })],
    ['/^rm -r \\.\\/out$/', line(true), allowed({ exact: 'rm -r ./out' })],
    ['/\\.ps1/i', line(false), asked({ regex: '(?i)\\.ps1' })],
    ['/.*/', true, allowed('*')],
    ['/^make && make test$/', line(true), /several commands/],
    ['/curl.*\\| *sh/', line(false), /several commands/],
    ['/^git (?!push)/', true, /looks ahead/],
    ['/^a\\z/', true, /reads it differently/],
    ['/(?i)^make/', true, /ignores it too/],
    ['/a*/', true, /ignores it too/],
    ['git *', true, /plain text/],
  ];
  for (const [key, value, expected] of fromVscode) {
    it(`${expected instanceof RegExp ? 'leaves' : 'carries'} VS Code's ${key}`, () =>
      check(vscodeRules({ [key]: value })[0], expected));
  }

  const fromClaude: [string, string, object | undefined][] = [
    ['allow', 'Bash(npm run test:*)', allowed('npm run test')],
    ['allow', 'Bash(git diff *)', allowed('git diff')],
    ['allow', 'Bash(./scripts/:*)', allowed('./scripts/*')],
    ['allow', 'Bash(npm run build 2>&1)', allowed({ exact: 'npm run build' })],
    ['allow', 'Bash(node -e "a\\(\\); b")', allowed({ exact: 'node -e "a(); b"' })],
    ['allow', 'Bash(git * main)', allowed({ glob: 'git * main' })],
    ['allow', 'Bash', allowed('*')],
    ['ask', 'Bash(git push)', asked({ exact: 'git push' })],
    ['deny', 'Bash(echo x > /etc/*)', denied({ glob: 'echo x > /etc/*' })],
    ['deny', 'PowerShell(gc *.env)', denied({ regex: '(?i)^gc .*\\.env$' })],
    ['deny', 'Bash', { toolPermissions: { command: 'deny' } }],
    ['allow', 'Bash(cd web && make)', /several commands/],
    ['allow', 'Bash(make > log)', /redirect/],
    ['allow', "Bash(git commit -m ' *)", /quote/],
    ['allow', 'Bash(make $TARGET)', /not known until it runs/],
    ['allow', 'Read(~/notes/**)', undefined],
    ['deny', 'Read(*.pem)', { pathDeny: ['**/*.pem'] }],
    ['deny', 'Read(//etc/ssl/*)', { pathDeny: ['/etc/ssl/**'] }],
    ['deny', 'Read(//c/keys/**)', { pathDeny: [WINDOWS ? 'c:/keys/**' : '/c/keys/**'] }],
    ['deny', 'Bash(run_in_background:true)', /parameter/],
    ['ask', 'Bash(dangerouslyDisableSandbox:*)', /parameter/],
    ['deny', 'Bash(timeout:*)', denied('timeout')],
    ['deny', 'Read(./key*)', { pathDeny: ['key*{,/**}'] }],
    ['ask', 'Edit(/migrations/**)', { alwaysAskPaths: ['migrations/**'] }],
    ['deny', 'Edit(gen/**)', { readOnlyPaths: ['**/gen/**'] }],
    ['allow', 'Edit(src/**)', { allowedEdits: ['src/**'] }],
    ['allow', 'Edit(*.md)', { allowedEdits: ['**/*.md'] }],
    ['allow', 'Edit(~/notes/**)', /only in the workspace/],
    ['allow', 'Edit({a,b}/**)', /No setting/],
    ['allow', 'WebFetch(domain:example.com)', { allowedHosts: ['example.com'] }],
    ['deny', 'WebFetch(domain:*.example.com)', { deniedHosts: ['*.example.com'] }],
    ['allow', 'mcp__docs', { toolPermissions: { 'mcp__docs__*': 'allow' } }],
    ['allow', 'Agent', { toolPermissions: { child: 'allow' } }],
    ['allow', 'Monitor', /No setting/],
  ];
  for (const [decision, text, expected] of fromClaude) {
    it(`${expected instanceof RegExp ? 'leaves' : 'carries'} Claude Code's ${decision} ${text}`, () =>
      check(claudeRules({ [decision]: [text] }, '')[0], expected));
  }

  it('knows when a policy already has a rule', () => {
    const all = { allowedCommands: ['npm test', { glob: 'a *b' }], pathDeny: ['x'] };
    const inside = [allowed({ exact: 'npm test -w' }), allowed({ glob: 'a *b' }), { pathDeny: ['x'] }];
    const outside = [allowed('npm'), allowed('npm test*'), allowed({ regex: 'npm test' }), denied('npm test')];
    assert.deepEqual(
      [...inside, ...outside].filter((some) => includes(all, some as never)),
      inside,
    );
  });

  describe('against what the other tool decides', () => {
    const { root, folder, context, policy: policyOf, verdict } = useWorkspace(['.claude/settings.json']);
    const one = fc.constantFrom;
    const program = one('tool', 'tool-x', 'toolbox', 'bin/a', 'date', 'git log', 'git branch', 'npm run');
    const words = fc.array(one('a', 'ab', 'a:b', 'a/b', 'A', '-s', '-d', '--output=o', '"a b"'), { maxLength: 2 });
    const command = fc.tuple(program, words).map((each) => each.flat().join(' '));
    const commands = fc.sample(command, { seed: 1, numRuns: 60 });
    const settings = { seed: 2, numRuns: Number(process.env.RUNS ?? 100) };

    /** Returns how many commands were allowed, since a policy that allows none is never wider. */
    function compare(autoApprove: object, original: (command: string) => Decision | undefined): number {
      const rules = importedRules({ target: 'workspace', folder, present: {}, autoApprove, claudeHome: root });
      const policy = { ...combine(rules.flatMap(({ values }) => values ?? [])), commandMatching: 'parsed' };
      const inForce = policyOf(policy);
      return commands.filter((text) => {
        const ours = decide({ kind: 'command', command: text }, inForce, context).decision;
        // The other tools see quotes, and the same command can be written without them.
        const theirs = original(text) ?? (ours === 'allow' ? original(text.replaceAll('"a b"', 'a\\ b')) : undefined);
        if (ours === 'allow' || theirs === 'deny')
          assert.equal(ours, theirs, `${text} under ${JSON.stringify(policy)}`);
        return ours === 'allow';
      }).length;
    }

    it('allows nothing that Claude Code would not, and denies all that it would', () => {
      const shapes = one('%', '%:*', '% *', '%*', '%/:*', '%::*', '% * a', '% *:b', '*%*', '* -s', '% | a', '% "a*"');
      const rule = fc
        .tuple(shapes, fc.oneof(program, command))
        .map(([shape, text]) => `Bash(${shape.replace('%', text)})`);
      const list = (maxLength: number) => fc.array(rule, { maxLength });
      let count = 0;
      const property = fc.property(fc.record({ allow: list(8), ask: list(2), deny: list(2) }), (permissions) => {
        fs.writeFileSync(path.join(folder, '.claude/settings.json'), JSON.stringify({ permissions }));
        count += compare({}, (text) => claudeDecides(permissions, text));
      });
      fc.assert(property, settings);
      assert.ok(count > 200, `${count}`);
    });

    it('allows nothing that VS Code would not', () => {
      fs.writeFileSync(path.join(folder, '.claude/settings.json'), '{}');
      const shapes = one(
        '%',
        '%',
        '% ',
        '%/',
        '/^%/',
        '/^%$/',
        '/^%\\b/i',
        '/%/',
        '/^% (?!a)/',
        '/^% \\S+$/',
        '/^%.*-s/',
      );
      const key = fc.tuple(shapes, fc.oneof(program, command)).map(([shape, text]) => shape.replace('%', text));
      const defaults = {
        ...(autoApproveOnDisk(undefined).default as object),
        ...Object.fromEntries(RISKY_HERE.map((each) => [each, false])),
      };
      let count = 0;
      const property = fc.property(fc.dictionary(key, one(true, true, false), { maxKeys: 8 }), (workspace) => {
        count += compare({ default: defaults, workspace }, (text) =>
          vscodeDecides({ ...defaults, ...workspace }, text),
        );
      });
      fc.assert(property, settings);
      assert.ok(count > 200, `${count}`);
    });

    it("asks about the flags for which VS Code's defaults are not imported", () => {
      const texts = [
        ...['log --output=a', 'show --output a', 'grep -iOvi a', 'grep --open-files-in-pager a'].map(
          (rest) => `git ${rest}`,
        ),
        ...['delete', 'fprint a', 'fprintf a b', 'fls a'].map((rest) => `find src -${rest}`),
        ...['exec', 'execdir', 'ok', 'okdir'].map((flag) => `find src -${flag} true \\;`),
        ...['rg --pre a b src', 'rg --hostname-bin a b src', 'tree -o a'],
      ];
      const policy = { commandMatching: 'parsed', allowedCommands: ['*'] };
      assert.deepEqual(
        texts.filter((text) => verdict(text, policy).decision === 'allow'),
        [],
      );
      assert.deepEqual(
        RISKY_HERE.filter((key) => !texts.some((text) => vscodeDecides({ [key]: false }, text))),
        [],
      );
    });
  });
});
