import * as vscode from 'vscode';
import { count, lineEndOf } from '../../common/text';
import type { SettingsTarget } from '../../runtime/settings/save';
import type { PolicyService } from '../../runtime/settings/service';
import {
  compareStarts,
  describeEstimate,
  describeSaved,
  draftSetup,
  NOTHING_TO_ADD,
  proposeSetup,
  saveSetup,
} from '../../runtime/settings/setup';
import type { Note, Setup } from '../../runtime/settings/setup';
import { withValues } from '../../settings/files/rewrite';
import { AUTO_APPROVE } from '../../settings/setup/import/auto-approve';
import type { ProposedValues } from '../../settings/setup/proposal';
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

async function pickSuggestions(setup: Setup): Promise<ProposedValues[] | undefined> {
  const {
    suggestions,
    starts: [{ chosen }],
  } = setup;
  const items = suggestions.flatMap((suggestion, index): (vscode.QuickPickItem & { suggestion?: ProposedValues })[] => {
    const { origin, label, caution } = suggestion;
    const heading = { label: origin, kind: vscode.QuickPickItemKind.Separator };
    const detail = caution && `$(warning) ${caution}`;
    const item = { label: label.replaceAll('$(', '\\$('), detail, picked: chosen.includes(suggestion), suggestion };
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

async function pickStart(editor: Editor, setup: Setup): Promise<readonly ProposedValues[] | undefined> {
  const items: (vscode.QuickPickItem & { chosen?: readonly ProposedValues[] })[] = (
    await compareStarts(editor, setup)
  ).map(({ label, detail, asked, chosen }) => ({ label, detail, description: asked, chosen }));
  if (setup.suggestions.length > 0)
    items.push({ label: '', kind: vscode.QuickPickItemKind.Separator }, { label: 'Choose each rule…' });
  const picked = await vscode.window.showQuickPick(items, {
    title: TITLE,
    placeHolder: 'Choose a starting point. You see the diff before anything is saved.',
    ignoreFocusOut: true,
  });
  return picked && (picked.chosen ?? pickSuggestions(setup));
}

async function sayNothingToAdd(notes: readonly Note[]): Promise<void> {
  if (!(await vscode.window.showInformationMessage(NOTHING_TO_ADD, ...(notes.length > 0 ? ['Details'] : [])))) return;
  const detail = notes.flatMap(({ text, items = [] }) => [text, ...items.map((item) => `- ${item}`)]).join('\n');
  await vscode.window.showInformationMessage(NOTHING_TO_ADD, { modal: true, detail: escapeLinks(detail) });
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
  if (lines.length === 0) return [];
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
  const { source, notCarried } = setup;
  const chosen = await pickStart(editor, setup);
  if (!chosen) return;

  const draft = await draftSetup(editor, setup, chosen);
  if (chosen.length === 0) {
    void sayNothingToAdd(draft.notes);
    return;
  }
  const path = fileOf(editor.extension, source);
  const before = path === undefined ? settingsAsText(source) : currentText(path);
  const after = withValues(path ?? 'settings.json', before, draft.values);
  const place = target === 'user' ? 'your user settings' : vscode.workspace.asRelativePath(path ?? '');
  const sentences = [
    `Save this policy in ${place}${target === 'user' ? '' : ', and recommend Countersign to the team'}?`,
    describeEstimate(draft.estimate),
    ...(notCarried.length > 0 ? [`${count(notCarried.length, 'rule')} could not be carried over.`] : []),
  ];
  const question = escapeLinks(sentences.filter(Boolean).join(' '));
  const shown = [...asComments(draft.notes), after].join(lineEndOf(after));
  if (!(await confirmDiff({ title: 'Proposed policy', before, after: shown, question }))) return;

  const problems = await saveSetup(editor, setup, draft, rewriteFile);
  const outcome = escapeLinks([describeSaved(setup, draft, place, problems), ...problems].join(' '));
  if (problems.length > 0) void vscode.window.showWarningMessage(outcome);
  else void vscode.window.showInformationMessage(outcome);
}
