import type { Action, CommandAction, EditAction, PlanAction } from '../policy/action';
import type { Verdict } from '../policy/verdict';

/** An action that the policy asks about. The verdict says why. */
export interface ApprovalRequest<A extends Action = Action> {
  readonly action: A;
  readonly verdict: Verdict<string>;
}

/** How a gate asks a person. A method that throws denies the action. */
export interface Approver {
  /** No person is behind it, so it is never asked about a limit or a plan: those actions are denied. */
  readonly unattended?: boolean;
  command(request: ApprovalRequest<CommandAction>): Promise<boolean>;
  /** `always` covers the same files for the rest of the session. */
  write(request: ApprovalRequest<EditAction>): Promise<'once' | 'always' | 'no'>;
  plan(request: ApprovalRequest<PlanAction>): Promise<boolean>;
  /** Any other kind: a child, the network, an MCP tool. */
  other(request: ApprovalRequest): Promise<boolean>;
  /** Resolves to nothing when nobody answers. */
  question(text: string, choices?: readonly string[]): Promise<string | undefined>;
  status(line: string): void;
}

/** Says yes to everything that a mode could allow: not to a limit or a plan. It answers no question. */
export const approveAll: Approver = {
  unattended: true,
  command: () => Promise.resolve(true),
  write: () => Promise.resolve('once'),
  plan: () => Promise.resolve(false),
  other: () => Promise.resolve(true),
  question: () => Promise.resolve(undefined),
  status: () => undefined,
};
