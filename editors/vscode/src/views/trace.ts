/** The panel that shows an item's trace. Its page knows what is open in it, and says what to ask. */

import * as vscode from "vscode";
import type { DocumentPosition, PageMessage, TraceMessage } from "../messages";
import { open } from "../places";
import type { ItemId, OutlineRequest, Place } from "../protocol";
import { reasonOf, type Server } from "../server";
import { loadPage } from "./page";

const VIEW_TYPE = "flowline.trace";

export function registerTrace(server: Server, extension: vscode.Uri): vscode.Disposable {
  const trace = new TracePanel(server, extension);
  return vscode.Disposable.from(
    vscode.commands.registerCommand("flowline.showTrace", trace.show, trace),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (panel) => trace.adopt(panel),
    }),
    server.onDidChange(() => trace.refresh()),
  );
}

class TracePanel {
  private panel?: vscode.WebviewPanel;
  /** The item that the page is to show once it has loaded. */
  private focus?: ItemId;
  private request?: OutlineRequest;
  /** Where items are opened, so that they do not cover the trace. */
  private column = vscode.ViewColumn.One;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {}

  /** Shows the trace of a row of a list, or else of the item under the cursor. */
  async show(origin?: { place: Place } | vscode.Uri): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const at = origin && "place" in origin ? startOf(origin.place) : editor && cursorOf(editor);
    if (!at) {
      void vscode.window.showInformationMessage("Open an item, or put the cursor on a UID.");
      return;
    }
    try {
      this.focus = await this.server.demand("flowline.itemAt", at);
    } catch (error) {
      void vscode.window.showInformationMessage(reasonOf(error));
      return;
    }
    if (editor?.viewColumn && editor.viewColumn !== this.panel?.viewColumn) {
      this.column = editor.viewColumn;
    }
    if (this.panel) {
      this.panel.reveal();
      this.post({ kind: "show", focus: this.focus });
    } else {
      const { Beside } = vscode.ViewColumn;
      const options = { retainContextWhenHidden: true };
      this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Trace", Beside, options));
    }
  }

  /** VS Code restores a hidden panel only when it is shown, and by then there may be another. */
  adopt(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    const listeners = vscode.Disposable.from(
      loadPage(panel.webview, this.extension, "trace", (message) => this.hear(message)),
      panel.onDidChangeViewState(() => this.refresh()),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.panel = undefined;
      this.request = undefined;
      // The trace's group is locked. If it is the last one, it stays, and would take no file.
      if (vscode.window.tabGroups.all.length === 1) {
        void vscode.commands.executeCommand("workbench.action.unlockEditorGroup");
      }
    });
  }

  async refresh(): Promise<void> {
    const request = this.request;
    if (!request || !this.panel?.visible) {
      return;
    }
    const answer = await this.server.demand("flowline.outline", request).then(
      (outline) => ({ outline }),
      (error) => ({ failure: reasonOf(error) }),
    );
    if (request === this.request) {
      this.post({ kind: "answer", focus: request.focus, ...answer });
    }
  }

  private async hear(message: PageMessage): Promise<void> {
    if (message.kind === "ready") {
      this.post({ kind: "show", focus: this.focus });
    } else if (message.kind === "open") {
      const isCovered = this.column === this.panel?.viewColumn;
      const viewColumn = isCovered ? vscode.ViewColumn.Beside : this.column;
      await open(message.place, { viewColumn, preserveFocus: message.keepFocus });
    } else if (message.kind === "ask" && this.panel) {
      this.request = message.request;
      this.focus = message.request.focus;
      this.panel.title = `Trace of ${this.focus.uid}`;
      await this.refresh();
    }
  }

  private post(message: TraceMessage): void {
    void this.panel?.webview.postMessage(message);
  }
}

function startOf({ uri, line }: Place): DocumentPosition {
  return { textDocument: { uri }, position: { line, character: 0 } };
}

function cursorOf({ document, selection }: vscode.TextEditor): DocumentPosition {
  const { line, character } = selection.active;
  return { textDocument: { uri: document.uri.toString() }, position: { line, character } };
}
