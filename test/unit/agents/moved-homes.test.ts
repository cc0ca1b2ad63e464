import assert from 'node:assert/strict';
import { join } from 'node:path';
import { encodeRequest, requestDecoder } from '../../../src/bridge/wire';
import { connect } from '../../../src/connect/connect';
import { slashed } from '../../support/platform';
import { Scratch } from '../../support/window';

describe("an agent's moved home", () => {
  let scratch: Scratch;
  beforeEach(() => void (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  async function isDenied(file: string, env = {}) {
    const { stdout } = await scratch.hook(scratch.bash(`cat ${slashed(file)}`), { env }).ended;
    return /is a denied path/.test(stdout);
  }

  for (const hasWindow of [true, false]) {
    describe(hasWindow ? 'in a window' : 'with no window', () => {
      beforeEach(() => hasWindow && scratch.openWindow({ settings: { approvalMode: 'autoAll' } }));

      it("counts when only the agent's process has the variable", async () => {
        const file = join(scratch.root, 'started/moved/.credentials.json');
        assert.equal(await isDenied(file), false);
        assert.ok(await isDenied(file, { CLAUDE_CONFIG_DIR: join(file, '..') }));
        assert.ok(await isDenied(file, { CLAUDE_CONFIG_DIR: 'moved', CLAUDE_PROJECT_DIR: join(file, '../..') }));
      });

      it('counts when only the connections record it', async () => {
        const env = { CODEX_HOME: join(scratch.root, 'a'), COPILOT_HOME: join(scratch.root, 'b') };
        const files = [join(env.CODEX_HOME, 'auth.json'), join(env.COPILOT_HOME, 'mcp-secrets/a')];
        assert.equal(await isDenied(files[0]), false);
        for (const agent of ['codex', 'copilot'] as const) connect(agent, { home: scratch.home, env });
        for (const file of files) assert.ok(await isDenied(file), file);
      });
    });
  }

  it('travels in a version 1 request, whose first line stays within what 0.1.0 reads', () => {
    const head = { id: 'a', agent: 'claude', event: 'PreToolUse' } as const;
    const pathOverrides = [
      ['KUBECONFIG', '/é'.repeat(1500)],
      ['CODEX_HOME', '/m'],
    ] as const;
    const request = encodeRequest({ ...head, pathOverrides }, Buffer.from('{}'));
    assert.equal(JSON.parse(request.toString().split('\n')[0]).version, 1);
    assert.deepEqual(requestDecoder()(request), { ...head, payload: {}, pathOverrides: [pathOverrides[1]] });

    const sent = (more: object) => Buffer.from(`${JSON.stringify({ version: 1, ...head, bytes: 2, ...more })}\n{}`);
    assert.deepEqual(requestDecoder()(sent({})), { ...head, payload: {} });
    assert.throws(() => requestDecoder()(sent({ pathOverrides: [[1]] })), /garbled/);
  });
});
