import assert from 'node:assert/strict';
import { join } from 'node:path';
import { tool, useWindow } from '../rig';

describe("the built-in agent's text search", () => {
  const window = useWindow();

  it('needs a card just when it would show a denied file', async () => {
    window.write({
      '.gitignore': '.env\n',
      '.env': 'KEY=hidden\n',
      'src/a.ts': 'KEY=plain\n',
      'conf/.env': 'KEY=hidden\n',
    });
    const search = (more: object) => tool('grep_search', { query: 'KEY', isRegexp: false, ...more });
    const patterns = (...all: string[]) => all.map((includePattern) => search({ includePattern }));
    const quiet = [search({}), ...patterns('**', 'src/**', '*.ts', join(window.folder, 'src/**'))];
    const asking = [
      search({ includeIgnoredFiles: true }),
      ...patterns('**/*', 'CONF/**', '.e?v', join(window.folder, 'conf/**')),
    ];
    const run = await window.chat.prompt('Find the key', [...quiet, ...asking]);
    for (const call of quiet) assert.match(await run.told(call), /^(?!.*hidden).*plain/s);
    for (const call of asking) {
      await window.answer('It would open', 'Allow');
      assert.match(await run.told(call), /hidden/, JSON.stringify(call.input));
    }
    await run.finished();
  });
});
