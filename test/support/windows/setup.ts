// Mocha loads this on Windows, before any test.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mock } from 'node:test';
import { WINE } from '../platform';
import { refuseLink, SKIPPED, whatIsUnavailable } from './skipped';

// TEMP often has a short name in it, such as RUNNER~1, and the policy asks about those.
process.env.TEMP = process.env.TMP = fs.realpathSync.native(tmpdir());
// Node hands USERPROFILE to every child, so a test that sets only HOME would write to the real home folder.
const home = fs.mkdtempSync(join(tmpdir(), 'home-'));
Object.assign(process.env, { HOME: home, USERPROFILE: home });
process.on('exit', () => fs.rmSync(home, { recursive: true, force: true }));

function listedReason(test: Mocha.Test): string | undefined {
  const file = test.file!.replaceAll('\\', '/').replace(/^.*\/test\/unit\/|\.test\.ts$/g, '');
  const matches = (titles?: true | RegExp) => titles === true || titles?.test(test.fullTitle());
  return SKIPPED.find(({ tests }) => matches(tests[file]) || matches(tests[file.replace(/\/.*/, '/')]))?.reason;
}

/** A test that asks for something which is not there is skipped at that point, and any other error fails it. */
function skipIfUnavailable(runnable: Mocha.Runnable, owner?: Mocha.Suite): void {
  const { fn } = runnable;
  if (!fn || fn.length > 0) return;
  runnable.fn = async function (this: Mocha.Context) {
    // A whole suite's links matter to few of its tests, and those are listed.
    const refusal = WINE && !owner ? mock.method(fs, 'symlinkSync', refuseLink) : undefined;
    try {
      await (fn as Mocha.AsyncFunc).call(this);
    } catch (error) {
      const reason = whatIsUnavailable(error);
      if (!reason) throw error;
      (owner ?? this.currentTest ?? runnable).title += ` (${reason})`;
      this.skip();
    } finally {
      refusal?.mock.restore();
    }
  };
}

/** Says whether any test is left. */
function markSkipped(suite: Mocha.Suite): boolean {
  for (const test of suite.tests) {
    const reason = listedReason(test);
    if (reason) Object.assign(test, { pending: true, title: `${test.title} (${reason})` });
  }
  if (!suite.root) {
    for (const each of [...suite.tests, ...suite['_beforeEach']]) skipIfUnavailable(each);
    for (const hook of suite['_beforeAll']) skipIfUnavailable(hook, suite);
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
