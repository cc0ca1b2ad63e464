import type { VNode } from 'preact';
import type { Kind } from '../../policy/action';
import type { Decision } from '../../policy/verdict';

export const KIND_ICONS: Record<Kind, string> = {
  read: 'eye',
  search: 'search',
  note: 'note',
  write: 'new-file',
  replace: 'edit',
  delete: 'trash',
  command: 'terminal',
  child: 'type-hierarchy-sub',
  network: 'globe',
  mcp: 'plug',
  other: 'tools',
  plan: 'checklist',
};

export const SANDBOX_ICON = 'package';

export const DECISION_ICONS: Record<Decision, string> = { allow: 'check', ask: 'question', deny: 'circle-slash' };

/** A codicon. Screen readers skip it, unless it has a `label` because no word beside it says the same. */
export function Icon({ name, tone, label }: { name: string; tone?: Decision; label?: string }): VNode {
  const access = label ? ({ role: 'img', 'aria-label': label, title: label } as const) : { 'aria-hidden': true };
  return <span class={`codicon codicon-${name} ${tone ? `tone-${tone}` : ''}`} {...access} />;
}
