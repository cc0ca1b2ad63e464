import { subjectOf, type Kind } from '../policy/action';
import type { LogEntry } from './entry';

/** What the decision filter offers and the chart counts. A card that was denied is both asked and denied. */
export const DECISION_FILTERS = {
  allow: (entry: LogEntry): boolean => entry.decision === 'allow',
  ask: (entry: LogEntry): boolean => entry.waitedMs !== undefined,
  deny: (entry: LogEntry): boolean => entry.decision === 'deny',
  automatic: (entry: LogEntry): boolean => entry.decision === 'allow' && entry.waitedMs === undefined,
};

export type DecisionFilter = keyof typeof DECISION_FILTERS;

export interface Filter {
  /** Words that must all occur, in any letter case. */
  readonly search?: string;
  /** In any letter case. */
  readonly agent?: string;
  readonly decision?: DecisionFilter;
  readonly kind?: Kind;
}

function searchedText({ action, agent, session, folder = '', verdict }: LogEntry): string {
  const reasons = verdict.reasons.map(({ rule, message }) => `${rule} ${message}`).join(' ');
  return `${subjectOf(action)} ${action.tool ?? ''} ${agent} ${session} ${folder} ${reasons}`.toLowerCase();
}

export function matcher(filter: Filter): (entry: LogEntry) => boolean {
  const words = filter.search?.toLowerCase().match(/\S+/g);
  const agent = filter.agent?.toLowerCase();
  return (entry) => {
    if (filter.kind && entry.action.kind !== filter.kind) return false;
    if (filter.decision && !DECISION_FILTERS[filter.decision](entry)) return false;
    if (agent && entry.agent.toLowerCase() !== agent) return false;
    if (!words) return true;
    const text = searchedText(entry);
    return words.every((word) => text.includes(word));
  };
}
