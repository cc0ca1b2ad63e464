// The editor runs this at its next start after the extension was uninstalled. The log and the snapshots are kept, and
// so are the hooks while the package or another editor's extension remains.
import { dirname } from 'node:path';
import { messageOf } from './common/errors';
import { thisMachine } from './connect/agents';
import { disconnect } from './connect/connect';
import { handOverLauncher } from './connect/launcher';

const machine = thisMachine();
try {
  // Node resolves the links in `__dirname`, and the launcher has the folder as the editor names it.
  const own = { runtime: process.execPath, extension: dirname(dirname(process.argv[1] ?? '')) };
  if (!handOverLauncher(machine.home, own)) for (const problem of disconnect(machine).problems) console.error(problem);
} catch (error) {
  console.error(messageOf(error));
}
