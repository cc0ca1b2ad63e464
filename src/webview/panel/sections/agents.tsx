import type { VNode } from 'preact';
import type { AgentView } from '../../../views/panel';
import { ago } from '../../common/ago';
import { Icon } from '../../common/icon';
import { Text } from '../../common/text';
import { send } from '../host';
import { Section } from './section';

const ICONS = {
  connected: { name: 'pass', tone: 'allow' },
  disconnected: { name: 'circle-large-outline' },
  broken: { name: 'error', tone: 'deny' },
} as const;

function statusText({ status, lastSeen }: AgentView, now: number): string {
  const seen = lastSeen === undefined ? undefined : `last seen ${ago(lastSeen, now)}`;
  if (status === 'connected') return seen ?? 'connected, not seen yet';
  const word = status === 'broken' ? 'broken' : 'not connected';
  return seen ? `${word}, ${seen}` : word;
}

export function Agents({ agents, now }: { agents: readonly AgentView[]; now: number }): VNode {
  return (
    <Section title="Agents">
      <ul>
        {agents.map((agent) => (
          <li key={agent.name} class="item">
            <Icon {...ICONS[agent.status]} />
            <div class="grow">
              {agent.name} <span class="muted together-words">{statusText(agent, now)}</span>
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
