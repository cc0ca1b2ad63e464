import * as vscode from 'vscode';
import type { Gate } from '../../gate/gate';
import type { Session } from '../../gate/session';
import { command } from '../report';
import type { Services } from '../services';
import { isPlanning } from './view';

/** Resume, Stop, Approve Plan and Revoke, from the panel and as commands. */
export function registerControls({ extension, panel, policies }: Services, gate: Gate): void {
  const say = (message: string): void => void vscode.window.showInformationMessage(message);

  const resume = (id: string): void => {
    const session = gate.sessions().find((each) => each.id === id);
    if (session?.hold && !gate.resume(id)) say(`No call was held any more. Send ${session.agent} a prompt to go on.`);
  };
  const approvePlan = (id: string): void => {
    const card = gate.cards().find(({ session, action }) => session.id === id && action.kind === 'plan');
    if (card) return void gate.answer(card.id, card.revision, { decision: 'allow' });
    gate.approvePlan(id);
    say('The plan is approved. Tell the agent to go ahead; its changes will now come as cards.');
  };

  const onSession = (
    name: string,
    none: string,
    fits: (session: Session) => boolean,
    work: (id: string) => void,
  ): void =>
    command(extension, name, async () => {
      const sessions = gate
        .sessions()
        .filter(fits)
        .sort((a, b) => b.lastSeen - a.lastSeen);
      if (sessions.length === 0) {
        say(none);
        return;
      }
      const items = sessions.map(({ id, agent, title }) => ({ id, label: agent, description: title }));
      const chosen =
        items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder: 'Which session?' });
      if (chosen) work(chosen.id);
    });

  onSession('resume', 'No session is paused or stopped.', ({ hold }) => hold !== undefined, resume);
  onSession(
    'stop',
    'No session is running.',
    (session) => !['idle', 'stopped'].includes(gate.status(session)),
    (id) => gate.stop(id),
  );
  onSession(
    'approvePlan',
    'No session is waiting for its plan to be approved.',
    (session) => isPlanning(session, policies),
    approvePlan,
  );

  panel.on('resume', ({ session }) => resume(session));
  panel.on('stop', ({ session }) => gate.stop(session));
  panel.on('approvePlan', ({ session }) => approvePlan(session));
  panel.on('revoke', ({ session, grant }) => gate.revoke(session, grant));
}
