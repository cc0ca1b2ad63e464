/** Some patterns, and how many cards they save together. */
export interface Bundle {
  readonly patterns: readonly string[];
  readonly cards: number;
}

/** A rule that saves fewer cards is not worth suggesting. */
export const MIN_CARDS = 3;
/** Older cards say little about today's work. Denials count however old they are. */
export const MAX_CARDS = 3000;
const MAX_BUNDLE = 3;

/** The non-empty subsets of a short list. */
function subsets(items: readonly string[]): string[][] {
  return items.reduce<string[][]>((found, item) => [...found, [item], ...found.map((some) => [...some, item])], []);
}

/**
 * The patterns to add next, with those that are `taken` in place: the bundle that saves most cards per pattern.
 * Patterns are weighed in bundles because `git add` and `git commit` save nothing one without the other.
 */
export function bestBundle(
  needs: readonly (readonly string[])[],
  taken: ReadonlySet<string>,
  room: number,
): Bundle | undefined {
  const open = new Map<string, Bundle>();
  for (const need of needs) {
    const patterns = need.filter((pattern) => !taken.has(pattern)).sort();
    if (patterns.length === 0 || patterns.length > Math.min(room, MAX_BUNDLE)) continue;
    const key = patterns.join('\n');
    open.set(key, { patterns, cards: (open.get(key)?.cards ?? 0) + 1 });
  }
  const worth = ({ patterns, cards }: Bundle): number => cards / patterns.length;
  let best: Bundle | undefined;
  for (const { patterns } of open.values()) {
    const cards = subsets(patterns).reduce((sum, some) => sum + (open.get(some.join('\n'))?.cards ?? 0), 0);
    if (!best || worth({ patterns, cards }) > worth(best)) best = { patterns, cards };
  }
  return best;
}
