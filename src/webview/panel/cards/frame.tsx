import type { ComponentChildren, VNode } from 'preact';
import { Icon } from '../../common/icon';
import { LongText, Text } from '../../common/text';
import { markHidden } from '../../../common/hidden-characters';

interface Props {
  class: string;
  /** The accessible name. */
  name: string;
  icon: string;
  title: string;
  who: string;
  /** What the agent is working on. */
  about?: string;
  children: ComponentChildren;
}

/** What every card has: who asks, and for what. */
export function Frame({ class: classes, name, icon, title, who, about, children }: Props): VNode {
  return (
    <article class={`card ${classes}`} aria-label={markHidden(name)} tabIndex={-1}>
      <header>
        <h3>
          <Icon name={icon} />
          <LongText class="grow" value={title} room={400} />
        </h3>
        <div class="asker" title={markHidden(about ? `${who} · ${about}` : who)}>
          <Text value={who} />
          {about && (
            <span class="muted">
              {' · '}
              <Text value={about} />
            </span>
          )}
        </div>
      </header>
      {children}
    </article>
  );
}
