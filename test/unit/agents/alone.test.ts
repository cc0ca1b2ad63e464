import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { AgentId } from '../../../src/agents/constants';
import { writeFiles } from '../../rig/files';
import { SILENT } from '../../support/replies';
import { Scratch } from '../../support/window';

describe('a hook with no window', () => {
  let scratch: Scratch;
  beforeEach(() => {
    scratch = new Scratch();
    const settings = { 'countersign.askCommands': ['git push'], 'countersign.deniedCommands': ['curl'] };
    writeFiles(scratch.folder, { '.vscode/settings.json': settings });
  });
  afterEach(() => scratch.remove());

  async function replyTo(agent: AgentId, command: string, fields = {}, env = {}) {
    const { stdout, stderr, status } = await scratch.hook(scratch.bash(command, fields), { agent, env }).ended;
    assert.deepEqual([status, stderr], [0, '']);
    return stdout === '' ? 'nothing' : JSON.parse(stdout).hookSpecificOutput.permissionDecision;
  }

  it('permits nothing, and denies what a limit denies', async () => {
    assert.deepEqual([await replyTo('claude', 'make'), await replyTo('claude', 'curl a.test')], ['nothing', 'deny']);
  });

  it("hands a limit's question to Claude Code only", async () => {
    assert.deepEqual([await replyTo('claude', 'git push'), await replyTo('codex', 'git push')], ['ask', 'deny']);
  });

  it("keeps the project's limits for a command that runs elsewhere", async () => {
    const env = { CLAUDE_PROJECT_DIR: scratch.folder };
    assert.equal(await replyTo('claude', 'curl a.test', { cwd: scratch.home }, env), 'deny');
  });

  it("keeps a repository's limits in a subfolder that has settings of its own", async () => {
    writeFiles(scratch.folder, { 'web/.vscode/settings.json': { 'countersign.stepLimit': 50 } });
    assert.equal(await replyTo('claude', 'curl a.test', { cwd: join(scratch.folder, 'web') }), 'deny');
  });

  it('denies an imitation of a confined command, which it cannot replace', async () => {
    assert.equal(await replyTo('claude', "~/.countersign/confine 0123456789ab 'make'"), 'deny');
  });

  it("leaves Codex's own question to Codex", async () => {
    const event = 'PermissionRequest';
    const payload = scratch.bash('git push', { hook_event_name: event });
    assert.deepEqual(await scratch.hook(payload, { agent: 'codex', event }).ended, SILENT);
  });
});
