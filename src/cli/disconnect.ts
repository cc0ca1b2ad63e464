import { AGENT_IDS } from '../agents/constants';
import { escapeControls } from '../common/text';
import { thisMachine } from '../connect/agents';
import { disconnect } from '../connect/connect';
import { namedAgents } from './agents';
import { print, warn } from './output';

export const usage = `countersign disconnect [${AGENT_IDS.join(' | ')}]...`;

/** Removes the hook entries of the named agents, or of all, without the editor. */
export function run(args: string[]): number {
  const agents = namedAgents(args, usage);
  const { removed, problems } = disconnect(thisMachine(), agents.length > 0 ? agents : AGENT_IDS);
  for (const file of removed) print(`Removed Countersign's hooks from ${escapeControls(file)}`);
  for (const problem of problems) warn(problem);
  if (removed.length + problems.length === 0) print('Nothing was connected.');
  return problems.length > 0 ? 1 : 0;
}
