import type { ComponentChildren, VNode } from 'preact';
import { Icon } from '../common/icon';

const ICONS = {
  info: { name: 'info' },
  warning: { name: 'warning', tone: 'ask' },
  error: { name: 'error', tone: 'deny' },
} as const;

/** A message with an icon for its severity. */
export function Notice({ level, children }: { level: keyof typeof ICONS; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${level}`}>
      <Icon {...ICONS[level]} />
      <div class="grow">{children}</div>
    </div>
  );
}
