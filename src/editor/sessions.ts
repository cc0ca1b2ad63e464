import * as vscode from 'vscode';
import type { Session } from '../gate/session';
import { isPlanning } from '../runtime/session-views';
import type { Editor } from './editor';
import { command, setContext } from './ui';

/** Resume, Stop and Approve Plan as commands, and the tool through which VS Code's agent presents a plan. */
export function registerSessions({ extension, host, panel, policies, gate, sessions }: Editor): void {
  const onSession = (
    type: 'resume' | 'stop' | 'approvePlan',
    none: string,
    fits: (session: Session) => boolean,
  ): void =>
    command(extension, type, async () => {
      const found = gate.sessions().filter(fits);
      if (found.length === 0) {
        host.inform(none);
        return;
      }
      const items = found
        .sort((a, b) => b.lastSeen - a.lastSeen)
        .map(({ id, agent, title }) => ({ id, label: agent, description: title }));
      const chosen =
        items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder: 'Which session?' });
      if (chosen) await panel.send({ type, session: chosen.id });
    });
  onSession('resume', 'No session is paused or stopped.', (session) =>
    ['paused', 'stopped'].includes(gate.status(session)),
  );
  onSession('stop', 'No session is running.', (session) => !['idle', 'stopped'].includes(gate.status(session)));
  onSession('approvePlan', 'No session is waiting for its plan to be approved.', (each) => isPlanning(each, policies));

  const planTool = vscode.lm.registerTool<{ plan: string }>('countersign_present_plan', {
    prepareInvocation: () => ({ invocationMessage: 'Presenting a plan' }),
    invoke: ({ input }) => {
      // The hook puts the call on a card before it gets here. With hooks off it arrives without one.
      const approval = sessions.approvalOf(input.plan);
      const text = approval
        ? ['The person approved the plan.', approval.message ?? 'Carry it out.'].join(' ')
        : 'Countersign is not connected, so nobody has seen this plan. Write it in your reply and wait for the person.';
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
    },
  });
  let planning = false;
  const showPlanning = (): void => {
    if (planning !== gate.sessions().some((each) => isPlanning(each, policies)))
      setContext('planning', (planning = !planning));
  };
  extension.subscriptions.push(planTool, gate.onChange(showPlanning));
  showPlanning();
}
