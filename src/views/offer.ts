// How the panel and `countersign watch` word the rules that a card offers, and the suggestions.
import { count } from '../common/text';
import type { AllowRule } from '../policy/allow-rule';
import type { CardView, Choice } from './card';
import type { Estimate } from './panel';

/** How long an answer lasts. */
const TARGETS = [
  { target: 'session', label: 'Allow for this session', title: 'Until this conversation ends, or you revoke it' },
  { target: 'user', label: 'Always allow for me', title: 'Adds to your user settings' },
  { target: 'workspace', label: 'Always allow for the team', title: 'Adds to the workspace settings' },
] as const;

export type Target = (typeof TARGETS)[number];

export function targetsOf({ fromSandbox }: CardView, lasts: Choice['lasts'], hasTeam: boolean): Target[] {
  // A connection's own Allow lasts for the session.
  const isOffered = { session: !fromSandbox, user: lasts, workspace: lasts && hasTeam };
  return TARGETS.filter(({ target }) => isOffered[target]);
}

export function offerHeading({ kind }: CardView): string {
  return kind === 'command'
    ? 'Allow this command, and later ones that start with:'
    : 'Allow this call, and from now on:';
}

/** `label` leads into `text`, which is code. Patterns have no label, and a line each. */
export function ruleText({ kind, names }: AllowRule): { label: string; text: string } {
  const text = names.join(kind === 'command' ? '\n' : ', ');
  switch (kind) {
    case 'command':
      return { label: '', text };
    case 'host':
      return { label: 'Connections to ', text };
    case 'tool':
      return { label: 'Every call of ', text };
    case 'server':
      // Only this form shows where the server's name ends.
      return text.startsWith('mcp__')
        ? { label: 'Every tool of the server ', text: text.slice('mcp__'.length, -'__'.length) }
        : { label: 'Every tool that starts with ', text };
    case 'file':
      return { label: 'Edits to ', text };
    case 'folder':
      return text ? { label: 'Edits in ', text: `${text}/` } : { label: 'Edits in the whole workspace', text };
  }
}

/** `estimate` is undefined until the log has been replayed, and `null` if it could not be. */
export function savingText({ lasts }: Choice, estimate: Estimate | null | undefined): string {
  if (!lasts) return 'for this session only';
  if (!estimate) return estimate === null ? 'no estimate' : 'counting…';
  return `would have saved ${estimate.cardsSaved === 0 ? 'no cards' : count(estimate.cardsSaved, 'card')}`;
}
