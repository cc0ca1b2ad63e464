// Installs the pinned agent CLIs into the cache. It runs before the tests, while there is still a network.
import { mkdirSync } from 'node:fs';
import { cached, run } from '../rig/cache';
import { CLIS, installName } from './clis';

async function install(): Promise<void> {
  for (const cli of Object.values(CLIS)) {
    await cached(installName(cli), async (folder) => {
      mkdirSync(folder, { recursive: true });
      await run(['npm', 'install', '--no-audit', '--no-fund', '--prefix', folder, `${cli.package}@${cli.version}`]);
    });
  }
}

install().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
