import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../../package.json';
import { CONFIGURATION } from '../../../scripts/manifest';
import { type Declaration, SETTINGS } from '../../../src/settings/schema/declarations';
import { PREFERENCES } from '../../../src/settings/schema/preferences';

describe('the declarations of the settings', () => {
  const declared = Object.entries<Declaration<unknown>>({ ...SETTINGS, ...PREFERENCES });

  it('are what package.json contributes (npm run manifest writes it)', () => {
    assert.deepEqual(manifest.contributes.configuration, CONFIGURATION);
  });

  it('are what docs/settings.md lists', () => {
    const page = readFileSync(join(__dirname, '../../../docs/settings.md'), 'utf8');
    const rows = Array.from(page.matchAll(/^\| `(\w+)` +\| `(.*?)` +\| (.*?) +\|\r?$/gm));
    assert.deepEqual(
      rows.map(([, name, fallback]) => [name, fallback]),
      declared.map(([name, setting]) => [name, JSON.stringify(setting.default)]),
    );
    declared.forEach(([name, { description, shape }], index) => {
      const choices = ((shape.schema.enum ?? []) as string[]).map((choice) => `\`${choice}\``);
      for (const text of [description, ...choices]) assert.ok(rows[index][3].includes(text), `${name}: ${text}`);
    });
  });

  it('have defaults and examples that are taken as they are', () => {
    for (const [name, { shape, default: fallback, examples }] of declared) {
      assert.ok(examples.length > 0, name);
      for (const value of [fallback, ...examples])
        assert.deepEqual(
          shape.read(value, () => assert.fail(name)),
          value,
        );
    }
  });
});
