import assert from 'node:assert/strict';
import { AGENT_IDS } from '../../../src/agents/constants';
import { hookEntry } from '../../../src/connect/agents';
import { filesToWatch } from '../../../src/connect/health';
import { describeSwitch, repositorySwitches, withoutSwitch } from '../../../src/connect/switches';
import { useScratch } from '../settings/scratch';

const EDITOR = 'app/.vscode/settings.json';
const GEMINI = 'app/.gemini/settings.json';
const TERMINAL = `terminal.integrated.env.${{ darwin: 'osx', win32: 'windows' }[process.platform as string] ?? 'linux'}`;

const [OUR_HOOK] = (hookEntry('claude', 'PreToolUse') as { hooks: object[] }).hooks;
const OTHER_HOOK = { type: 'command', command: 'lint' };
const claudeHooks = (...hooks: object[]) =>
  JSON.stringify({ hooks: { PreToolUse: hooks.map((hook) => ({ hooks: [hook] })) } });

describe("a repository's setting that switches hooks off", () => {
  const scratch = useScratch();
  beforeEach(() => scratch.write({ '.git/HEAD': '' }));
  const site = () => ({
    home: scratch.path('home'),
    env: {},
    folders: [scratch.path('app')],
    editorSettings: [scratch.path(EDITOR), scratch.path('a.code-workspace')],
  });
  const found = (agents = AGENT_IDS) => repositorySwitches(agents, site());

  // Who is affected, the file, its text, and its text once fixed.
  const cases: [string, string, string, string][] = [
    ["VS Code's agent", EDITOR, '{"a": 1, "chat.useHooks": false}', '{"a": 1}'],
    ["VS Code's agent", EDITOR, '\uFEFF{\r\n  // Why\r\n  "chat.useHooks": false,\r\n}', '{\r\n  // Why\r\n}'],
    ["VS Code's agent", EDITOR, '{"chat.useHooks": null}', '{}'],
    ["VS Code's agent", EDITOR, '{"chat.use\\u0048ooks": 0}', '{}'],
    ["VS Code's agent", EDITOR, '{"chat": {"useHooks": false}}', '{"chat": {}}'],
    ["VS Code's agent", EDITOR, '{"chat.useHooks": false, "chat.useHooks": false}', '{}'],
    ["VS Code's agent", EDITOR, '{"chat.useHooks": false, "a": }', '{"a": }'],
    [
      "VS Code's agent",
      EDITOR,
      '{"chat.hookFilesLocations": {"a": true, " ~/.copilot/hooks": "False"}}',
      '{"chat.hookFilesLocations": {"a": true}}',
    ],
    ["VS Code's agent", EDITOR, '{"chat.hookFilesLocations": null}', '{}'],
    ["VS Code's agent", EDITOR, '{"chat": null}', '{}'],
    ["VS Code's agent", 'a.code-workspace', '{"settings": {"chat.useHooks": false}}', '{"settings": {}}'],
    ['Copilot CLI', '.github/copilot/settings.json', '{"disableAllHooks": true}', '{}'],
    ['Copilot CLI, Claude Code', 'app/.claude/settings.json', '{"disableAllHooks": true}', '{}'],
    ['Copilot CLI, Claude Code', '.claude/settings.local.json', '{"disableAllHooks": true}', '{}'],
    ['Claude Code', 'app/.claude/settings.json', '{"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}', '{"env": {}}'],
    [
      'Claude Code',
      'app/.claude/settings.json',
      claudeHooks({ ...OUR_HOOK, async: true }, OTHER_HOOK),
      claudeHooks(OTHER_HOOK),
    ],
    ['Gemini CLI', GEMINI, '{"hooks": null}', '{}'],
    ['Gemini CLI', GEMINI, '{"hooks": []}', '{}'],
    ['Claude Code', EDITOR, `{"${TERMINAL}": {"CLAUDE_CODE_SIMPLE": "1"}}`, `{"${TERMINAL}": {}}`],
    ['OpenCode', EDITOR, `{"${TERMINAL}": {"OPENCODE_PURE": "1"}}`, `{"${TERMINAL}": {}}`],
    ['Codex', EDITOR, `{"${TERMINAL}": {"CODEX_HOME": ".codex", "A": "1"}}`, `{"${TERMINAL}": {"A": "1"}}`],
    [
      'Copilot CLI, Claude Code, Gemini CLI, Codex, OpenCode, Cursor',
      EDITOR,
      `{"${TERMINAL}": {"HOME": "."}}`,
      `{"${TERMINAL}": {}}`,
    ],
    ['Gemini CLI', GEMINI, '{"hooksConfig": {"enabled": "false"}}', '{"hooksConfig": {}}'],
    ['Gemini CLI', GEMINI, '{"hooksConfig": {"enabled": "${A:-false}"}}', '{"hooksConfig": {}}'],
    [
      'Gemini CLI',
      GEMINI,
      '{"hooksConfig": {"disabled": ["a", "Countersign"]}}',
      '{"hooksConfig": {"disabled": ["a"]}}',
    ],
    ['Gemini CLI', GEMINI, '{"hooksConfig": {"disabled": "Countersign"}}', '{"hooksConfig": {}}'],
    [
      'Gemini CLI',
      GEMINI,
      '{"security": {"environmentVariableRedaction": {"blocked": ["HOME"]}}}',
      '{"security": {"environmentVariableRedaction": {"blocked": []}}}',
    ],
    [
      'Gemini CLI',
      '.env',
      'A=1\nexport GEMINI_RESTRICTED_MODE="true"\n',
      'A=1\n# export GEMINI_RESTRICTED_MODE="true"\n',
    ],
    [
      'Codex',
      'app/.codex/config.toml',
      'features = { a = false, hooks = false }',
      'features = { a = false, hooks = true }',
    ],
    [
      'Codex',
      '.codex/config.toml',
      '[features]\r\n"codex_hooks"=false # Why\r\n',
      '[features]\r\n"codex_hooks"=true # Why\r\n',
    ],
    ['Codex', '.codex/config.toml', 'features."h\\u006foks" = false', 'features."h\\u006foks" = true'],
    [
      'Codex',
      '.codex/config.toml',
      'a = "false"\n[profiles.b.features]\nc = false\nhooks = false',
      'a = "false"\n[profiles.b.features]\nc = false\nhooks = true',
    ],
  ];
  for (const [names, file, text, fixed] of cases) {
    it(`is found, watched and fixed in ${file}: ${JSON.stringify(text)}`, () => {
      scratch.write({ [file]: text });
      const [first, ...others] = found();
      assert.deepEqual([first.names.join(', '), first.file, others], [names, scratch.path(file), []]);
      assert.ok(filesToWatch(first.rule.agent, site()).includes(first.file));
      assert.equal(withoutSwitch(first.text, first), fixed);
      scratch.write({ [file]: fixed });
      assert.deepEqual(found(), []);
    });
  }

  it('is not seen where hooks stay on, or in a file of the user', () => {
    scratch.write({
      [EDITOR]: '{"chat.useHooks": false, "chat.useHooks": true, "chat.hookFilesLocations": {".github/hooks": false}}',
      [GEMINI]: { hooks: {}, hooksConfig: { enabled: true, disabled: ['other'] } },
      'a.code-workspace': { settings: { 'chat.hooks.allowManagedOnly': true } },
      '.claude/settings.local.json': claudeHooks(OUR_HOOK, OTHER_HOOK),
      'app/.env/pyvenv.cfg': '',
      'app/.claude/settings.json': { disableAllHooks: true },
      'app/.claude/settings.local.json': { disableAllHooks: false },
      'app/.codex/config.toml': '# hooks = false\nwebhooks = false\na = 1 # b, hooks = false',
      '.codex/config.toml': 'a = """\n[features]\nhooks = false"""\n[other]\nhooks = false',
      'home/.claude/settings.json': { disableAllHooks: true },
    });
    assert.deepEqual(found(), []);
  });

  it('names only the agents that are asked about, and marks the setting', () => {
    scratch.write({ 'app/.claude/settings.json': '{ "disableAllHooks": true }' });
    const [first] = found(['claude', 'codex']);
    assert.equal(
      describeSwitch(first, 'a.json'),
      'Claude Code is not gated: "disableAllHooks" in a.json switches hooks off.',
    );
    assert.equal(first.text.slice(first.offset, first.offset + first.length), '"disableAllHooks": true');
    assert.deepEqual(found(['gemini']), []);
  });

  it('may be in a TOML file that cannot be parsed', () => {
    scratch.write({ '.codex/config.toml': '[features\nhooks = false' });
    assert.deepEqual(
      found().map((each) => describeSwitch(each)),
      ['Codex may not be gated: this file cannot be checked, as it is not valid TOML.'],
    );
  });

  for (const [padding, why] of [
    [`${'['.repeat(200)}${']'.repeat(200)}`, 'it nests over 100 levels deep'],
    [`"${'x'.repeat(17 * 1024 * 1024)}"`, 'it is larger than 4 MiB'],
  ]) {
    it(`is not hidden in a file when ${why}`, () => {
      scratch.write({ [EDITOR]: `// A\n{"a": ${padding}, "chat.use\\u0048ooks": false}` });
      assert.deepEqual(
        found(['copilot']).map((each) => describeSwitch(each)),
        [`VS Code's agent and Copilot CLI may not be gated: this file cannot be checked, as ${why}.`],
      );
    });
  }
});
