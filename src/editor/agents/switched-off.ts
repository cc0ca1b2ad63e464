// Countersign cannot stop a repository's settings from switching a hook off, so it warns at once and offers a fix.
import * as vscode from 'vscode';
import type { AgentId } from '../../agents/constants';
import type { SwitchContext } from '../../agents/descriptor';
import { shortPath } from '../../connect/health';
import { isEnforced } from '../../connect/managed';
import { describeSwitch, repositorySwitches, withoutSwitch, type RepositorySwitch } from '../../connect/switches';
import { diagnosticsOf } from '../diagnostics';
import { openAt } from '../settings/reveal';
import { command, escapeLinks, showingErrors } from '../ui';
import { editorSwitches } from './faults';

const FIX = 'Turn Hooks Back On';
const SHOW = 'Show the Line';

const isFixable = ({ unread }: RepositorySwitch): boolean => unread === undefined;
const idOf = ({ file, rule, names }: RepositorySwitch): string => JSON.stringify([file, rule.key, names]);

/** Other settings or an organisation's policy can override a file, so the editor's value in force must be off too. */
export function switchesInForce(agents: readonly AgentId[], context: SwitchContext): RepositorySwitch[] {
  const inEditor = editorSwitches().map(({ key }) => key);
  return repositorySwitches(agents, context, ({ rule, unread }) =>
    rule.editorOnly ? unread !== undefined || inEditor.includes(rule.key) : !isEnforced(rule.agent),
  );
}

/** Gives the function that shows what is switched off now: in Problems, and what is new in a notification. */
export function showSwitchedOff(
  extension: vscode.ExtensionContext,
  context: () => SwitchContext,
  onFixed: () => void,
): (found: readonly RepositorySwitch[]) => void {
  const problems = vscode.languages.createDiagnosticCollection('countersign.hooks');
  let current: readonly RepositorySwitch[] = [];

  async function fix(switches: readonly RepositorySwitch[]): Promise<void> {
    const { rewriteFile } = await import('../settings/save');
    for (const each of switches.filter(isFixable)) await rewriteFile(each.file, (_, text) => withoutSwitch(text, each));
    onFixed();
  }

  /** An error, because a warning would hide itself after a few seconds. */
  async function notify(switches: readonly RepositorySwitch[]): Promise<void> {
    const [first] = switches;
    if (!first) return;
    const message = switches.map((each) => describeSwitch(each, shortPath(each.file, context()))).join(' ');
    const buttons = switches.some(isFixable) ? [FIX, SHOW] : [SHOW];
    const choice = await vscode.window.showErrorMessage(escapeLinks(message), ...buttons);
    if (choice === FIX) await fix(switches);
    if (choice === SHOW) await openAt({ path: first.file, text: first.text }, first.offset);
  }

  const inFile = (uri: vscode.Uri): RepositorySwitch[] =>
    current.filter((each) => isFixable(each) && vscode.Uri.file(each.file).fsPath === uri.fsPath);
  const quickFix: vscode.CodeActionProvider = {
    provideCodeActions({ uri }, range) {
      if (inFile(uri).length === 0) return [];
      const diagnostics = problems.get(uri)?.filter((each) => each.range.intersection(range)) ?? [];
      const turnOn = { title: FIX, command: 'countersign.turnHooksOn', arguments: [uri] };
      const action = new vscode.CodeAction(FIX, vscode.CodeActionKind.QuickFix);
      return diagnostics.length > 0 ? [Object.assign(action, { diagnostics, command: turnOn, isPreferred: true })] : [];
    },
  };

  command(extension, 'showSwitchedOff', () => notify(current));
  extension.subscriptions.push(
    problems,
    vscode.commands.registerCommand('countersign.turnHooksOn', (uri: vscode.Uri) =>
      showingErrors(() => fix(inFile(uri))),
    ),
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, quickFix, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );

  return (found) => {
    const known = new Set(current.map(idOf));
    current = found;
    problems.clear();
    problems.set(
      found.map((each) => [
        vscode.Uri.file(each.file),
        diagnosticsOf(each.text, [{ ...each, severity: 'error', message: describeSwitch(each) }]),
      ]),
    );
    void showingErrors(() => notify(found.filter((each) => !known.has(idOf(each)))));
  };
}
