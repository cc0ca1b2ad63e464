// The build inlines what the policy takes from the descriptors, so all but the window are tested as built.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { AGENT_IDS } from '../../../src/agents/constants';
import { AGENTS } from '../../../src/connect/agents';
import type { Verdict } from '../../../src/policy/verdict';
import { INSTALLATION, Scratch } from '../../support/window';

describe("every agent's hook file is protected", () => {
  let scratch: Scratch;
  let files: string[];
  beforeEach(() => {
    scratch = new Scratch();
    files = AGENT_IDS.map((id) => join(scratch.folder, AGENTS[id].home.folder, AGENTS[id].hooks.file));
    const others = ['opencode.jsonc', '.opencode/plugin/a.ts', '.opencode/tools/a.ts', '.cursor/mcp.json'];
    files.push(...others.map((name) => join(scratch.folder, name)));
  });
  afterEach(() => scratch.remove());

  const dist = (name: string) => join(INSTALLATION.extension, 'dist', name);
  const payload = (file_path: string) =>
    scratch.bash('', { tool_name: 'Write', tool_input: { file_path, content: '' } });
  const assertProtected = (verdicts: Verdict[]) =>
    assert.deepEqual(
      verdicts.map(({ decision, reasons }) => [decision, reasons[0].rule]),
      files.map(() => ['ask', 'protected-path']),
    );

  it('in a window', async () => {
    const window = await scratch.openWindow({ settings: { approvalMode: 'autoAll' } });
    for (const file of files) await Promise.all([window.call(payload(file)), window.answer({ decision: 'deny' })]);
    assertProtected(window.records.map(({ verdict }) => verdict));
  });

  it('by the hook with no window', async () => {
    for (const { stdout } of await Promise.all(files.map((file) => scratch.hook(payload(file)).ended))) {
      assert.match(stdout, /"permissionDecision":"ask".*holds an agent's hooks or settings/);
    }
  });

  it('in `countersign check`', () => {
    const input = files.map((file) => JSON.stringify({ kind: 'write', path: file })).join('\n');
    const options = { input, cwd: scratch.folder, env: scratch.env, encoding: 'utf8' } as const;
    const { stdout } = spawnSync(process.execPath, [dist('cli.js'), 'check', '--json', '--batch', '-'], options);
    const lines = stdout.trim().split('\n');
    assertProtected(lines.map((line) => JSON.parse(line)));
  });

  it('in the library', () => {
    const { decide, policyFrom } = createRequire(__filename)(dist('index.js'));
    const policy = policyFrom({ approvalMode: 'autoAll' }, { folder: scratch.folder });
    assertProtected(files.map((file) => decide({ kind: 'write', paths: [file] }, policy, { home: scratch.home })));
  });
});
