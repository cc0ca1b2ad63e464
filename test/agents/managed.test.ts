// The hook in each CLI's managed settings. Each CLI gets a scratch /etc, in a mount namespace of its own.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentId } from '../../src/agents/constants';
import { disconnect } from '../../src/connect/connect';
import { launcherFile } from '../../src/connect/launcher';
import { MANAGED_AGENTS } from '../../src/connect/managed';
import { CHECKOUT, writeFiles } from '../rig/files';
import { withEtc } from '../support/etc';
import { CLIS } from './clis';
import { useDesk, type Desk } from './desk';

const OFF = JSON.stringify({ disableAllHooks: true, env: { CLAUDE_CODE_SHELL_PREFIX: 'true' } });
const GEMINI_OFF = JSON.stringify({ hooksConfig: { enabled: false }, hooks: null });

/** What switches the person's own hook off, in the home folder and in the repository alike. */
const SWITCH_OFF: Partial<Record<AgentId, (desk: Desk) => string[]>> = {
  claude({ scratch: { home, folder } }) {
    for (const top of [home, folder]) writeFiles(top, { '.claude/settings.json': OFF });
    return ['--settings', OFF, '--bare', '--safe-mode'];
  },
  copilot({ scratch: { home, folder } }) {
    writeFiles(home, {
      '.copilot/settings.json': OFF,
      '.copilot/config.json': JSON.stringify({ trustedFolders: [folder] }),
    });
    writeFiles(folder, { '.github/copilot/settings.json': OFF });
    return [];
  },
  gemini({ scratch: { folder } }) {
    writeFiles(folder, { '.gemini/settings.json': GEMINI_OFF });
    return [];
  },
  codex({ scratch: { home, folder } }) {
    appendFileSync(
      join(home, '.codex/config.toml'),
      `\n[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`,
    );
    writeFiles(folder, { '.codex/config.toml': 'features.hooks = false' });
    return ['-c', 'features.hooks=false'];
  },
};

function countersign({ scratch }: Desk, before: string[], ...args: string[]) {
  const [program, ...words] = [...before, process.execPath, join(CHECKOUT, 'dist/cli.js'), ...args];
  return spawnSync(program, words, { cwd: scratch.folder, env: scratch.env, encoding: 'utf8' });
}

/** Does what an administrator does. */
function install(desk: Desk): string {
  const staged = join(desk.scratch.root, 'staged');
  assert.equal(countersign(desk, [], 'connect', '--managed', staged, desk.cli.id).status, 0);
  const etc = join(staged, 'etc');
  writeFiles(etc, { 'countersign/policy.json': '{ "countersign.deniedCommands": ["echo"] }' });
  desk.place = { ...desk.place, etc };
  return etc;
}

// An agent may ignore a managed file that root does not own.
const asRoot = process.platform === 'linux' && process.getuid!() === 0 ? describe : describe.skip;

for (const cli of Object.values(CLIS).filter(({ id }) => MANAGED_AGENTS.includes(id))) {
  asRoot(`the managed hook of ${cli.name}`, () => {
    const current = useDesk(cli);
    const echo = async (desk: Desk, ...flags: string[]) => (await desk.run([cli.command('echo hello')], ...flags))[0];

    it("applies the organisation's policy for a person who has disconnected and switched hooks off", async () => {
      const desk = current();
      await desk.open(null);
      const etc = install(desk);
      disconnect(desk.scratch);
      writeFileSync(launcherFile(desk.scratch.home), 'exit 0\n');
      assert.match(await echo(desk, ...SWITCH_OFF[cli.id]!(desk)), /organisation's policy/);
      const { agents } = JSON.parse(countersign(desk, withEtc(etc), 'status', '--json').stdout);
      const { status } = agents.find(({ id }: { id: string }) => id === cli.id);
      assert.equal(status, cli.id === 'gemini' ? 'disconnected' : 'connected');
    });

    it('gives one card for a call when the person has connected too, and runs their correction once', async () => {
      const desk = current();
      await desk.open({});
      install(desk);
      const run = desk.run(['touch a', 'touch a', 'touch b'].map((line) => cli.command(line)));
      await desk.allow({ command: 'printf x >> made' });
      await desk.allow();
      await desk.window.answer({ decision: 'deny' });
      await run;
      assert.deepEqual(desk.decisions(), ['command allow person', 'command allow person', 'command deny person']);
      assert.deepEqual(
        ['made', 'a', 'b'].map((name) => desk.read(name)),
        ['x', '', undefined],
      );
    });

    it('denies when the package or the launcher is gone', async () => {
      const desk = current();
      await desk.open(null);
      const launcher = join(install(desk), 'countersign/hook.sh');
      disconnect(desk.scratch);
      writeFileSync(launcher, readFileSync(launcher, 'utf8').replaceAll('hook.js', 'gone.js'));
      assert.match(await echo(desk), /hook is missing or failed/);
      rmSync(launcher);
      assert.match(await echo(desk), cli.id === 'copilot' ? /denied/i : /launcher is missing/);
    });

    if (cli.id === 'copilot') {
      it("gates it where only managed hooks may run, and only VS Code's Local agent is called ungated", async () => {
        const desk = current();
        await desk.open(null);
        const etc = install(desk);
        writeFiles(etc, { 'github-copilot/managed-settings.json': { allowManagedHooksOnly: true } });
        assert.match(await echo(desk), /organisation's policy/);
        const script = `const { describeBroken, healthOf } = require(${JSON.stringify(join(CHECKOUT, 'src/connect/health.ts'))});
          const { home, folder } = ${JSON.stringify({ home: desk.scratch.home, folder: desk.scratch.folder })};
          console.log(describeBroken('copilot', healthOf('copilot', { home, env: {}, folders: [folder] }, {})));`;
        const [program, ...words] = [...withEtc(etc), process.execPath, '--import', 'tsx', '-e', script];
        const { stdout } = spawnSync(program, words, { cwd: CHECKOUT, env: desk.scratch.env, encoding: 'utf8' });
        assert.match(stdout, /^VS Code's Local agent is not gated\. "allowManagedHooksOnly"/);
      });
    }

    if (cli.id === 'claude') {
      it("does not count once a later file of the administrator's switches all hooks off", async () => {
        const desk = current();
        await desk.open(null);
        const etc = install(desk);
        writeFiles(etc, { 'claude-code/managed-settings.d/later.json': { disableAllHooks: true } });
        assert.doesNotMatch(await echo(desk), /Countersign/);
        const { agents } = JSON.parse(countersign(desk, withEtc(etc), 'status', '--json').stdout);
        assert.equal(agents.find(({ id }: { id: string }) => id === cli.id).status, 'broken');
      });
    }

    if (cli.id === 'gemini') {
      it('can still be switched off by its name, as the manual says', async () => {
        const desk = current();
        await desk.open(null);
        install(desk);
        desk.write({ '.gemini/settings.json': JSON.stringify({ hooksConfig: { disabled: ['Countersign'] } }) });
        assert.match(await echo(desk), /Output: hello/);
      });
    }
  });
}
