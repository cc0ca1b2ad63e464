import { AGENT_IDS, type AgentId } from '../../agents/constants';
import { attempt, messageOf } from '../../common/errors';
import { AGENTS, thisMachine } from '../../connect/agents';
import { readConnections } from '../../connect/connections';
import { describeBroken, healthOf, type Health } from '../../connect/health';
import { isEnforced } from '../../connect/managed';
import type { Runtime } from '../../runtime/runtime';
import type { AgentView, Warning } from '../../views/panel';

/** Often enough that `countersign connect` in another terminal shows here at once. */
const EVERY_MS = 2000;

/** Keeps the panel's agents and their warnings up to date. It lists those that are connected, or have called. */
export function watchAgents({ panel, subscriptions, onAgentSeen }: Runtime, folder: string): void {
  const context = { ...thisMachine(), folders: [folder] };
  const lastSeen = new Map<AgentId, number>();
  const look = (): void => {
    const agents: AgentView[] = [];
    const agentWarnings: Warning[] = [];
    const warn = (id: string, message: string): unknown => agentWarnings.push({ id: `agents.${id}`, message });
    const known = attempt(
      () => readConnections(context.home).files,
      (error) => warn('connections', messageOf(error)),
    );
    for (const agent of AGENT_IDS) {
      const health: Health = isEnforced(agent) ? { status: 'connected' } : healthOf(agent, context, known ?? {});
      if (health.status === 'broken') warn(agent, describeBroken(agent, health));
      if (health.status !== 'disconnected' || lastSeen.has(agent))
        agents.push({ name: AGENTS[agent].name, status: health.status, lastSeen: lastSeen.get(agent) });
    }
    // Also with no change, which keeps "5 minutes ago" true.
    panel.update({ agents, agentWarnings });
  };
  const timer = setInterval(look, EVERY_MS);
  subscriptions.push(
    { dispose: () => clearInterval(timer) },
    onAgentSeen((agent) => lastSeen.set(agent, Date.now())),
  );
  look();
}
