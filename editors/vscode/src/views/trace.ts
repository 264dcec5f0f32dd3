/** The panel that pictures an item's trace. */

import * as vscode from "vscode";
import type { DocumentPosition, PageMessage } from "../messages";
import { open } from "../places";
import type { Place, Trace } from "../protocol";
import type { Server } from "../server";
import type { ItemRow } from "./items";
import { loadPage } from "./page";

export class TracePanel {
  private panel?: vscode.WebviewPanel;
  /** The item's own file, which stays right while the text that cited it is edited. */
  private focus?: Place;
  /** Where items are opened, so that they do not cover the picture. */
  private column = vscode.ViewColumn.One;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {}

  /** Shows the trace of a row of the side view, or else of the item under the cursor. */
  async show(origin?: ItemRow | vscode.Uri): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const at = origin && "place" in origin ? startOf(origin.place) : editor && cursorOf(editor);
    const trace = at && (await this.server.ask("flowline.trace", at));
    if (!trace) {
      void vscode.window.showInformationMessage("Open an item, or put the cursor on a UID.");
      return;
    }
    this.column = editor?.viewColumn ?? this.column;
    this.panel ??= this.create();
    this.panel.reveal(undefined, true);
    this.draw(trace);
  }

  private create(): vscode.WebviewPanel {
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = vscode.window.createWebviewPanel("flowline.trace", "Trace", beside);
    const listeners = vscode.Disposable.from(
      loadPage(panel.webview, this.extension, "trace", (message) => this.hear(message)),
      this.server.onDidChange(() => this.refresh()),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.panel = undefined;
    });
    return panel;
  }

  private hear(message: PageMessage): Promise<void> {
    if (message.kind === "open") {
      return open(message.place, this.column);
    }
    if (message.kind === "trace") {
      this.focus = message.place;
    }
    return this.refresh();
  }

  private async refresh(): Promise<void> {
    const focus = this.focus;
    if (focus && this.panel?.visible) {
      const trace = await this.server.ask("flowline.trace", startOf(focus));
      if (focus === this.focus) {
        this.draw(trace ?? null);
      }
    }
  }

  private draw(trace: Trace | null): void {
    const node = trace?.nodes.find(({ uid }) => uid === trace.focus);
    if (this.panel && node?.uri) {
      this.focus = { uri: node.uri, line: node.line };
      this.panel.title = `Trace of ${node.uid}`;
    }
    void this.panel?.webview.postMessage(trace);
  }
}

function startOf({ uri, line }: Place): DocumentPosition {
  return { textDocument: { uri }, position: { line, character: 0 } };
}

function cursorOf({ document, selection }: vscode.TextEditor): DocumentPosition {
  const { line, character } = selection.active;
  return { textDocument: { uri: document.uri.toString() }, position: { line, character } };
}
