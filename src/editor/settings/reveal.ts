import * as vscode from 'vscode';
import { lineAt } from '../../jsonc/read';
import type { Layer } from '../../policy/policy';
import type { PolicyService } from '../../runtime/settings/service';
import { SECTION } from '../../settings/schema/declarations';
import { organisationSource, REMOTE, type ResolvedSource } from '../../settings/layers/resolve';
import { nodeAt, type SettingsFile } from '../../settings/files/written';

export async function openAt({ path, text }: Pick<SettingsFile, 'path' | 'text'>, offset: number): Promise<void> {
  const start = new vscode.Position(lineAt(text, offset) - 1, 0);
  await vscode.window.showTextDocument(vscode.Uri.file(path), { selection: new vscode.Range(start, start) });
}

/** Opens a source's file at a setting, or the Settings editor if the source does not have it. */
export async function revealIn(source: ResolvedSource | undefined, setting: string): Promise<void> {
  const file = source?.written.file;
  const node = file && nodeAt(file, [setting]);
  const key = `${SECTION}.${setting}`;
  if (file && node) return openAt(file, node.offset);
  if (source?.layer !== 'user') await vscode.commands.executeCommand('workbench.action.openSettings', key);
  else if (source.key === REMOTE) await vscode.commands.executeCommand('workbench.action.openRemoteSettingsFile');
  else await vscode.commands.executeCommand('workbench.action.openSettingsJson', { revealSetting: { key } });
}

export async function reveal(policies: PolicyService, setting: string, layer?: Layer): Promise<void> {
  // The mode's link names no layer.
  const decidedIn = layer ?? (setting === 'approvalMode' ? policies.at().approvalMode.layer : undefined);
  const [organisation] = decidedIn === 'organisation' ? organisationSource(policies.resolved) : [];
  const file = organisation?.written.file;
  // One of its values may only be implied by another, and have no line.
  if (file) return openAt(file, nodeAt(file, [setting])?.offset ?? 0);
  const inLayer = policies.resolved.sources.filter((source) => layer === undefined || source.layer === layer);
  const source = inLayer.findLast(({ written }) => setting in written.raw);
  // A restriction that was removed from the file without consent still applies, but has no line to show.
  if (!source && inLayer.some(({ values }) => setting in values)) {
    await vscode.commands.executeCommand('countersign.showEffectivePolicy');
  } else {
    await revealIn(source, setting);
  }
}
