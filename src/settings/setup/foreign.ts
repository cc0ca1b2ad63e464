import type { Values } from '../schema/declarations';

/** A rule of another tool, and what it becomes here. */
export interface ForeignRule {
  /** As the other tool has it. */
  readonly text: string;
  readonly permits: boolean;
  /** Its equivalent, which permits no more and restricts no less. Absent if there is none. */
  readonly values?: Values;
  readonly whyNot?: string;
  /** For a restriction on commands that has no equivalent: how they start. Empty: it could be any command. */
  readonly guards?: string;
}

export function hasOperator(command: string): boolean {
  return /[;&|<>`\n]|\$\(/.test(command);
}
