import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

const STEP = 200;

interface Props {
  label: string;
  /** How many items show at first. */
  first: number;
  class?: string;
  /** `li` elements. */
  children: readonly VNode[];
}

/** A list that shows its first items, and more on request. */
export function ExpandableList({ label, first, class: classes, children }: Props): VNode | null {
  const [shown, setShown] = useState(first);
  const left = children.length - shown;
  if (children.length === 0) return null;
  return (
    <>
      <ul class={classes} aria-label={label}>
        {children.slice(0, shown)}
      </ul>
      {left > 0 && (
        <button class="link more" onClick={() => setShown(shown + STEP)}>
          Show {Math.min(left, STEP)} more{left > STEP && ` of ${left.toLocaleString('en')}`}
        </button>
      )}
    </>
  );
}
