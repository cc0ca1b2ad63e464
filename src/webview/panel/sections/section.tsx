import type { ComponentChildren, VNode } from 'preact';
import { Icon } from '../../common/icon';
import { usePersistentState } from '../host';

export function Section({
  title,
  size,
  children,
}: {
  title: string;
  size?: number;
  children: ComponentChildren;
}): VNode {
  const [open, setOpen] = usePersistentState(`section ${title}`, true);
  return (
    <section class="section" aria-label={title}>
      <h2>
        <button class="plain" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          <span class="grow">{title}</span>
          {size ? <span class="badge">{size}</span> : null}
        </button>
      </h2>
      {open && <div class="content stack">{children}</div>}
    </section>
  );
}
