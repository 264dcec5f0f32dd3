/** Makes cached sources and beadloom's templates read-only, since an edit there would be lost. */

import * as vscode from "vscode";
import type { Server } from "./server";

export function guardBorrowedFiles(server: Server): vscode.Disposable {
  // Each is locked once, so that a user who unlocks one on purpose keeps it so.
  const locked = new WeakSet<vscode.TextDocument>();
  const guard = async (): Promise<void> => {
    const document = vscode.window.activeTextEditor?.document;
    if (document?.uri.scheme !== "file" || locked.has(document)) {
      return;
    }
    const isBorrowed = await server.ask("flowline.isBorrowed", `${document.uri}`);
    // The command acts on whichever editor is active by now.
    if (isBorrowed && vscode.window.activeTextEditor?.document === document) {
      locked.add(document);
      await vscode.commands.executeCommand(
        "workbench.action.files.setActiveEditorReadonlyInSession",
      );
    }
  };
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(guard),
    server.onDidChangeState(({ state }) => state === "ready" && guard()),
  );
}
