import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const DIST = join(__dirname, '../../../dist');

describe('the engine for regular expressions', () => {
  it('is in one built file only', () => {
    const files = readdirSync(DIST, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.js'));
    const holding = files.filter((name) => readFileSync(join(DIST, name), 'utf8').includes('RE2JSSyntaxException'));
    assert.deepEqual(holding, ['regex.js']);
  });

  it('is loaded only for a policy that has one', () => {
    const script = `const { decide, policyFrom } = require('./index.js');
      for (const entry of ['a', { exact: 'a' }, { glob: 'a*' }, { regex: '^a' }]) {
        const { decision } = decide({ kind: 'command', command: 'a' }, policyFrom({ deniedCommands: [entry] }));
        console.log(decision, require.resolve('./regex.js') in require.cache);
      }`;
    const printed = execFileSync(process.execPath, ['-e', script], { cwd: DIST, encoding: 'utf8' });
    assert.equal(printed, 'deny false\ndeny false\ndeny false\ndeny true\n');
  });
});
