// The editor runs this at its next start after the extension was uninstalled. The log and the snapshots are kept.
import { thisMachine } from './connect/agents';
import { disconnect } from './connect/connect';

for (const problem of disconnect(thisMachine()).problems) console.error(problem);
