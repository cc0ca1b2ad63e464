import assert from 'node:assert/strict';
import manifest from '../../../package.json';
import { CONFIGURATION } from '../../../scripts/manifest';
import { type Declaration, SETTINGS } from '../../../src/settings/schema/declarations';
import { PREFERENCES } from '../../../src/settings/schema/preferences';

describe('the declarations of the settings', () => {
  const declared = Object.entries<Declaration<unknown>>({ ...SETTINGS, ...PREFERENCES });

  it('are what package.json contributes (npm run manifest writes it)', () => {
    assert.deepEqual(manifest.contributes.configuration, CONFIGURATION);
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
