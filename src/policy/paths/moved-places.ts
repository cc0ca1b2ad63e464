import { type Move, VARIABLES } from './moves';
import { below, childOf } from './path';
import type { PathResolver } from './resolver';

/** Both are absolute. */
export interface MovedPlace {
  readonly usual: string;
  readonly moved: string;
}

const NONE: readonly MovedPlace[] = [];
const known = new WeakMap<readonly Move[], Map<string, readonly MovedPlace[]>>();

function placesOf([variable, path]: Move, resolver: PathResolver): MovedPlace[] {
  const row = Object.hasOwn(VARIABLES, variable) ? VARIABLES[variable] : undefined;
  if (row === undefined) return [];
  const { place, only } = typeof row === 'string' ? { place: row, only: ['.'] } : row;
  // A relative path counts from the workspace folder, where tools start, and from the home folder, as Connect reads it.
  return [resolver.folder, resolver.home].flatMap((start) =>
    only.flatMap((name) => {
      const usual = resolver.resolve(childOf(resolver.expandHome(place), name), resolver.home);
      const moved = resolver.resolve(childOf(resolver.expandHome(path), name), start);
      return usual === undefined || moved === undefined || usual === moved ? [] : { usual, moved };
    }),
  );
}

/** The context's moves as paths. That is only text, so the same list is given again for the same moves. */
export function movedPlaces(resolver: PathResolver): readonly MovedPlace[] {
  const { moves } = resolver.context;
  if (!moves?.length) return NONE;
  const key = `${resolver.home}\n${resolver.folder ?? ''}`;
  const byFolder = known.get(moves) ?? new Map<string, readonly MovedPlace[]>();
  let places = byFolder.get(key);
  if (!places) {
    const all = moves.flatMap((move) => placesOf(move, resolver));
    places = [...new Map(all.map((each) => [`${each.usual}\n${each.moved}`, each])).values()];
    known.set(moves, byFolder.set(key, places));
  }
  return places;
}

/** Where variables have moved a path to. */
export function movedTo(path: string, resolver: PathResolver): string[] {
  return movedPlaces(resolver).flatMap(({ usual, moved }) => {
    const rest = below(usual, path, true);
    if (rest === undefined) return [];
    return rest === '' ? moved : childOf(moved, rest);
  });
}
