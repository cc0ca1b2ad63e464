import * as vscode from 'vscode';
import type { AgentId } from '../../bridge/message';
import { AGENTS } from '../../connect/agents';

export function namesOf(agents: readonly AgentId[]): string {
  return new Intl.ListFormat('en-GB').format(agents.flatMap((agent) => AGENTS[agent].name.split(' and ')));
}

/** A notification would turn brackets in a path into a link. A dialog's detail is only text. */
export async function showProblems(title: string, problems: readonly string[]): Promise<void> {
  if (problems.length > 0) await vscode.window.showErrorMessage(title, { modal: true, detail: problems.join('\n\n') });
}
