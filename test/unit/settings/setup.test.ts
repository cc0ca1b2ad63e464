import assert from 'node:assert/strict';
import { autoApproveOnDisk } from '../../../src/settings/setup/import/auto-approve';
import { combine, propose, type SetupInput } from '../../../src/settings/setup/proposal';
import { useScratch } from './scratch';

describe('setting up a policy', () => {
  const scratch = useScratch();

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
    const allow = ['Bash(curl:*)', 'Bash(sh -n:*)', 'WebFetch'];
    scratch.write({
      '.claude/settings.json': {
        permissions: { allow, ask: ['WebFetch(domain:a.test)'], deny: ['Bash(curl * | sh*)'] },
      },
    });
    assert.deepEqual(proposed({}), {
      chosen: { allowedCommands: ['curl'] },
      offered: [],
      left: ['allow Bash(sh -n:*)', 'allow WebFetch', 'ask WebFetch(domain:a.test)', 'deny Bash(curl * | sh*)'],
    });
  });

  it('leaves every permission when a restriction could be about any, or a file is broken or too long', () => {
    assert.deepEqual(proposed({ autoApprove: { workspace: { 'make a': true, '/--(?!dry)/': false } } }).chosen, {});
    scratch.write({
      '.claude/settings.json': { permissions: { allow: ['Bash(make a:*)', 'mcp__db'] } },
      'home/settings.json': '{',
    });
    assert.deepEqual(proposed({}).left, ['line 1', 'allow Bash(make a:*)', 'allow mcp__db']);
    scratch.write({ 'home/settings.json': { permissions: { deny: Array(2001).fill('Bash(a)') } } });
    assert.deepEqual(proposed({}).left, ['all of it', 'allow Bash(make a:*)', 'allow mcp__db']);
  });

  it("brings VS Code's own exceptions along, unless the person replaced them or they are risky here", () => {
    const workspace = { date: true, jq: true, sed: true, '/^git (status|log)\\b/': true };
    assert.deepEqual(proposed({ autoApprove: { ...autoApproveOnDisk(undefined), workspace } }), {
      chosen: {
        allowedCommands: ['date', 'jq', { regex: '^git (status|log)\\b' }],
        askCommands: [{ regex: '^date\\b.*\\s(-s|--set)\\b' }],
      },
      offered: [],
      left: ['"sed": true'],
    });
  });

  it("does not choose a script or a git command that the project's rules stop", () => {
    scratch.write({
      'package.json': { scripts: { build: 'a', 'build:min': 'a' } },
      '.claude/settings.json': { permissions: { deny: ['Bash(npm run *:min)'], ask: ['Bash(git commit:*)'] } },
    });
    const { chosen, offered } = proposed({});
    assert.deepEqual([chosen.allowedCommands, offered], [['npm run build'], ['npm run build:min']]);
    const input = { target: 'workspace', present: {}, autoApprove: {}, claudeHome: scratch.path('home') } as const;
    const [recommended] = propose({ ...input, folder: scratch.path() }).starts;
    const allowed = combine(recommended.chosen.map(({ values }) => values)).allowedCommands;
    assert.deepEqual([allowed?.includes('git add'), allowed?.includes('git commit')], [true, false]);
  });

  it('does not choose all MCP servers, or a read-only path that builds in the sandbox must write', () => {
    const permissions = { allow: ['mcp__*', 'mcp__*__get'], deny: ['Edit(./package-lock.json)', 'Edit(/docs/**)'] };
    scratch.write({ '.claude/settings.json': { permissions } });
    const { chosen, offered } = proposed({ canConfine: true });
    assert.deepEqual(offered, ['allow mcp__*', 'allow mcp__*__get', 'deny Edit(./package-lock.json)']);
    assert.deepEqual([chosen.readOnlyPaths, chosen.toolPermissions], [['docs/**'], undefined]);
  });

  it('does not by itself import a rule for a tool that would lift the restriction of its kind', () => {
    const permissions = { allow: ['mcp__db__query', 'WebSearch'], ask: ['mcp__db__drop', 'WebFetch', 'Write'] };
    scratch.write({ '.claude/settings.json': { permissions } });
    const { chosen, offered } = proposed({ present: { toolPermissions: { mcp: 'deny', network: 'ask' } } });
    assert.deepEqual(chosen.toolPermissions, { WebFetch: 'ask', Write: 'ask' });
    assert.deepEqual(offered, ['allow mcp__db__query', 'allow WebSearch', 'ask mcp__db__drop']);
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
