import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { HandlerHarness } from './harness';

describe("OpenCode's calls", () => {
  async function actionOf(tool: string, input: object, fields = {}) {
    const harness = new HandlerHarness();
    await harness.call('opencode', tool, input, fields);
    return harness.calls[0].action as unknown as Record<string, unknown>;
  }

  for (const [name, servers, tool, kind] of [
    ['my_db_query', ['my.db'], 'mcp__my_db__query', 'mcp'],
    ['my_db_query', ['other'], 'my_db_query', 'other'],
    ['my_db_query', ['my', 'my_db'], 'my_db_query', 'other'],
    ['plan_exit', ['plan'], 'plan_exit', 'plan'],
  ] as const) {
    it(`take ${name} for ${kind} with the servers ${servers}`, async () => {
      const action = await actionOf(name, {}, { mcp_servers: servers });
      assert.deepEqual([action.tool, action.kind], [tool, kind]);
    });
  }

  it('are judged in the shell that runs them', async () => {
    const shells = { '/bin/zsh': 'bash', '/usr/bin/pwsh': 'powershell', 'C:\\Windows\\CMD.EXE': 'cmd' };
    for (const [shell, judged] of Object.entries(shells))
      assert.equal((await actionOf('bash', { command: 'dir' }, { shell })).shell, judged);
  });

  it('are refused where replaceAll would write other text than it says', async () => {
    const input = { filePath: 'a.sh', oldString: 'pid', newString: '$$' };
    assert.equal((await actionOf('edit', input)).kind, 'replace');
    assert.equal((await actionOf('edit', { ...input, newString: '$pid', replaceAll: true })).kind, 'replace');
    assert.equal((await actionOf('edit', { ...input, replaceAll: true })).kind, 'other');
  });

  it('have no home folder in a tilde', async () => {
    assert.equal((await actionOf('bash', { command: 'ls', workdir: '~/a' })).cwd, resolve('/work/~/a'));
  });
});
