import type { Search } from '../shell/search';
import { below } from './path';
import { limit } from './reason';
import type { Site } from './site';
import type { Reason } from './verdict';

/** The limits on searches that would open a denied file. */
export function searchLimits(searches: readonly Search[], site: Site): Reason[] {
  const forms = searches.flatMap(({ roots, cwd }) => roots.flatMap((root) => site.forms(root, cwd)));
  if (!forms.some(({ path }) => below(path, site.home, site.windows) !== undefined)) return [];
  return [limit('denied-search', 'ask', 'It searches the whole home folder.', { setting: 'pathDeny' })];
}
