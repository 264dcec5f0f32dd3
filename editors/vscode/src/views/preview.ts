/** The composed preview: exactly the composed text, with a lens above each layer that names it. */

import * as vscode from "vscode";
import type { Composition } from "../messages";
import { opening } from "../places";
import type { Server } from "../server";

const SCHEME = "flowline-preview";

export function registerPreview(server: Server): vscode.Disposable {
  const previews = new Previews(server);
  server.override("flowline.preview", (root: string, label: string) => previews.show(root, label));
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, previews),
    vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, previews),
    vscode.commands.registerCommand("flowline.openPreview", () => previews.choose()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => previews.forget(uri)),
    server.onDidChange(() => previews.refresh()),
  );
}

class Previews implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly relabelled = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  readonly onDidChangeCodeLenses = this.relabelled.event;
  /** What each open preview shows, by its URI. */
  private readonly shown = new Map<string, Composition | undefined>();

  constructor(private readonly server: Server) {}

  /** Shows what the active file is a layer of, asking which if it reaches several artifacts. */
  async choose(): Promise<void> {
    const file = vscode.window.activeTextEditor?.document.uri;
    const asked = file?.scheme === "file" && this.server.ask("flowline.composition", `${file}`);
    const found = (await asked) || [];
    if (found.length === 0) {
      void vscode.window.showInformationMessage(
        "This file is no layer of an artifact. Open one under .beadloom/flow, or a template.",
      );
      return;
    }
    const choices = found.map(({ root, label }) => ({
      root,
      label,
      description: vscode.workspace.asRelativePath(root),
    }));
    const title = "Which artifact?";
    const chosen = choices[1] ? await vscode.window.showQuickPick(choices, { title }) : choices[0];
    return chosen && this.show(chosen.root, chosen.label);
  }

  async show(root: string, label: string): Promise<void> {
    const origin = vscode.window.activeTextEditor?.document.uri.toString();
    const path = `/${label.replaceAll("/", " ")} (composed).md`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify([root, label]) });
    const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
    const editor = await vscode.window.showTextDocument(uri, options);
    const layer = this.shown.get(`${uri}`)?.layers.find((layer) => layer.uri === origin);
    if (layer) {
      editor.revealRange(at(layer.line - 1), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  refresh(): void {
    for (const uri of this.shown.keys()) {
      this.changed.fire(vscode.Uri.parse(uri));
    }
  }

  forget(uri: vscode.Uri): void {
    this.shown.delete(`${uri}`);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const [root, label]: [string, string] = JSON.parse(uri.query);
    let composition: Composition | undefined;
    let obstacle = "the server is not running";
    try {
      [composition] = (await this.server.ask("flowline.composition", root, label)) ?? [];
    } catch (error) {
      obstacle = error instanceof Error ? error.message : String(error);
    }
    this.shown.set(`${uri}`, composition);
    this.relabelled.fire();
    return composition?.text ?? `${label} cannot be composed: ${obstacle}.\n`;
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const composition = this.shown.get(`${document.uri}`);
    if (!composition) {
      return [];
    }
    const { layers, notes, notice, text } = composition;
    const remark = (line: number, title: string): vscode.CodeLens =>
      new vscode.CodeLens(at(line), { title, command: "" });
    const lenses = layers.map(({ label, source, uri, line }) => {
      const command = opening({ uri, line: 0 }, vscode.ViewColumn.One);
      // Above a blank first line, the label would seem to close the layer before.
      const startsBlank = document.getText(new vscode.Range(line - 1, 0, line, 0)).trim() === "";
      return new vscode.CodeLens(at(startsBlank ? line : line - 1), {
        ...command,
        title: `${label} · ${source}`,
      });
    });
    if (notice) {
      const line = text.slice(0, -notice.length).split("\n").length - 1;
      lenses.push(remark(line, "suppressions · .beadloom/flow.yml"));
    }
    return [...lenses, ...notes.map((note) => remark(0, `Note: ${note}`))];
  }
}

function at(line: number): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}
