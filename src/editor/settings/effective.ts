import * as vscode from 'vscode';
import { effectivePolicy } from '../../settings/effective';
import { sourcesOf } from '../../settings/layers';
import { nameOf } from './sources';
import type { PolicyState } from './state';

export function pageOf({ workspace, resolved }: PolicyState): string {
  const folders = resolved.policies.map((policy) => ({
    policy,
    sources: sourcesOf(workspace, resolved, policy.folder),
  }));
  return effectivePolicy({ sources: resolved.sources, folders, trusted: workspace.trusted, nameOf });
}

/** An answer is remembered, so this is the way to give another. */
export async function offerToAskAgain(state: PolicyState): Promise<void> {
  const count = state.resolved.sources.flatMap(({ declined }) => declined).length;
  const message = `You have declined ${count === 1 ? 'one change' : `${count} changes`} to this policy.`;
  if (count === 0 || !(await vscode.window.showInformationMessage(message, 'Ask Again'))) return;
  for (const { key, declined } of state.resolved.sources) if (declined.length > 0) state.memories.forget(key, declined);
  state.refresh();
}
