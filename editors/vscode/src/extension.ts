/** Wires the extension's parts together. Every verdict comes from the server. */

import * as vscode from "vscode";
import { guardBorrowedFiles } from "./borrowed";
import { registerMcp } from "./mcp";
import { showReferences } from "./places";
import { searchItems } from "./search";
import { Server } from "./server";
import { registerStatus } from "./status";
import { registerChanges } from "./views/changes";
import { registerDuties } from "./views/duties";
import { registerItems } from "./views/items";
import { registerPreview } from "./views/preview";
import { registerSources } from "./views/sources";
import { registerTrace } from "./views/trace";
import { registerWriting } from "./writing";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { registerCommand, executeCommand } = vscode.commands;
  const server = new Server(context);
  context.subscriptions.push(
    registerStatus(server),
    registerSources(server),
    registerItems(server),
    registerChanges(server),
    registerDuties(server, context.extensionUri),
    registerPreview(server),
    registerTrace(server, context.extensionUri),
    registerWriting(server),
    registerMcp(context.extensionUri),
    guardBorrowedFiles(server),
    registerCommand("flowline.searchItems", () => searchItems(server)),
    registerCommand("flowline.showReferences", showReferences),
    registerCommand("flowline.fetchSources", () => fetchSources(server)),
    registerCommand("flowline.restart", () => server.restart()),
    registerCommand("flowline.showLog", () => server.log.show()),
  );
  running = server;
  void executeCommand("setContext", "flowline.isAwake", true);
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function fetchSources(server: Server): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showWarningMessage(
      "Trust this workspace to let flowline fetch its sources.",
    );
  } else if (server.isOffline) {
    void vscode.window.showWarningMessage(
      "flowline is offline. To fetch, turn off the setting flowline.offline and unset TL_OFFLINE.",
    );
  } else {
    await server.ask("flowline.fetch");
  }
}
