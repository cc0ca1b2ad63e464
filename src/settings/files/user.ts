// The user's own settings need no consent, but a mistake in them does not lift what they had restricted.
import type { Loosening } from '../consent/loosening';
import { SECTION } from '../schema/declarations';
import { closestName, KNOWN_NAMES } from '../schema/values';
import { writtenFrom, writtenIn, type Written } from './written';

/** The editor knows which profile is in use, so the values are its. The file only tells whether they are all there. */
export function writtenByUser(fromEditor: Written['raw'], path: string): Written {
  const written = writtenFrom(fromEditor);
  const { file, problems } = writtenIn(path);
  // A file that was cut short or garbled may no longer name the section.
  if (file.broken)
    return file.text.includes(SECTION) || Object.keys(fromEditor).length === 0 ? { ...written, file } : written;
  return { ...written, problems: [...written.problems, ...problems.filter(({ node }) => node)] };
}

/** Whether a problem may be why a setting says less than it did. An unknown key could be any setting that is missing. */
function isInDoubt(setting: string, { raw, problems }: Written): boolean {
  return problems.some(({ path: [first = ''] }) => {
    const name = String(first);
    if (KNOWN_NAMES.includes(name)) return name === setting;
    return raw[setting] === undefined || closestName(name) === setting;
  });
}

/** All the changes but those that lift a restriction of a setting that is in doubt. */
export function meantByUser(written: Written, changes: readonly Loosening[]): Loosening[] {
  const lifting = changes.filter(({ type, from }) => type === 'drop' || from !== undefined);
  const settings = [...new Set(lifting.map(({ setting }) => setting))].filter((name) => isInDoubt(name, written));
  const held = new Set(lifting.filter(({ setting }) => settings.includes(setting)));
  return changes.filter((change) => !held.has(change));
}
