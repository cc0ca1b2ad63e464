import type { VNode } from 'preact';
import type { DecisionFilter, Filter } from '../../history/search';
import type { Kind } from '../../policy/action';
import { markHidden } from '../../common/hidden-characters';

export const DECISION_LABELS: Record<DecisionFilter, string> = {
  ask: 'Asked',
  automatic: 'Automatic',
  allow: 'Allowed',
  deny: 'Denied',
};

export const KIND_LABELS: Record<Kind, string> = {
  command: 'Command',
  write: 'Write',
  replace: 'Replace',
  delete: 'Delete',
  read: 'Read',
  search: 'Search',
  note: 'Note',
  child: 'Child',
  network: 'Network',
  mcp: 'MCP tool',
  other: 'Other tool',
  plan: 'Plan',
};

interface Props {
  filter: Filter;
  agents: readonly string[];
  onChange: (filter: Filter) => void;
}

export function Filters({ filter, agents, onChange }: Props): VNode {
  const choice = (key: 'agent' | 'decision' | 'kind', label: string, options: [string, string][]): VNode => (
    <select
      aria-label={label}
      value={filter[key] ?? ''}
      onChange={({ currentTarget }) => onChange({ ...filter, [key]: currentTarget.value || undefined })}
    >
      <option value="">Any {key}</option>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
  // The chosen agent stays in the list while the log is still being read.
  const names = [...new Set([...agents, ...(filter.agent ? [filter.agent] : [])])];
  const agentOptions = names.map((name): [string, string] => [name, markHidden(name)]);

  return (
    <div class="filters" role="search">
      <input
        type="text"
        aria-label="Search"
        placeholder="Search commands, paths, results and rules"
        spellcheck={false}
        ref={focusOnce}
        value={filter.search ?? ''}
        onInput={({ currentTarget }) => onChange({ ...filter, search: currentTarget.value })}
        onKeyDown={({ key }) => key === 'Escape' && onChange({ ...filter, search: '' })}
      />
      {choice('agent', 'Agent', agentOptions)}
      {choice('decision', 'Decision', Object.entries(DECISION_LABELS))}
      {choice('kind', 'Kind', Object.entries(KIND_LABELS))}
    </div>
  );
}

function focusOnce(input: HTMLInputElement | null): void {
  input?.focus();
}
