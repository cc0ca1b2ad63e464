// `background.js CLAIM FOLDER`, which a hook starts when `withoutWindow` is `policy` and its agent has no window.
import { appendFileSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { attempt, messageOf } from './common/errors';
import { escapeControls } from './common/text';
import { Background } from './terminal/background';

const MAX_ERRORS_BYTES = 256 * 1024;
const [claim = '', startedIn] = process.argv.slice(2);
const errors = join(dirname(claim), 'errors.log');
const modified = (): number | undefined => statSync(__filename, { throwIfNoEntry: false })?.mtimeMs;
const built = modified();

/** Nobody sees this process, so its warnings go to a file. */
function onError(message: string): void {
  attempt(() => {
    if ((statSync(errors, { throwIfNoEntry: false })?.size ?? 0) > MAX_ERRORS_BYTES) rmSync(errors);
    appendFileSync(errors, `${new Date().toISOString()} ${escapeControls(message)}\n`, { mode: 0o600 });
  });
}

function fail(error: unknown): never {
  onError(messageOf(error));
  // The hook that started it reads this, if it is still there.
  process.stderr.on('error', () => undefined).write(`${messageOf(error)}\n`);
  process.exit(1);
}

const isOutdated = (): boolean => modified() !== built;
const installation = dirname(__dirname);
const background = new Background({ home: homedir(), installation, claim, startedIn, isOutdated, onError });
process.on('uncaughtException', fail).on('SIGTERM', () => background.stop());
background.run().then(() => process.exit(), fail);
