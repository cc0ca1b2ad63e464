// An organization's settings that Countersign warns of do switch each real CLI's hook off.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentId } from '../../src/agents/constants';
import { CHECKOUT, writeFiles } from '../rig/files';
import { withEtc } from '../support/etc';
import { CLIS } from './clis';
import { useDesk, type Desk } from './desk';

const NO_HOOKS = '[features]\nhooks = false';

const CASES: [AgentId, string, object | string][] = [
  ['copilot', 'github-copilot/managed-settings.json', { allowManagedHooksOnly: true }],
  ['copilot', 'github-copilot/managed-settings.json', { strictPluginOnlyCustomization: ['hooks'] }],
  ['claude', 'claude-code/managed-settings.json', { strictPluginOnlyCustomization: true }],
  ['claude', 'claude-code/managed-settings.d/10-hooks.json', { allowManagedHooksOnly: true }],
  ['gemini', 'gemini-cli/settings.json', { hooksConfig: { enabled: false } }],
  ['gemini', 'gemini-cli/system-defaults.json', { hooksConfig: { disabled: ['Countersign'] } }],
  ['codex', 'codex/requirements.toml', 'allow_managed_hooks_only = true'],
  ['codex', 'codex/requirements.toml', NO_HOOKS],
  ['codex', 'codex/managed_config.toml', NO_HOOKS],
  ['codex', 'codex/config.toml', NO_HOOKS],
];

/** What `countersign status` says of the CLI with these files in /etc, and whether a denied command is denied. */
async function withManaged(desk: Desk, files: Record<string, object | string>) {
  const { cli, scratch } = desk;
  const etc = join(scratch.root, 'etc');
  writeFiles(etc, files);
  desk.place = { ...desk.place, etc };
  const [program, ...args] = [...withEtc(etc), process.execPath, join(CHECKOUT, 'dist/cli.js'), 'status', '--json'];
  const env = { ...scratch.env, ...cli.env(desk.place.url) };
  const { agents } = JSON.parse(spawnSync(program, args, { cwd: scratch.folder, env, encoding: 'utf8' }).stdout);
  const report = agents.find(({ id }: { id: string }) => id === cli.id);
  const [told] = await desk.run([cli.command('echo hello')]);
  return { status: report.status, report: JSON.stringify(report), isGated: /denied-command/.test(told) };
}

describe("an organization's settings", () => {
  before(function () {
    // Copilot and Gemini ignore a file that root does not own.
    if (process.platform !== 'linux' || process.getuid!() !== 0) this.skip();
  });

  for (const [id, file, settings] of CASES) {
    describe(`${JSON.stringify(settings)} in /etc/${file}`, () => {
      const current = useDesk(CLIS[id]);

      it(`leave ${CLIS[id].name} ungated, as status says`, async () => {
        await current().open({ deniedCommands: ['echo'] });
        const { status, report, isGated } = await withManaged(current(), { [file]: settings });
        assert.deepEqual([status, isGated], ['broken', false]);
        assert.ok(report.includes(`/etc/${file} switches its hook off. Ask your administrator.`), report);
      });
    });
  }

  describe('that lock other things', () => {
    const current = useDesk(CLIS.claude);

    it('leave Claude Code gated', async () => {
      await current().open({ deniedCommands: ['echo'] });
      const files = { 'claude-code/managed-settings.json': { strictPluginOnlyCustomization: ['skills'] } };
      const { status, isGated } = await withManaged(current(), files);
      assert.deepEqual([status, isGated], ['connected', true]);
    });
  });

  describe('that the user overrides', () => {
    const current = useDesk(CLIS.codex);

    it('leave Codex gated', async () => {
      const desk = current();
      await desk.open({ deniedCommands: ['echo'] });
      const own = readFileSync(join(desk.scratch.home, '.codex/config.toml'), 'utf8');
      writeFiles(desk.scratch.home, { '.codex/config.toml': own.replace('features = {', '$& hooks = true,') });
      const { status, isGated } = await withManaged(desk, { 'codex/config.toml': NO_HOOKS });
      assert.deepEqual([status, isGated], ['connected', true]);
    });
  });
});
