const { setTimeout: sleep } = require('node:timers/promises');
const { commands, lm, ProgressLocation, Uri, window, workspace } = require('vscode');

async function setScene() {
  // The agent's extension is disabled in a new browser, and the chat asks for a sign-in, until this has run.
  await commands.executeCommand('workbench.action.chat.manage');
  while ((await lm.selectChatModels({ vendor: 'customendpoint' })).length === 0) await sleep(200);
  await commands.executeCommand('workbench.action.closeActiveEditor');

  await commands.executeCommand('markdown.showPreview', Uri.joinPath(workspace.workspaceFolders[0].uri, 'README.md'));
  await commands.executeCommand('countersign.panel.focus');
  // Both pages take the focus once they have loaded, and it has to end in the chat.
  await sleep(2000);
  await commands.executeCommand('workbench.action.chat.open', { query: 'Fix the cart total', isPartialQuery: true });
}

exports.activate = ({ workspaceState }) => {
  if (workspaceState.get('ready')) return;
  const progress = { location: ProgressLocation.Notification, title: 'Getting the demo ready…' };
  window.withProgress(progress, setScene).then(() => workspaceState.update('ready', true));
};
