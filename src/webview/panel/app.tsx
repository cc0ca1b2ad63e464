import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PanelState } from '../../views/panel';
import { CardAnnouncer } from './card-announcer';
import { Agents } from './sections/agents';
import { AllowedCommands } from './sections/allowed';
import { Sandbox } from './sections/sandbox';
import { Sessions } from './sections/sessions';
import { Mode, Warnings } from './sections/header';
import { invitesToConnect, Waiting } from './sections/waiting';

const CLOCK_MS = 30_000;

/** The time, with a redraw often enough to keep "5 minutes ago" true. */
function useNow(): number {
  const [, redraw] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => redraw(Date.now()), CLOCK_MS);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}

export function App({ state }: { state: PanelState }): VNode {
  const now = useNow();
  // The invitation to connect already says this, with the same button.
  const agentWarnings = state.agentWarnings.filter(({ id }) => id !== 'agents.none' || !invitesToConnect(state));
  return (
    <main>
      <h1 class="only-read">Countersign</h1>
      <CardAnnouncer state={state} />
      <div class="top stack">
        <div class="in-force">
          <Mode mode={state.mode} autoApprove={state.autoApprove} />
          <Sandbox {...state.sandbox} />
        </div>
        <Warnings warnings={[...agentWarnings, ...state.policyWarnings, ...state.storageWarnings]} />
        <Waiting state={state} />
      </div>
      <Sessions state={state} now={now} />
      <AllowedCommands state={state} />
      <Agents agents={state.agents} now={now} />
    </main>
  );
}
