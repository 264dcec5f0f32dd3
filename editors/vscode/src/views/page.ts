/** Hosts one of the pages in webviews/. A page is sent data, and draws it as text, never as HTML. */

import * as vscode from "vscode";
import type { PageMessage } from "../messages";

/** `onMessage` also hears `ready`, each time that the page is loaded and needs its data. */
export function loadPage(
  webview: vscode.Webview,
  extension: vscode.Uri,
  name: "trace" | "duties",
  onMessage: (message: PageMessage) => unknown,
): vscode.Disposable {
  const dist = vscode.Uri.joinPath(extension, "dist");
  const file = (suffix: string): vscode.Uri =>
    webview.asWebviewUri(vscode.Uri.joinPath(dist, name + suffix));
  const own = webview.cspSource;
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy"
          content="default-src 'none'; style-src ${own}; script-src ${own}">
        <link rel="stylesheet" href="${file(".css")}">
      </head>
      <body><script src="${file(".js")}"></script></body>
    </html>`;
  return webview.onDidReceiveMessage(onMessage);
}
