import * as vscode from 'vscode';

/** Loads dist/NAME.js and dist/NAME.css into a webview that can load nothing else, and run nothing inline. */
export function showPage(webview: vscode.Webview, extensionUri: vscode.Uri, name: string): void {
  const dist = vscode.Uri.joinPath(extensionUri, 'dist');
  const address = (ending: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name + ending)).toString();
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta http-equiv="Content-Security-Policy" content="${policy}" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Countersign</title>
    <link rel="stylesheet" href="${address('.css')}" />
  </head>
  <body>
    <div id="root"></div>
    <script nonce="${nonce}" src="${address('.js')}"></script>
  </body>
</html>`;
}
