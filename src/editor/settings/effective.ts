import * as vscode from 'vscode';
import type { PolicyService } from '../../runtime/settings/service';
import { effectivePolicy } from '../../settings/checks/effective-policy';
import { nameOf } from './sources';

export function pageOf({ workspace, resolved }: PolicyService): string {
  return effectivePolicy(resolved, workspace.trusted, nameOf);
}

/** A declined change is not asked about again, so this is how the person changes their mind. */
export async function offerToAskAgain(policies: PolicyService): Promise<void> {
  const count = policies.resolved.sources.flatMap(({ declined }) => declined).length;
  const message = `You have declined ${count === 1 ? 'one change' : `${count} changes`} to this policy.`;
  if (count === 0 || !(await vscode.window.showInformationMessage(message, 'Ask Again'))) return;
  for (const { key, declined } of policies.resolved.sources)
    if (declined.length > 0) policies.consentStore.forget(key, declined);
  policies.refresh();
}
