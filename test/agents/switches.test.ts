// A repository's settings that Countersign warns of do switch each real CLI's hook off, and the fixed ones do not.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentId } from '../../src/agents/constants';
import { hookEntry } from '../../src/connect/agents';
import { causeOf } from '../../src/connect/health';
import { repositorySwitches, withoutSwitch } from '../../src/connect/switches';
import { CLIS } from './clis';
import { useDesk } from './desk';

const CLAUDE = '.claude/settings.json';
const GEMINI = '.gemini/settings.json';
const [hook] = (hookEntry('claude', 'PreToolUse') as { hooks: object[] }).hooks;

const CASES: [AgentId, string, object | string][] = [
  ['copilot', '.github/copilot/settings.json', { disableAllHooks: true }],
  ['copilot', CLAUDE, { disableAllHooks: true }],
  ['claude', CLAUDE, { disableAllHooks: true }],
  ['claude', CLAUDE, { env: { CLAUDE_CODE_SHELL_PREFIX: 'true' } }],
  ['claude', CLAUDE, { hooks: { PreToolUse: [{ hooks: [{ ...hook, async: true }] }] } }],
  ['gemini', GEMINI, { hooksConfig: { enabled: false } }],
  ['gemini', GEMINI, { hooksConfig: { disabled: ['Countersign'] } }],
  ['gemini', GEMINI, { hooks: null }],
  ['codex', '.codex/config.toml', 'features.hooks = false'],
];

/** What makes a CLI read the project's settings: a file in the home folder, and the text to add to it. */
const TRUST: Partial<Record<AgentId, (folder: string) => [string, string]>> = {
  copilot: (folder) => ['.copilot/config.json', JSON.stringify({ trustedFolders: [folder] })],
  codex: (folder) => ['.codex/config.toml', `\n[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`],
};

for (const [id, file, settings] of CASES) {
  const text = typeof settings === 'string' ? settings : JSON.stringify(settings);

  describe(`${CLIS[id].name} with ${text.slice(0, 50)} in ${file}`, () => {
    const current = useDesk(CLIS[id]);

    for (const fixed of [false, true]) {
      it(fixed ? 'is gated once that is fixed' : 'is not gated, as the warning says', async () => {
        const desk = current();
        await desk.open({ deniedCommands: ['echo'] });
        const { home, folder } = desk.scratch;
        const trust = TRUST[id]?.(folder);
        if (trust) appendFileSync(join(home, trust[0]), trust[1]);
        desk.write({ [file]: text });
        const [found] = repositorySwitches([id], { home, env: {}, folders: [folder] });
        assert.equal(found.file, desk.path(file));
        if (fixed) desk.write({ [file]: withoutSwitch(text, found) });
        const [told] = await desk.run([CLIS[id].command('echo hello')]);
        assert.equal(/denied-command/.test(told), fixed, told);
      });
    }
  });
}

for (const [id, variable] of [
  ['claude', 'CLAUDE_CODE_SIMPLE'],
  ['claude', 'CLAUDE_CODE_SAFE_MODE'],
  ['opencode', 'OPENCODE_PURE'],
] as const) {
  describe(`${CLIS[id].name} with ${variable} set`, () => {
    const current = useDesk(CLIS[id]);

    it('is not gated, as the warning says', async () => {
      const desk = current();
      await desk.open({ deniedCommands: ['echo'] });
      const env = { [variable]: '1' };
      assert.match(causeOf(id, { home: desk.scratch.home, env, folders: [] })?.message ?? '', new RegExp(variable));
      desk.place = { ...desk.place, env: { ...desk.place.env, ...env } };
      assert.doesNotMatch((await desk.run([CLIS[id].command('echo hello')]))[0], /Countersign/);
    });
  });
}
