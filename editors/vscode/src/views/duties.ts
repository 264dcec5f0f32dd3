/** The side view's duty by role matrix. */

import * as vscode from "vscode";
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
    const listeners = vscode.Disposable.from(
      server.onDidChange(refresh),
      loadPage(view.webview, extension, "duties", (message) =>
        message.kind === "open" ? open(message.place) : refresh(),
      ),
    );
    view.onDidDispose(() => listeners.dispose());
  };
  return vscode.window.registerWebviewViewProvider("flowline.duties", { resolveWebviewView });
}
