import assert from 'node:assert/strict';
import { claudeRules, vscodeRules } from '../../../src/settings/setup/imported-rules';
import { combine, propose, type SetupInput } from '../../../src/settings/setup/proposal';
import { useScratch } from './scratch';

describe('setting up a policy', () => {
  const scratch = useScratch();

  const fromVscode: [string, unknown, object | undefined][] = [
    ['npm test', true, { allowedCommands: ['npm test'] }],
    ['rm', false, { askCommands: ['rm'] }],
    ['npm run db', { approve: false }, { askCommands: ['npm run db*'] }],
    ['/^git\\s+(status|log)\\b/', true, { allowedCommands: ['git status', 'git log'] }],
    ['/^\\.\\/gradlew .*$/', true, { allowedCommands: ['./gradlew *'] }],
    ['/^kubectl/', false, { askCommands: ['kubectl*'] }],
    ['/^npm test$/', true, undefined],
    ['/^git (?!push)/', true, undefined],
    ['/^pip3? list/', true, undefined],
    ['/^ls|cat/', true, undefined],
    ['/.*/', true, undefined],
    ['git *', true, undefined],
    ['make', { approve: true, matchCommandLine: true }, undefined],
  ];
  for (const [key, value, values] of fromVscode) {
    it(`${values ? 'carries' : 'leaves'} VS Code's ${key}`, () => {
      const [rule] = vscodeRules({ [key]: value });
      assert.deepEqual([rule.values, !rule.whyNot], [values, !!values]);
    });
  }

  const fromClaude: [string, string, object | undefined][] = [
    ['allow', 'Bash(npm run test:*)', { allowedCommands: ['npm run test'] }],
    ['allow', 'Bash(git diff *)', { allowedCommands: ['git diff'] }],
    ['ask', 'Bash(git push)', { askCommands: ['git push'] }],
    ['deny', 'Bash', { toolPermissions: { command: 'deny' } }],
    ['deny', 'Read(*.pem)', { pathDeny: ['**/*.pem'] }],
    ['deny', 'Read(//etc/ssl/**)', { pathDeny: ['/etc/ssl/**'] }],
    ['ask', 'Edit(/migrations/**)', { alwaysAskPaths: ['migrations/**'] }],
    ['allow', 'mcp__docs', { toolPermissions: { 'mcp__docs__*': 'allow' } }],
    ['allow', 'Bash(npm run build)', undefined],
    ['allow', 'Bash(git * main)', undefined],
    ['allow', 'Bash', undefined],
    ['allow', 'Edit(src/**)', undefined],
    ['allow', 'WebFetch(domain:example.com)', undefined],
  ];
  for (const [decision, text, values] of fromClaude) {
    it(`${values ? 'carries' : 'leaves'} Claude Code's ${decision} ${text}`, () => {
      const [rule] = claudeRules({ [decision]: [text] }, '');
      assert.deepEqual([rule.values, !rule.whyNot], [values, !!values]);
    });
  }

  /** What the careful start has, besides the basics. */
  function proposed(situation: Partial<SetupInput>) {
    const { suggestions, starts, notCarried } = propose({
      target: 'workspace',
      folder: scratch.path(),
      present: { commandMatching: 'parsed', allowReadOnlyCommands: true },
      autoApprove: {},
      claudeHome: scratch.path('home'),
      ...situation,
    });
    return {
      chosen: combine(starts.find(({ id }) => id === 'careful')!.chosen.map(({ values }) => values)),
      offered: suggestions.filter(({ caution }) => caution).map(({ label }) => label),
      left: notCarried.map(({ text }) => text),
    };
  }

  it('proposes parsed matching and read-only commands, and nothing that is there already', () => {
    scratch.write({ 'go.mod': '' });
    assert.deepEqual(proposed({ present: { allowedCommands: ['go vet', 'go build'] } }).chosen, {
      allowedCommands: ['go test'],
      commandMatching: 'parsed',
      allowReadOnlyCommands: true,
    });
  });

  it('leaves a permission whose exception cannot come with it', () => {
    const allow = ['Bash(git push:*)', 'Bash(git diff:*)', 'WebFetch'];
    scratch.write({
      '.claude/settings.json': { permissions: { allow, deny: ['Bash(git push * main)', 'WebFetch(domain:a.test)'] } },
    });
    assert.deepEqual(proposed({}), {
      chosen: { allowedCommands: ['git diff'] },
      offered: [],
      left: ['allow Bash(git push:*)', 'allow WebFetch', 'deny Bash(git push * main)', 'deny WebFetch(domain:a.test)'],
    });
  });

  it('leaves every command when a restriction could be about any, or a file is broken', () => {
    assert.deepEqual(proposed({ autoApprove: { workspace: { 'make a': true, '/--force/': false } } }).chosen, {});
    scratch.write({
      '.claude/settings.json': { permissions: { allow: ['Bash(make a:*)'] } },
      'home/settings.json': '{',
    });
    assert.deepEqual(proposed({}).left, ['line 1', 'allow Bash(make a:*)']);
  });

  it("respects VS Code's own exceptions, unless the person replaced them", () => {
    const autoApprove = { default: { '/^tree\\b.*-o\\b/': false, jq: false }, workspace: { tree: true, jq: true } };
    assert.deepEqual(proposed({ autoApprove }), {
      chosen: { allowedCommands: ['jq'] },
      offered: [],
      left: ['"tree": true'],
    });
  });

  it('does not by itself extend a rule to more people or projects, or choose a wide one', () => {
    scratch.write({
      'home/settings.json': { permissions: { allow: ['Bash(make mine:*)'], deny: ['Bash(make ours --all:*)'] } },
      '.claude/settings.json': { permissions: { allow: ['Bash(make ours:*)', 'Bash(python:*)'] } },
      '.claude/settings.local.json': { permissions: { allow: ['Bash(make here:*)'] } },
    });
    assert.deepEqual(proposed({}), {
      chosen: { allowedCommands: ['make ours'], deniedCommands: ['make ours --all'] },
      offered: ['allow Bash(make mine:*)', 'allow Bash(python:*)', 'allow Bash(make here:*)'],
      left: [],
    });
    assert.deepEqual(proposed({ target: 'user' }).chosen.allowedCommands, ['make mine']);
  });

  it('offers the sandbox only where the machine can run it', () => {
    const input = {
      target: 'user',
      folder: undefined,
      present: {},
      autoApprove: {},
      claudeHome: scratch.path(),
    } as const;
    const proposed = (canConfine: boolean) => {
      const values = combine(propose({ ...input, canConfine }).suggestions.map((each) => each.values));
      return [values.sandbox, values.allowSandboxedCommands];
    };
    assert.deepEqual(
      [proposed(true), proposed(false)],
      [
        [true, true],
        [undefined, undefined],
      ],
    );
  });
});
