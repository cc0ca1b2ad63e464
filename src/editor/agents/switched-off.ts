// The editor and the CLIs obey a repository's file before Countersign has a say, so all it can do is say so at once.
import * as vscode from 'vscode';
import type { AgentId } from '../../bridge/message';
import { shortPath } from '../../connect/health';
import type { SwitchContext } from '../../connect/switches/rules';
import {
  describeSwitch,
  repositorySwitches,
  withoutSwitch,
  type RepositorySwitch,
} from '../../connect/switches/search';
import { diagnosticsOf } from '../diagnostics';
import { openAt } from '../settings/reveal';
import { command, escapeLinks, showingErrors } from '../ui';
import { editorSwitches } from './faults';

const MEND = 'Turn Hooks Back On';
const SHOW = 'Show the Line';

const isMendable = ({ unread }: RepositorySwitch): boolean => unread === undefined;
const idOf = ({ file, rule, names }: RepositorySwitch): string => JSON.stringify([file, rule.key, names]);

/** A nearer layer or an organization's policy can overrule a file, so the editor must agree that its hooks are off. */
export function switchesInForce(agents: readonly AgentId[], site: SwitchContext): RepositorySwitch[] {
  const inEditor = editorSwitches().map(({ key }) => key);
  return repositorySwitches(agents, site).filter(
    ({ rule, unread }) => rule.only !== 'editor' || unread !== undefined || inEditor.includes(rule.key),
  );
}

/** Gives the function that shows what is switched off now: in Problems, and what is new in a notification. */
export function showSwitchedOff(
  extension: vscode.ExtensionContext,
  site: () => SwitchContext,
  onMended: () => void,
): (found: readonly RepositorySwitch[]) => void {
  const problems = vscode.languages.createDiagnosticCollection('countersign.hooks');
  let current: readonly RepositorySwitch[] = [];

  async function mend(switches: readonly RepositorySwitch[]): Promise<void> {
    const { rewriteFile } = await import('../settings/save');
    for (const each of switches.filter(isMendable))
      await rewriteFile(each.file, (_, text) => withoutSwitch(text, each));
    onMended();
  }

  /** An error, because a warning would hide itself after a few seconds. */
  async function notify(switches: readonly RepositorySwitch[]): Promise<void> {
    const [first] = switches;
    if (!first) return;
    const message = switches.map((each) => describeSwitch(each, shortPath(each.file, site()))).join(' ');
    const choice = await vscode.window.showErrorMessage(
      escapeLinks(message),
      ...(switches.some(isMendable) ? [MEND] : []),
      SHOW,
    );
    if (choice === MEND) await mend(switches);
    if (choice === SHOW) await openAt({ path: first.file, text: first.text }, first.offset);
  }

  const inFile = (uri: vscode.Uri): RepositorySwitch[] =>
    current.filter((each) => isMendable(each) && vscode.Uri.file(each.file).fsPath === uri.fsPath);
  const quickFix: vscode.CodeActionProvider = {
    provideCodeActions({ uri }, range) {
      if (inFile(uri).length === 0) return [];
      const diagnostics = problems.get(uri)?.filter((each) => each.range.intersection(range)) ?? [];
      const fix = { title: MEND, command: 'countersign.turnHooksOn', arguments: [uri] };
      const action = new vscode.CodeAction(MEND, vscode.CodeActionKind.QuickFix);
      return diagnostics.length > 0 ? [Object.assign(action, { diagnostics, command: fix, isPreferred: true })] : [];
    },
  };

  command(extension, 'showSwitchedOff', () => notify(current));
  extension.subscriptions.push(
    problems,
    vscode.commands.registerCommand('countersign.turnHooksOn', (uri: vscode.Uri) =>
      showingErrors(() => mend(inFile(uri))),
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
