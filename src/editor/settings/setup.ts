import * as vscode from 'vscode';
import { count, lineEndOf } from '../../common/text';
import type { SettingsTarget } from '../../runtime/settings/save';
import type { PolicyService } from '../../runtime/settings/service';
import {
  describeEstimate,
  draftSetup,
  NOTHING_TO_PROPOSE,
  proposeSetup,
  saveSetup,
} from '../../runtime/settings/setup';
import type { Note } from '../../runtime/settings/setup';
import { withValues } from '../../settings/files/rewrite';
import { AUTO_APPROVE } from '../../settings/setup/auto-approve';
import { isTicked, type ProposedValues } from '../../settings/setup/proposal';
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
    const item = { label: label.replaceAll('$(', '\\$('), detail, picked: isTicked(suggestion), suggestion };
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

/** Lines that fit a diff editor between two side bars. Later ones hang under `lead`. */
function wrapped(text: string, lead = ''): string[] {
  const lines = text.match(/\S.{0,63}(?=\s|$)|\S+/gs) ?? [];
  return lines.map((line, index) => (index === 0 ? lead : ' '.repeat(lead.length)) + line);
}

function asComments(notes: readonly Note[]): string[] {
  const lines = notes.flatMap(({ text, items = [] }) => [
    ...wrapped(text),
    ...items.flatMap((item) => wrapped(item, '- ')),
  ]);
  return ['This note is not saved.', ...lines].map((line) => `// ${line.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '\uFFFD')}`);
}

/** Proposes a starting policy as a diff, and saves it if the person says so. */
export async function setUpPolicy(editor: Editor): Promise<void> {
  const target = await pickTarget(editor.policies);
  const { workspaceFolders = [] } = vscode.workspace;
  if (!target) return;
  const folder = workspaceFolders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : workspaceFolders[0];
  if (!folder && workspaceFolders.length > 1) return;

  const seen = vscode.workspace.getConfiguration(undefined, folder).inspect<object>(AUTO_APPROVE);
  const workspace = { ...seen?.workspaceValue, ...seen?.workspaceFolderValue };
  const autoApprove = { default: seen?.defaultValue, user: seen?.globalValue, workspace };
  const setup = await proposeSetup(editor, { target, folder: folder?.uri.fsPath, autoApprove });
  const { source, suggestions, notCarried } = setup;
  if (suggestions.length + notCarried.length === 0) {
    void vscode.window.showInformationMessage(NOTHING_TO_PROPOSE);
    return;
  }
  const chosen = suggestions.length > 0 ? await pickSuggestions(suggestions) : [];
  if (!chosen) return;

  const draft = await draftSetup(editor, setup, chosen);
  const path = fileOf(editor.extension, source);
  const before = path === undefined ? settingsAsText(source) : currentText(path);
  const after = withValues(path ?? 'settings.json', before, draft.values);
  const place = target === 'user' ? 'your user settings' : vscode.workspace.asRelativePath(path ?? '');
  const sentences = [
    `Save this policy in ${place}${target === 'user' ? '' : ', and recommend Countersign to the team'}?`,
    describeEstimate(draft.estimate),
    ...(notCarried.length > 0 ? [`${count(notCarried.length, 'rule')} could not be carried over.`] : []),
  ];
  const question = escapeLinks(sentences.join(' '));
  const shown = [...asComments(draft.notes), after].join(lineEndOf(after));
  if (!(await confirmDiff({ title: 'Proposed policy', before, after: shown, question }))) return;

  const problems = await saveSetup(editor, setup, draft, rewriteFile);
  const next = target === 'user' ? '' : ' Commit it to share it.';
  const done = chosen.length > 0 ? `The policy is saved in ${place}` : 'Nothing was added to the policy';
  if (problems.length > 0) void vscode.window.showWarningMessage(escapeLinks([`${done}.`, ...problems].join(' ')));
  else
    void vscode.window.showInformationMessage(
      escapeLinks(chosen.length > 0 ? `${done} and in force.${next}` : `${done}.`),
    );
}
