import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { AGENT_IDS, type AgentId } from '../../../src/agents/constants';
import { connect } from '../../../src/connect/connect';
import { readConnections } from '../../../src/connect/connections';
import { readsHookFolder } from '../../../src/connect/editor-switches';
import { describeBroken, filesToWatch, findOnPath, healthOf, isInstalled } from '../../../src/connect/health';
import { launcherFile, writeLauncher } from '../../../src/connect/launcher';
import { writeFiles } from '../../rig/files';
import { asProcess } from '../../support/cli';
import { EXE, LAUNCHER } from '../../support/platform';
import { INSTALLATION, Scratch } from '../../support/window';

describe("an agent's health", () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  const site = () => ({ home: scratch.home, env: scratch.env, folders: [scratch.folder] });
  const health = (agent: AgentId) => healthOf(agent, site(), readConnections(scratch.home).files);
  const codexTrust = (position: number, more = '') =>
    `[hooks.state."/home/user/.codex/hooks.json:pre_tool_use:${position}:0"]\ntrusted_hash = "sha256:0"\n${more}`;
  const connectAndTrust = () => {
    for (const agent of AGENT_IDS) connect(agent, scratch);
    writeFiles(scratch.home, {
      '.gemini/trustedFolders.json': { [join(scratch.root, 'sibling')]: 'TRUST_PARENT' },
      '.codex/config.toml': codexTrust(0),
    });
  };

  it('is disconnected at first, whatever its file holds, and then connected', () => {
    writeFiles(scratch.home, { '.claude/settings.json': 'oops' });
    for (const agent of AGENT_IDS) assert.deepEqual(health(agent), { status: 'disconnected' });
    rmSync(join(scratch.home, '.claude/settings.json'));
    connectAndTrust();
    for (const agent of AGENT_IDS) assert.deepEqual(health(agent), { status: 'connected' });
  });

  const causes: [AgentId, string, string, RegExp][] = [
    ['copilot', 'project/.github/copilot/settings.json', '{"disableAllHooks": true}', /"disableAllHooks" in .*project/],
    ['copilot', 'home/.copilot/hooks/countersign.json', '{"version": 1}', /are gone/],
    ['claude', 'project/.claude/settings.local.json', '{"env": {"CLAUDE_CODE_SHELL_PREFIX": "a"}}', /can switch/],
    ['claude', 'home/.claude/settings.json', '{\n"a"\n}', /cannot be read: line 3/],
    ['gemini', 'project/.gemini/settings.json', '{"hooksConfig": {"enabled": false}}', /"hooksConfig.enabled"/],
    ['gemini', 'project/.gemini/settings.json', '{"hooksConfig": {"disabled": ["Countersign"]}}', /\.disabled"/],
    ['gemini', 'home/.gemini/settings.json', '{"tools": {"sandbox": true}, REST', /"tools.sandbox".*own sandbox/],
    ['gemini', 'project/.gemini/settings.json', '{"tools": {"sandbox": "docker"}}', /own sandbox/],
    ['gemini', 'project/.gemini/settings.json', '{"tools": {"sandbox": {"enabled": true}}}', /own sandbox/],
    ['gemini', 'project/.env', 'GEMINI_SANDBOX="podman"', /"GEMINI_SANDBOX" in .*own sandbox/],
    ['gemini', 'home/.gemini/.env', 'export GEMINI_SANDBOX=1', /"GEMINI_SANDBOX" in .*own sandbox/],
    ['gemini', 'home/.gemini/trustedFolders.json', '{}', /until you trust that folder/],
    ['gemini', 'home/.gemini/trustedFolders.json', '{"/": "TRUST_FOLDER", "ROOT": "DO_NOT_TRUST"}', /until you trust/],
    ['opencode', 'home/.config/opencode/plugins/countersign.js', '', /are gone/],
    ['opencode', 'home/.config/opencode/plugins/countersign.js', '// ~/.countersign/hook.sh', /are changed/],
    ['cursor', 'home/.cursor/hooks.json', '{"version": 1}', /are gone/],
    ['codex', 'home/.codex/config.toml', '', /until you trust it/],
    ['codex', 'home/.codex/config.toml', codexTrust(1), /until you trust it/],
    ['codex', 'home/.codex/config.toml', codexTrust(0, 'enabled = false'), /until you trust it/],
    ['codex', 'project/.codex/config.toml', '[features]\nhooks = false', /"features.hooks" in .*project/],
  ];
  for (const [agent, file, content, cause] of causes) {
    it(`is broken for ${agent} alone with ${file}: ${JSON.stringify(content.slice(-45))}`, () => {
      connectAndTrust();
      const rest = () => readFileSync(join(scratch.root, file), 'utf8').slice(1);
      writeFiles(scratch.root, { [file]: content.replace('ROOT', scratch.root).replace('REST', rest) });
      const found = health(agent);
      assert.match(found.status === 'broken' ? found.message : found.status, cause);
      assert.deepEqual(
        AGENT_IDS.filter((each) => health(each).status !== 'connected'),
        [agent],
      );
      assert.ok(filesToWatch(agent, site()).includes(join(scratch.root, file)));
    });
  }

  it('is broken for Gemini by the variable for its sandbox, which beats its settings', () => {
    connectAndTrust();
    const withVariable = (GEMINI_SANDBOX: string) =>
      healthOf('gemini', { ...site(), env: { ...scratch.env, GEMINI_SANDBOX } }, {}).status;
    assert.deepEqual(['docker', 'false', ''].map(withVariable), ['broken', 'connected', 'connected']);
    writeFiles(scratch.folder, { '.gemini/settings.json': { tools: { sandbox: true } } });
    assert.deepEqual(['0', ''].map(withVariable), ['connected', 'broken']);
  });

  it('is broken by a variable that switches hooks off, while that is on', () => {
    connectAndTrust();
    const variables = {
      OPENCODE_PURE: 'opencode',
      CLAUDE_CODE_SIMPLE: 'claude',
      CLAUDE_CODE_SAFE_MODE: 'claude',
    } as const;
    for (const [name, agent] of Object.entries(variables)) {
      const withValue = (value: string) => healthOf(agent, { ...site(), env: { ...scratch.env, [name]: value } }, {});
      assert.deepEqual(withValue('1'), { status: 'broken', message: `${name} is set, which switches its hook off.` });
      for (const off of ['0', 'false', '']) assert.deepEqual(withValue(off), { status: 'connected' });
    }
  });

  it('is broken for Cursor while the file that it had before has no version', () => {
    writeFiles(scratch.home, { '.cursor/hooks.json': { hooks: {} } });
    connect('cursor', scratch);
    const found = health('cursor');
    assert.match(found.status === 'broken' ? found.message : found.status, /only if it has "version": 1/);
    const file = join(scratch.home, '.cursor/hooks.json');
    writeFileSync(file, readFileSync(file, 'utf8').replace('{', '{"version": 1,'));
    assert.deepEqual(health('cursor'), { status: 'connected' });
  });

  it('stays connected for Gemini with a sandbox that is off, or only around its tools', () => {
    connectAndTrust();
    for (const sandbox of [false, 'false', { enabled: false, command: 'docker' }]) {
      const settings = { tools: { sandbox }, security: { toolSandboxing: true } };
      writeFiles(scratch.folder, {
        '.gemini/settings.json': settings,
        '.env': 'GEMINI_SANDBOX="false"\nGEMINI_SANDBOX=',
      });
      assert.deepEqual(health('gemini'), { status: 'connected' });
    }
  });

  it("follows Gemini's system settings over the user's, and the user's over the system's defaults", () => {
    connectAndTrust();
    const env = { ...scratch.env, GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(scratch.root, 'system/settings.json') };
    const status = () => healthOf('gemini', { ...site(), env }, {}).status;
    const own = JSON.parse(readFileSync(join(scratch.home, '.gemini/settings.json'), 'utf8'));
    writeFiles(scratch.root, { 'system/system-defaults.json': { hooksConfig: { enabled: false } } });
    assert.equal(status(), 'broken');
    writeFiles(scratch.home, {
      '.gemini/settings.json': {
        ...own,
        hooksConfig: { enabled: true },
        security: { folderTrust: { enabled: false } },
      },
      '.gemini/trustedFolders.json': {},
    });
    assert.equal(status(), 'connected');
    writeFiles(scratch.root, { 'system/settings.json': { security: { folderTrust: { enabled: true } } } });
    assert.equal(status(), 'broken');
  });

  it('counts on an editor only if it reads the folder of the hook file', () => {
    const old = { '.github/hooks': true, '~/.claude/settings.json': true };
    assert.deepEqual([undefined, old, { ...old, '~/.copilot/hooks': true }].map(readsHookFolder), [false, false, true]);
  });

  it("is broken for Copilot too by Claude Code's switch in a project, as Copilot CLI reads that file", () => {
    connectAndTrust();
    writeFiles(scratch.folder, { '.claude/settings.local.json': '// off\n{"disableAllHooks": true}' });
    assert.deepEqual(
      AGENT_IDS.filter((each) => health(each).status === 'broken'),
      ['copilot', 'claude'],
    );
  });

  it("says that VS Code's agent is not gated only when the hook that it shares is broken", () => {
    const described = () => {
      const found = health('copilot');
      return found.status === 'broken' ? describeBroken('copilot', found) : found.status;
    };
    connectAndTrust();
    writeFiles(scratch.folder, { '.github/copilot/settings.json': '{"disableAllHooks": true}' });
    assert.match(described(), /^Copilot CLI is not gated\. "disableAllHooks".*Local agent is not affected/);
    writeFiles(scratch.home, { '.copilot/hooks/countersign.json': '{"version": 1}' });
    assert.match(described(), /^VS Code's agent and Copilot CLI are not gated/);
  });

  it('is fixed by connecting again when an entry was changed', () => {
    connectAndTrust();
    const file = join(scratch.home, '.claude/settings.json');
    writeFiles(scratch.home, { [relative(scratch.home, file)]: readFileSync(file, 'utf8').replace('86400', '5') });
    const message = "Countersign's hooks in ~/.claude/settings.json are changed or out of date.";
    assert.deepEqual(health('claude'), { status: 'broken', reconnect: true, message });
    connect('claude', scratch);
    assert.deepEqual(health('claude'), { status: 'connected' });
  });

  it('is broken while the launcher is empty, damaged or missing', () => {
    connect('claude', scratch);
    const file = launcherFile(scratch.home);
    const faults = { 'is empty': '', 'is damaged': readFileSync(file, 'utf8').slice(0, -40), 'is missing': undefined };
    for (const [fault, text] of Object.entries(faults)) {
      if (text === undefined) rmSync(file);
      else writeFileSync(file, text);
      const message = `The launcher ~/.countersign/${LAUNCHER} ${fault}.`;
      assert.deepEqual(health('claude'), { status: 'broken', reconnect: true, message });
      assert.deepEqual(health('codex'), { status: 'disconnected' });
      writeLauncher(scratch.home, INSTALLATION);
      assert.deepEqual(health('claude'), { status: 'connected' });
    }
  });

  it('finds an agent by its program or its folder, but no program through a relative PATH', async () => {
    writeFiles(scratch.root, {
      [`bin/claude${EXE}`]: '',
      [`bin/gemini${EXE}/readme`]: '',
      'home/.codex/config.toml': '',
    });
    const bin = join(scratch.root, 'bin');
    const machine = { home: scratch.home, env: { PATH: bin } };
    assert.deepEqual(
      AGENT_IDS.filter((agent) => isInstalled(agent, machine)),
      ['copilot', 'claude', 'codex'],
    );
    const find = () => findOnPath('claude', { ...machine, env: { PATH: 'bin' } });
    assert.equal(await asProcess({ cwd: scratch.root, env: { HOME: scratch.home } }, find), undefined);
  });
});
