// What the person agreed to. The editor keeps an extension's global state on the machine that shows the window, so it
// outlives a container, and no workspace can write to it.
import { hostname } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { AGENT_IDS } from '../../agents/constants';
import type { Connections } from '../../connect/connections';

const consent = z.object({
  version: z.literal(1),
  agents: z.array(z.enum(AGENT_IDS)),
  outside: z.enum(['cards', 'limits']),
});

export type Consent = Omit<z.infer<typeof consent>, 'version'>;

export function inContainer(): boolean {
  return /container|codespaces/.test(vscode.env.remoteName ?? '');
}

/** A rebuilt container has a new host name. Consent given on any other machine is for that one alone. */
function key(): string {
  return `agents.consent.${inContainer() ? 'container' : `host.${hostname()}`}`;
}

export function readConsent({ globalState }: vscode.ExtensionContext): Consent | undefined {
  return consent.safeParse(globalState.get(key())).data;
}

/** Consent follows the record of connections, so that `countersign disconnect` withdraws it too. */
export function rememberConsent(extension: vscode.ExtensionContext, { files, outside }: Connections): void {
  const agents = AGENT_IDS.filter((agent) => Object.values(files).some((connection) => connection.agent === agent));
  const given = { version: 1, agents, outside };
  if (!isDeepStrictEqual(readConsent(extension), given)) void extension.globalState.update(key(), given);
}
