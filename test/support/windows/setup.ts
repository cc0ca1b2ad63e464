// Mocha loads this on Windows, before any test.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SKIPPED } from './skipped';

// TEMP often has a short name in it, such as RUNNER~1, and the policy asks about those.
process.env.TEMP = process.env.TMP = realpathSync.native(tmpdir());
// Node hands USERPROFILE to every child, so a test that sets only HOME would write to the real home folder.
const home = mkdtempSync(join(tmpdir(), 'home-'));
Object.assign(process.env, { HOME: home, USERPROFILE: home });
process.on('exit', () => rmSync(home, { recursive: true, force: true }));

function reasonToSkip(test: Mocha.Test): string | undefined {
  const file = test.file!.replaceAll('\\', '/').replace(/^.*\/test\/unit\/|\.test\.ts$/g, '');
  return SKIPPED.find(({ tests }) => {
    const titles = tests[file] ?? tests[file.replace(/\/.*/, '/')];
    return titles === true || titles?.test(test.fullTitle());
  })?.reason;
}

/** Says whether any test is left. */
function markSkipped(suite: Mocha.Suite): boolean {
  for (const test of suite.tests) {
    const reason = reasonToSkip(test);
    if (reason) Object.assign(test, { pending: true, title: `${test.title} (${reason})` });
  }
  const runs = suite.suites.map(markSkipped).includes(true) || suite.tests.some((test) => !test.pending);
  // Mocha would still run these hooks, which may need what is missing.
  if (!runs && !suite.root) Object.assign(suite, { _beforeAll: [], _afterAll: [] });
  return runs;
}

export const mochaHooks = {
  beforeAll(this: Mocha.Context) {
    markSkipped(this.test!.parent!);
  },
};
