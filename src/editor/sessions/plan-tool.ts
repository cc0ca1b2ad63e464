import * as vscode from 'vscode';
import type { Gate } from '../../gate/gate';

/** The tool through which VS Code's agent presents a plan. The hook puts the call on a card before it gets here. */
export function registerPlanTool(gate: Gate): vscode.Disposable {
  const wasApproved = (plan: string): boolean =>
    gate
      .sessions()
      .flatMap(({ recent }) => recent)
      .some(({ action, decision }) => action.kind === 'plan' && action.plan === plan && decision === 'allow');

  return vscode.lm.registerTool<{ plan: string }>('countersign_present_plan', {
    prepareInvocation: () => ({ invocationMessage: 'Presenting a plan' }),
    invoke: ({ input }) => {
      // With hooks off the call arrives without any card.
      const text = wasApproved(input.plan)
        ? 'The person approved the plan. Carry it out.'
        : 'Countersign is not connected, so nobody has seen this plan. Write it in your reply and wait for the person.';
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
    },
  });
}
