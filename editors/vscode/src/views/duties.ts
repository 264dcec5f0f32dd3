/** The side view's duty by role matrix. */

import * as vscode from "vscode";
import type { PageMessage } from "../messages";
import { open } from "../places";
import type { Server } from "../server";
import { loadPage } from "./page";

export function registerDuties(server: Server, extension: vscode.Uri): vscode.Disposable {
  const resolveWebviewView = (view: vscode.WebviewView): void => {
    const refresh = async (): Promise<void> => {
      if (view.visible) {
        await view.webview.postMessage((await server.ask("flowline.duties")) ?? null);
      }
    };
    const hear = (message: PageMessage): unknown => {
      switch (message.kind) {
        case "open":
          return open(message.place);
        case "regenerate":
          return vscode.commands.executeCommand("flowline.regenerate", message.root);
        default:
          return refresh();
      }
    };
    const listeners = vscode.Disposable.from(
      server.onDidChange(refresh),
      view.onDidChangeVisibility(refresh),
      loadPage(view.webview, extension, "duties", hear),
    );
    view.onDidDispose(() => listeners.dispose());
  };
  return vscode.window.registerWebviewViewProvider(
    "flowline.duties",
    { resolveWebviewView },
    { webviewOptions: { retainContextWhenHidden: true } },
  );
}
