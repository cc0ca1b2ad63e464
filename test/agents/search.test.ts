// Each CLI's own tool for searching text, which Codex lacks.
import assert from 'node:assert/strict';
import { tool, type ToolCall } from '../rig/script';
import { CLIS } from './clis';
import { useDesk } from './desk';

const pattern = 'KEY';
const SEARCHES: Record<'claude' | 'copilot' | 'gemini' | 'opencode', (glob?: string, folder?: string) => ToolCall> = {
  claude: (glob, path) => tool('Grep', { pattern, glob, path, output_mode: 'content' }),
  copilot: (glob, paths) => tool('grep', { pattern, glob, paths, output_mode: 'content' }),
  gemini: (include_pattern, dir_path) => tool('grep_search', { pattern, include_pattern, dir_path }),
  opencode: (include, path) => tool('grep', { pattern, include, path }),
};

for (const id of ['claude', 'copilot', 'gemini', 'opencode'] as const) {
  describe(`${CLIS[id].name}'s search`, () => {
    const current = useDesk(CLIS[id]);

    it('needs a card just when it would show a denied file', async () => {
      const [desk, search] = [current(), SEARCHES[id]];
      await desk.open();
      desk.write({
        '.gitignore': '.env\n',
        '.env.local': 'KEY=hidden\n',
        'src/deep/.env': 'KEY=hidden\n',
        'src/a.ts': 'KEY=plain\n',
      });
      const advised = id === 'gemini' ? [] : [search('!.env.local')];
      const steps = [search(), search('*.ts'), search(undefined, 'src'), ...advised];
      const run = desk.run(steps, ...(id === 'claude' ? ['--tools', 'Grep'] : []));
      const { verdict } = await desk.window.answer();
      assert.match(verdict.reasons[0].message, id === 'gemini' ? /\.env\.local/ : /(glob|include) to "!\.env\.local"/);
      const [allowed, ...quiet] = await run;
      assert.match(allowed, /hidden/);
      for (const told of quiet) assert.match(told, /^(?!.*hidden).*plain/s);
    });

    if (id === 'claude') {
      it('needs a card for an ignored dot file in the folder where it starts, which it shows', async () => {
        const desk = current();
        await desk.open();
        desk.write({ '.gitignore': '.env\n', 'src/.env': 'KEY=hidden\n' });
        const run = desk.run([SEARCHES.claude(undefined, 'src')], '--tools', 'Grep');
        assert.match((await desk.window.answer()).verdict.reasons[0].message, /src\/\.env/);
        assert.match((await run)[0], /hidden/);
      });
    }
  });
}
