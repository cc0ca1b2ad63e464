import type { VNode } from 'preact';
import type { AgentView } from '../../../views/panel';
import { agentStatusText } from '../../../views/wording';
import { Icon } from '../../common/icon';
import { Text } from '../../common/text';
import { send } from '../host';
import { Section } from './section';

const ICONS = {
  connected: { name: 'pass', tone: 'allow' },
  disconnected: { name: 'circle-large-outline' },
  broken: { name: 'error', tone: 'deny' },
} as const;

export function Agents({ agents, now }: { agents: readonly AgentView[]; now: number }): VNode {
  return (
    <Section title="Agents">
      <ul>
        {agents.map((agent) => (
          <li key={agent.name} class="item">
            <Icon {...ICONS[agent.status]} />
            <div class="grow">
              {agent.name} <span class="muted together-words">{agentStatusText(agent, now)}</span>
              {agent.detail && <Text as="p" class="muted" value={agent.detail} />}
            </div>
          </li>
        ))}
      </ul>
      {agents.some(({ status }) => status !== 'connected') && (
        <button class="link more" onClick={() => send({ type: 'connect' })}>
          Connect an agent…
        </button>
      )}
    </Section>
  );
}
