// Installs the two peers into the cache. It runs before the benchmark, while there is still a network.
import { mkdirSync } from 'node:fs';
import { cached, run } from '../rig/cache';
import { PEER_PACKAGES, PEERS_FOLDER } from './peers';

cached(PEERS_FOLDER, async (folder) => {
  mkdirSync(folder, { recursive: true });
  await run(['npm', 'install', '--no-audit', '--no-fund', '--ignore-scripts', '--prefix', folder, ...PEER_PACKAGES]);
}).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
