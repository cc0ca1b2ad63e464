import type { Omission } from '../store/format';
import { OMISSIONS } from '../record/omit';

const NAMED = 3;

export function some(names: readonly string[]): string {
  const shown = names.slice(0, NAMED).join(', ');
  return names.length > NAMED ? `${shown} and ${names.length - NAMED} more` : shown;
}

/** One sentence for each reason why paths are not in the snapshots. */
export function leftAlone(paths: readonly (readonly [string, Omission | 'outside'])[]): string[] {
  return Object.entries(OMISSIONS).flatMap(([omission, phrase]) => {
    const names = paths.filter(([, why]) => why === omission).map(([path]) => path);
    return names.length ? [`Undo does not cover what is ${phrase}: ${some(names)}.`] : [];
  });
}
