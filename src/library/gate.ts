import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Gate } from '../gate/gate';
import { modeOf } from '../policy/mode';
import type { ApprovalMode } from '../policy/policy';
import { policyFrom } from '../settings/policy';
import { libraryContext } from './context';
import { ApprovalLoop } from './approval-loop';
import { defaultScopePolicy } from './scope';
import { LibrarySession } from './session';
import type { AgentGate, AgentSession, GateOptions, ModeChange } from './types';

/** The editor's gate, for an agent of the caller's own. */
export function createGate(options: GateOptions): AgentGate {
  const { approver, scopePolicy = defaultScopePolicy, maxTurns = 200 } = options;
  if (!(maxTurns >= 1)) throw new RangeError(`maxTurns is ${maxTurns}; expected a number from 1 up.`);
  const context = libraryContext(options.context);
  const events = new EventEmitter<{ mode: [ModeChange] }>();
  const gates = new Set<Gate>();
  let { policy } = options;

  const announce = (change: ModeChange): void => {
    if (change.from === change.to) return;
    approver?.status(`The mode is now ${change.to}.`);
    events.emit('mode', change);
  };

  return {
    get mode(): ApprovalMode {
      return modeOf(policy, context);
    },

    setMode(mode: ApprovalMode): void {
      const from = modeOf(policy, context);
      policy = { ...policy, approvalMode: policyFrom({ approvalMode: mode }).approvalMode };
      for (const gate of gates) gate.decideAgain();
      announce({ from, to: modeOf(policy, context) });
    },

    on(event: 'mode', listener: (change: ModeChange) => void): () => void {
      events.on(event, listener);
      return () => events.off(event, listener);
    },

    startSession(agentName?: string): AgentSession {
      const gate = new Gate({ policyAt: () => policy, context: () => context });
      const isApproved = (): boolean => gate.sessions().some(({ planApproved }) => planApproved);
      const mode = (): ApprovalMode => modeOf(policy, { ...context, planApproved: isApproved() });
      const approvalLoop = new ApprovalLoop(gate, approver);
      const onEnd = (): unknown => gates.delete(gate);
      const shared = { gate, approvalLoop, approver, scopePolicy, maxTurns, mode, onEnd };
      const source = { agent: 'The agent', session: randomUUID(), cwd: policy.folder };
      const session = new LibrarySession(shared, source, agentName);

      let approved = false;
      gate.onChange(() => {
        const before = approved;
        approved = isApproved();
        if (approved && !before) announce({ from: modeOf(policy, context), to: mode(), session });
      });
      gates.add(gate);
      return session;
    },
  };
}
