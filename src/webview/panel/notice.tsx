import type { ComponentChildren, VNode } from 'preact';
import { Icon } from '../common/icon';
import { Text } from '../common/text';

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

export function TextNotice({ level, text }: { level: keyof typeof ICONS; text: string | undefined }): VNode | null {
  return text ? <Notice level={level} children={<Text value={text} />} /> : null;
}
