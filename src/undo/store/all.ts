import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../common/errors';
import { storeOf, type SnapshotHost } from '../host';
import { readStored, storeFormat } from './format';
import type { Store } from './store';

/** Ends the name of a store that is being removed. */
export const REMOVED = '.old';

/** The stores of all folders, open or not, and why any other could not be read. */
export async function allStores(host: SnapshotHost): Promise<{ stores: Store[]; problems: string[] }> {
  const stores: Store[] = [];
  const problems: string[] = [];
  for (const name of await readdir(host.stores).catch(() => [])) {
    if (name.endsWith(REMOVED)) continue;
    try {
      const marker = await readStored(join(host.stores, name, 'store.json'), storeFormat);
      if (marker) stores.push(storeOf(host, marker.folder));
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  return { stores, problems };
}
