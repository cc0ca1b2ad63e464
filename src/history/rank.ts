/** Cards that need the same rules, by the rules' ids. */
export interface Bundle {
  readonly rules: readonly string[];
  readonly cards: number;
}

const MAX_BUNDLE = 3;

/** The subsets of a short list, but the empty one. */
function subsets(items: readonly string[]): string[][] {
  return items.reduce<string[][]>((found, item) => [...found, [item], ...found.map((some) => [...some, item])], []);
}

/**
 * The rules to add next, with those that are `taken` in place: the bundle that saves most cards for each rule in it.
 * Rules are weighed in bundles because `git add` and `git commit` save nothing one without the other.
 */
export function bestBundle(
  needs: readonly (readonly string[])[],
  taken: ReadonlySet<string>,
  room: number,
): Bundle | undefined {
  const open = new Map<string, Bundle>();
  for (const need of needs) {
    const rules = need.filter((rule) => !taken.has(rule)).sort();
    if (rules.length === 0 || rules.length > Math.min(room, MAX_BUNDLE)) continue;
    const key = rules.join('\n');
    open.set(key, { rules, cards: (open.get(key)?.cards ?? 0) + 1 });
  }
  const worth = ({ rules, cards }: Bundle): number => cards / rules.length;
  let best: Bundle | undefined;
  for (const { rules } of open.values()) {
    const cards = subsets(rules).reduce((sum, some) => sum + (open.get(some.join('\n'))?.cards ?? 0), 0);
    if (!best || worth({ rules, cards }) > worth(best)) best = { rules, cards };
  }
  return best;
}
