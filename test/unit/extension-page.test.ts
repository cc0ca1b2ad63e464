import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { extensionPage } from '../../scripts/extension-page';
import { CHECKOUT } from '../rig/files';

const README = readFileSync(join(CHECKOUT, 'README.md'), 'utf8');
const targets = (page: string) =>
  [...page.matchAll(/\]\(([^)]+)\)|src="([^"]+)"/g)].map(([, link, src]) => link ?? src);

describe("the extension's page", () => {
  for (const [remote, repository] of [
    ['https://github.com/example/countersign.git\n', 'https://github.com/example/countersign'],
    ['https://name:token@github.com/example/countersign/', 'https://github.com/example/countersign'],
    ['git@github.com:example/counter.sign.git', 'https://github.com/example/counter.sign'],
    ['ssh://git@gitlab.com/example/tools/countersign', 'https://gitlab.com/example/tools/countersign'],
  ]) {
    it(`takes every picture and link of the README from ${remote.trim()}`, () => {
      const paths = targets(README);
      assert.ok(paths.some((path) => path.endsWith('.png')));
      for (const path of paths) assert.ok(existsSync(join(CHECKOUT, path.replace(/#.*/, ''))), path);
      assert.deepEqual(
        targets(extensionPage(README, remote)),
        paths.map((path) => `${repository}/${path.endsWith('.png') ? 'raw' : 'blob'}/HEAD/${path}`),
      );
    });
  }

  it('has no broken picture or link where the repository has no known address', () => {
    for (const remote of ['', '../countersign', 'https://github.com.example.com/example/countersign']) {
      const page = extensionPage(README, remote);
      assert.deepEqual(targets(page), []);
      assert.match(page, /\bMIT licence\. NOTICE\.md credits/);
    }
  });
});
