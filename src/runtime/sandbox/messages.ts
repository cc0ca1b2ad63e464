// What an agent is told about the sandbox. Each is one line.
import { OUTSIDE_VARIABLE } from '../../policy/confined/needs';

const HOW_TO_ASK = `To ask the person to run it outside, send it again with ${OUTSIDE_VARIABLE}=1 before it.`;
const MAX_NAMED = 3;
const MAX_QUOTED = 160;
const MAX_SEARCHED = 20_000;

export const SHELL_NOT_KEPT =
  'Countersign runs each command in a sandbox with a shell of its own, so export and source last only for that command. Put them in the same command as what needs them.';

/** How programs report what the sandbox refuses, and what that is. */
const REFUSALS: readonly (readonly [RegExp, string])[] = [
  [/Read-only file system|\bEROFS\b/i, 'a write outside the workspace, or to a protected path'],
  [/Permission denied|\bEACCES\b/i, 'a denied file or a socket'],
  [/(?:Device or )?resource busy|\bEBUSY\b/i, 'moving or removing a protected path'],
  [
    /Network is unreachable|\bENETUNREACH\b|\bEAI_AGAIN\b|Could not resolve host|failure in name resolution/i,
    'a connection that does not use its HTTP proxy',
  ],
  [
    /Cannot connect to the Docker daemon|Failed to connect to bus|authentication agent|gpg failed/i,
    'a program outside',
  ],
  [/Operation not permitted|\bEPERM\b|no new privileges/i, 'something that needs privileges'],
];

function listed(names: readonly string[]): string {
  const more = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export function refusedHosts(hosts: readonly string[]): string {
  return `Countersign's sandbox did not let this command reach ${listed(hosts)}. ${HOW_TO_ASK}`;
}

export function filesSetAside(names: readonly string[]): string {
  return `Countersign set aside ${listed(names)}: a confined command may not make protected files. The person decides whether to put that back, so do not make it again.`;
}

/** The sandbox cannot see a refused file, so this goes by the output of a command that failed. */
export function refusalIn(output: string): string | undefined {
  const lines = output.slice(-MAX_SEARCHED).split('\n');
  for (const line of lines) {
    const what = REFUSALS.find(([pattern]) => pattern.test(line))?.[1];
    if (what === undefined) continue;
    const quoted = JSON.stringify(line.trim().slice(0, MAX_QUOTED));
    return `This ran in Countersign's sandbox, which may have refused ${what}: ${quoted}. ${HOW_TO_ASK}`;
  }
  return undefined;
}
