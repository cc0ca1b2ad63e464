import { posix } from 'node:path';
import { addSearch } from '../../search/search';
import { use } from '../../table/effects';
import type { Arguments } from '../../table/flags';
import type { ProgramContext } from '../../table/program';
import { UNKNOWN } from '../../word';
import { checkShare, matchesOf, nameFilter, slashed } from './paths';

/** Letters may be joined, as in `/sin`, and the last may have a value. */
const SWITCH = /^[/-]([a-z][a-z/]*)(?::(.*))?$/is;

export function findstr({ words }: Arguments, context: ProgramContext): void {
  const switches = words.flatMap((word) => {
    const [, letters, value] = SWITCH.exec(word) ?? [];
    return letters === undefined ? [] : { letters: letters.toLowerCase(), value };
  });
  const valuesOf = (letter: string): string[] =>
    switches.flatMap(({ letters, value }) => (letters.endsWith(letter) ? (value ?? []) : []));
  const [patternFiles, lists] = [valuesOf('g'), valuesOf('f')];
  const hasPattern = patternFiles.length + valuesOf('c').length > 0;
  const names = words.filter((word) => !SWITCH.test(word)).slice(hasPattern ? 0 : 1);
  const folders = valuesOf('d').flatMap((list) => list.split(/[;,]/));
  const files = [...names, ...folders.flatMap((folder) => names.map((name) => `${folder}/${name}`))];
  for (const path of [...files, ...patternFiles, ...lists]) {
    checkShare(path, context);
    for (const file of matchesOf(path, { ...context, dialect: 'cmd' })) use(context, file, 'read');
  }
  if (lists.length > 0) use(context, UNKNOWN, 'read');
  if (!switches.some(({ letters }) => letters.includes('s'))) return;
  // It tries the last name of each path in every folder below the rest of that path.
  const roots = new Set(files.map((path) => posix.dirname(slashed(path))));
  addSearch(context, { roots: [...roots], followsLinks: true, filter: nameFilter(files, context) });
}
