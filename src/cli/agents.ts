import { AGENT_IDS, type AgentId } from '../agents/constants';
import { isAgentId } from '../bridge/message';

/** The agents that the arguments name, once each. Throws for any other word. */
export function namedAgents(args: readonly string[]): AgentId[] {
  const unknown = args.find((arg): boolean => !isAgentId(arg));
  if (unknown !== undefined) throw new Error(`"${unknown}" is not an agent. Expected one of ${AGENT_IDS.join(', ')}.`);
  return AGENT_IDS.filter((agent) => args.includes(agent));
}
