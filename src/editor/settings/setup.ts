import { homedir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { count, lineEndOf } from '../../common/text';
import type { Policy } from '../../policy/policy';
import { addValues, sourceFor, type SettingsTarget } from '../../runtime/settings/save';
import type { PolicyService } from '../../runtime/settings/service';
import type { Values } from '../../settings/schema/declarations';
import { layersOf, sourcesOf, type ResolvedSource } from '../../settings/layers/resolve';
import { mergeLayers } from '../../settings/layers/merge';
import { withRecommendation, withValues } from '../../settings/files/rewrite';
import { combine, propose, type Proposal, type ProposedValues } from '../../settings/setup/proposal';
import type { Estimate } from '../../views/panel';
import type { Editor } from '../editor';
import { escapeLinks } from '../ui';
import { confirmDiff } from './confirm-diff';
import { currentText, fileOf, rewriteFile, settingsAsText } from './save';

const TITLE = 'Set Up Policy';

async function pickTarget({ workspace }: PolicyService): Promise<SettingsTarget | undefined> {
  if (!workspace.trusted || workspace.folders.length === 0) return 'user';
  const choices = [
    { label: 'For the team', detail: "In this project's .vscode/settings.json, to commit.", target: 'workspace' },
    { label: 'For me', detail: 'In your user settings, for every project that you open.', target: 'user' },
  ] as const;
  return (await vscode.window.showQuickPick(choices, { title: TITLE, placeHolder: 'Who is the policy for?' }))?.target;
}

async function pickSuggestions(suggestions: readonly ProposedValues[]): Promise<ProposedValues[] | undefined> {
  const items = suggestions.flatMap((suggestion, index): (vscode.QuickPickItem & { suggestion?: ProposedValues })[] => {
    const { origin, label, caution } = suggestion;
    const heading = { label: origin, kind: vscode.QuickPickItemKind.Separator };
    const detail = caution && `$(warning) ${caution}`;
    const item = { label: label.replaceAll('$(', '\\$('), detail, picked: !caution, suggestion };
    return [...(origin === suggestions[index - 1]?.origin ? [] : [heading]), item];
  });
  const picked = await vscode.window.showQuickPick(items, {
    title: TITLE,
    placeHolder: 'Choose what to include. You see the diff before anything is saved.',
    canPickMany: true,
    ignoreFocusOut: true,
  });
  return picked?.flatMap(({ suggestion }) => suggestion ?? []);
}

/** Gives each folder's policy as it would be with these values added to a source. */
function ifAdded({ resolved }: PolicyService, source: ResolvedSource, values: Values): (policy: Policy) => Policy {
  return ({ folder }) => {
    const sources = sourcesOf(resolved, folder).map((each) =>
      each.key === source.key ? { ...each, values: combine([each.values, values]) } : each,
    );
    return mergeLayers(layersOf(sources), folder);
  };
}

function describeEstimate({ entries, cardsSaved, deniedCount }: Estimate): string {
  if (entries === 0) return 'There is no history yet to estimate its effect from.';
  const denied = deniedCount > 0 ? `, and let ${count(deniedCount, 'call')} run that you denied` : '';
  return `Estimate from your history: it would have saved ${count(cardsSaved, 'card')}${denied}.`;
}

/** Lines that fit a diff editor between two side bars. */
function wrapped(text: string, indent = ''): string[] {
  return (text.match(/\S.{0,63}(?=\s|$)|\S+/g) ?? []).map((line) => indent + line);
}

function notesOf(estimate: Estimate, chosen: readonly ProposedValues[], { notCarried }: Proposal): string[] {
  const left = notCarried.flatMap(({ origin, text, why }, index) => [
    ...(origin === notCarried[index - 1]?.origin ? [] : ['', `Not carried over from ${origin}:`]),
    `- ${text}`,
    ...wrapped(why, '    '),
  ]);
  return [
    'This note is not saved.',
    ...wrapped(describeEstimate(estimate)),
    ...estimate.denied.map((subject) => `- ${subject}`),
    ...chosen.flatMap(({ label, caution }) => (caution ? wrapped(`Caution for ${label}: ${caution}`) : [])),
    ...left,
  ];
}

/** Proposes a starting policy as a diff, and saves it if the person says so. */
export async function setUpPolicy({ extension, policies, sandbox, estimate: estimator }: Editor): Promise<void> {
  const target = await pickTarget(policies);
  const { workspaceFolders = [], workspaceFile } = vscode.workspace;
  if (!target) return;
  const folder = workspaceFolders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : workspaceFolders[0];
  if (!folder && workspaceFolders.length > 1) return;

  const source = sourceFor(policies, target, folder?.uri.fsPath);
  const seen = vscode.workspace.getConfiguration(undefined, folder).inspect<object>('chat.tools.terminal.autoApprove');
  const proposal = propose({
    target,
    // An untrusted folder has no say in what is proposed.
    folder: policies.workspace.trusted ? folder?.uri.fsPath : undefined,
    present: source.values,
    autoApprove: {
      default: seen?.defaultValue,
      user: seen?.globalValue,
      workspace: policies.workspace.trusted ? { ...seen?.workspaceValue, ...seen?.workspaceFolderValue } : undefined,
    },
    claudeHome: process.env.CLAUDE_CONFIG_DIR ?? join(homedir(), '.claude'),
    canConfine: await sandbox.works(),
  });
  if (proposal.suggestions.length + proposal.notCarried.length === 0) {
    void vscode.window.showInformationMessage('Your policy already has all that Countersign would propose.');
    return;
  }
  const chosen = proposal.suggestions.length > 0 ? await pickSuggestions(proposal.suggestions) : [];
  if (!chosen) return;

  const values = combine(chosen.map((each) => each.values));
  const estimate = await estimator(ifAdded(policies, source, values));
  const path = fileOf(extension, source);
  const before = path === undefined ? settingsAsText(source) : currentText(path);
  const after = withValues(path ?? 'settings.json', before, values);
  const notes = notesOf(estimate, chosen, proposal).map((note) =>
    `// ${note.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '\uFFFD')}`.trimEnd(),
  );
  const place = target === 'user' ? 'your user settings' : vscode.workspace.asRelativePath(path ?? '');
  const leftOut = proposal.notCarried.length;
  const sentences = [
    `Save this policy in ${place}${target === 'user' ? '' : ', and recommend Countersign to the team'}?`,
    describeEstimate(estimate),
    ...(leftOut > 0 ? [`${count(leftOut, 'rule')} could not be carried over.`] : []),
  ];
  const question = escapeLinks(sentences.join(' '));
  const shown = [...notes, after].join(lineEndOf(after));
  if (!(await confirmDiff({ title: 'Proposed policy', before, after: shown, question }))) return;

  await addValues(policies, sourceFor(policies, target, folder?.uri.fsPath), values);
  if (target === 'workspace' && folder) {
    const list =
      workspaceFile?.scheme === 'file' ? workspaceFile : vscode.Uri.joinPath(folder.uri, '.vscode/extensions.json');
    await rewriteFile(list.fsPath, (file, text) => withRecommendation(file, text, extension.extension.id));
  }
  const next = target === 'user' ? '' : ' Commit it to share it.';
  void vscode.window.showInformationMessage(escapeLinks(`The policy is saved in ${place} and in force.${next}`));
}
