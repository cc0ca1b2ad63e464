// Takes the picture of `countersign watch`, in a real pseudo-terminal with the real hook.
import { join } from 'node:path';
import { connect } from '../src/connect/connect';
import { launchBrowser } from '../test/rig/browser';
import { CHECKOUT } from '../test/rig/files';
import { takePicture } from '../test/rig/terminal-picture';
import { HookedSession, openWatch, setUserSettings } from '../test/support/watch';
import { Scratch } from '../test/support/window';
import { makeSample } from './demo/sample';

async function take(scratch: Scratch): Promise<void> {
  const folder = join(scratch.home, 'corner-shop');
  makeSample(folder, scratch.env);
  setUserSettings(scratch, { commandMatching: 'parsed', allowReadOnlyCommands: true });
  connect('claude', scratch);
  const terminal = await openWatch(scratch, { cwd: folder });
  const browser = await launchBrowser(scratch);
  try {
    const session = new HookedSession(scratch, folder);
    await session.prompt('Clean up');
    void session.bash('git status --short && rm -r drafts');
    await terminal.shows('coupons.js');
    void session.bash('npm test');
    await terminal.shows('1 of 2 waiting', 'Stop a session', '❯');
    const page = await browser.newPage({ deviceScaleFactor: 2 });
    await takePicture(terminal, page, join(CHECKOUT, 'media/screenshots/watch.png'));
  } finally {
    await Promise.all([browser.close(), terminal.close()]);
  }
}

const scratch = new Scratch();
take(scratch)
  .catch((error) => {
    console.error(error);
    process.exitCode = 1;
  })
  .finally(() => scratch.remove());
