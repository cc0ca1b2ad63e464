// Installs what the two sandboxes need. It runs before the benchmark, while there is still a network.
import { installNode, needPrograms } from '../rig/install';

needPrograms({ bwrap: 'bubblewrap', socat: 'socat', rg: 'ripgrep' })
  .then(installNode)
  .catch((error: Error) => {
    console.error(error.message);
    process.exit(1);
  });
