import { AGENT_IDS } from '../agents/constants';
import { escapeControls } from '../common/text';
import { thisMachine } from '../connect/agents';
import { disconnect } from '../connect/connect';
import { namedAgents } from './agents';
import { print, warn } from './output';

export const usage = `countersign disconnect [AGENT]...

Removes Countersign's hooks from the settings of the named agents, or of all.
It does not ask. Your settings, the log and the snapshots stay.

  AGENT  ${AGENT_IDS.join(', ')}

Exit status: 0 if done, 1 if a file could not be changed, 2 for wrong usage.`;

export function run(args: string[]): number {
  const agents = namedAgents(args);
  const { removed, problems } = disconnect(thisMachine(), agents.length > 0 ? agents : AGENT_IDS);
  for (const file of removed) print(`Removed Countersign's hooks from ${escapeControls(file)}`);
  for (const problem of problems) warn(problem);
  if (removed.length + problems.length === 0) print('Nothing was connected.');
  return problems.length > 0 ? 1 : 0;
}
