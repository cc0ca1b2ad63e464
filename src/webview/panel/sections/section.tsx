import type { RenderableProps, VNode } from 'preact';
import { Icon } from '../../common/icon';
import { usePersistentState } from '../host';

type Props = RenderableProps<{ title: string; size?: number }>;

export function Section({ title, size, children }: Props): VNode {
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
