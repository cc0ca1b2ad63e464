// Each CLI's own tool for searching text, which Codex lacks.
import assert from 'node:assert/strict';
import { tool, type ToolCall } from '../rig/script';
import { CLIS } from './clis';
import { useDesk } from './desk';

const pattern = 'KEY';
const SEARCHES: Record<'claude' | 'copilot' | 'gemini', (glob?: string, folder?: string) => ToolCall> = {
  claude: (glob, path) => tool('Grep', { pattern, glob, path, output_mode: 'content' }),
  copilot: (glob, paths) => tool('grep', { pattern, glob, paths, output_mode: 'content' }),
  gemini: (include_pattern, dir_path) => tool('grep_search', { pattern, include_pattern, dir_path }),
};

for (const id of ['claude', 'copilot', 'gemini'] as const) {
  describe(`${CLIS[id].name}'s search`, () => {
    const current = useDesk(CLIS[id]);

    it('needs a card just when it would show a denied file', async () => {
      const [desk, search] = [current(), SEARCHES[id]];
      await desk.open();
      desk.write({
        // Not `src/.env`: older versions of ripgrep miss such a rule when they search src, so the gate asks.
        '.gitignore': '.env\n',
        '.env.local': 'KEY=hidden\n',
        'src/.env': 'KEY=hidden\n',
        'src/a.ts': 'KEY=plain\n',
      });
      const advised = id === 'gemini' ? [] : [search('!.env.local')];
      const steps = [search(), search('*.ts'), search(undefined, 'src'), ...advised];
      const run = desk.run(steps, ...(id === 'claude' ? ['--tools', 'Grep'] : []));
      const { verdict } = await desk.window.answer();
      assert.match(verdict.reasons[0].message, id === 'gemini' ? /\.env\.local/ : /glob to "!\.env\.local"/);
      const [allowed, ...quiet] = await run;
      assert.match(allowed, /hidden/);
      for (const told of quiet) assert.match(told, /^(?!.*hidden).*plain/s);
    });
  });
}
