import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AGENT_IDS, HOOKED_EVENTS } from '../../../src/agents/constants';
import { hookEntry, hookFiles, pluginOf } from '../../../src/connect/agents';
import { connect, disconnect } from '../../../src/connect/connect';
import { entriesState } from '../../../src/connect/entries';
import { healthOf } from '../../../src/connect/health';
import { commandInForm } from '../../../src/connect/hook-command';
import { launcherFile, writeLauncher } from '../../../src/connect/launcher';
import { CHECKOUT, writeFiles } from '../../rig/files';
import { CONSTRAINED, powerShell, QUIET_POWERSHELL } from '../../support/powershell';
import { decisionOf, SILENT } from '../../support/replies';
import { INSTALLATION, Scratch } from '../../support/window';

describe('the forms of a hook entry', function () {
  this.timeout(600_000);
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  const run = (shell: string[], line: string, env = {}) =>
    scratch.hook(scratch.bash('cat .env'), { command: [...shell, line], env: { ...QUIET_POWERSHELL, ...env } }).ended;

  describe('one that Windows shares with WSL or a container', () => {
    const line = commandInForm('portable', 'claude', 'PreToolUse');

    for (const sh of ['/bin/sh', '/bin/bash']) {
      it(`gates in ${sh}, and blocks nothing there if only Windows has a launcher`, async () => {
        assert.equal(decisionOf(await run([sh, '-c'], line)), 'deny');
        rmSync(launcherFile(scratch.home, 'sh'));
        writeLauncher(scratch.home, INSTALLATION, 'ps1');
        assert.deepEqual(await run([sh, '-c'], line), SILENT);
      });
    }

    it('gates in PowerShell, and blocks nothing there if only the other side has a launcher', async () => {
      const shell = await powerShell();
      assert.deepEqual(await run(shell, line), SILENT);
      writeLauncher(scratch.home, INSTALLATION, 'ps1');
      // Gemini CLI adds the ending.
      for (const whole of [line, CONSTRAINED + line, `${line}; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }`])
        assert.equal(decisionOf(await run(shell, whole)), 'deny');
    });

    it('goes from Git Bash to PowerShell', async () => {
      writeLauncher(scratch.home, INSTALLATION, 'ps1');
      writeFileSync(launcherFile(scratch.home, 'sh'), 'exit 0');
      const [program] = await powerShell();
      writeFileSync(join(scratch.root, 'powershell.exe'), `#!/bin/sh\nexec '${program}' "$@"`, { mode: 0o700 });
      const env = { OS: 'Windows_NT', PATH: `${scratch.root}:/usr/bin:/bin` };
      assert.equal(decisionOf(await run(['/bin/bash', '-c'], line, env)), 'deny');
    });

    it('is left as it is by the other side', () => {
      for (const agent of AGENT_IDS.filter((each) => !pluginOf(each))) {
        const entries = HOOKED_EVENTS[agent].map((event) => [event, [hookEntry(agent, event, 'portable')]]);
        const [file] = hookFiles(agent, scratch);
        const text = JSON.stringify({ hooks: Object.fromEntries(entries) });
        writeFiles(scratch.home, { [file]: text });
        connect(agent, scratch);
        assert.equal(readFileSync(file, 'utf8'), text);
      }
    });
  });

  describe('those that release 0.1.0 wrote', () => {
    const health = (agent) => healthOf(agent, { ...scratch, folders: [] }, {});
    const install = (agent) => {
      const text = readFileSync(join(CHECKOUT, `test/fixtures/connect/hooks-1-${agent}.json`), 'utf8');
      writeFiles(scratch.home, { [hookFiles(agent, scratch)[0]]: text });
      return text;
    };

    for (const agent of ['copilot', 'claude', 'gemini'] as const) {
      it(`gate ${agent}, until they are brought up to date or removed`, () => {
        install(agent);
        assert.deepEqual(health(agent), { status: 'connected' });
        connect(agent, scratch);
        const [file] = hookFiles(agent, scratch);
        assert.equal(entriesState(readFileSync(file, 'utf8'), agent), 'current');
        install(agent);
        assert.deepEqual(disconnect(scratch, [agent]), { removed: [file], problems: [] });
      });
    }

    it("run today's launcher", async () => {
      const { command } = JSON.parse(install('claude')).hooks.PreToolUse[0].hooks[0];
      assert.equal(decisionOf(await run(['/bin/sh', '-c'], command)), 'deny');
      writeLauncher(scratch.home, INSTALLATION, 'ps1');
      const forWindows = JSON.parse(install('copilot')).hooks.preToolUse[0].powershell;
      const line = forWindows.replace('copilot preToolUse', 'claude PreToolUse');
      assert.equal(decisionOf(await run(await powerShell(), line)), 'deny');
    });
  });
});
