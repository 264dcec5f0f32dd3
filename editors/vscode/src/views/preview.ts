/** The composed preview: exactly the composed text, with a lens above each layer that names it. */

import * as vscode from "vscode";
import type { Composition } from "../messages";
import { opening } from "../places";
import { reasonOf, type Server } from "../server";

const SCHEME = "flowline-preview";

/** One version of what a preview shows. */
interface Shown {
  composition?: Composition;
  text: string;
  /** When the text last changed. */
  time: number;
}

export function registerPreview(server: Server): vscode.Disposable {
  const previews = new Previews(server);
  server.override("flowline.preview", (root: string, label: string) => previews.show(root, label));
  return vscode.Disposable.from(
    previews.cursorLine,
    vscode.workspace.registerFileSystemProvider(SCHEME, previews, {
      isCaseSensitive: true,
      isReadonly: new vscode.MarkdownString("This is a preview. To change it, edit its layers."),
    }),
    vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, previews),
    vscode.commands.registerCommand("flowline.openPreview", () => previews.choose()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => previews.forget(uri)),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => previews.follow(textEditor)),
    vscode.window.onDidChangeActiveTextEditor((editor) => previews.follow(editor)),
    vscode.workspace.onDidChangeTextDocument(
      ({ document }) =>
        document.uri.scheme === SCHEME && previews.follow(vscode.window.activeTextEditor),
    ),
    server.onDidChange(() => previews.refresh()),
  );
}

/** The previews are files of a read-only file system, since only files come back after a reload. */
class Previews implements vscode.FileSystemProvider, vscode.CodeLensProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  private readonly relabelled = new vscode.EventEmitter<void>();
  readonly onDidChangeFile = this.changed.event;
  readonly onDidChangeCodeLenses = this.relabelled.event;
  readonly cursorLine = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
    borderColor: new vscode.ThemeColor("focusBorder"),
    borderStyle: "solid",
    borderWidth: "0 0 0 2px",
  });
  /** What each open preview shows, by its URI. */
  private readonly shown = new Map<string, Shown>();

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
    const origin = vscode.window.activeTextEditor;
    const path = `/${label.replaceAll("/", " ")} (composed).md`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify([root, label]) });
    const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
    await vscode.window.showTextDocument(uri, options);
    this.follow(origin);
  }

  /** Marks in each preview the line that an editor's cursor is on, and scrolls it into view. */
  follow(editor?: vscode.TextEditor): void {
    if (!editor || editor.document.uri.scheme === SCHEME) {
      return;
    }
    const file = `${editor.document.uri}`;
    for (const preview of vscode.window.visibleTextEditors) {
      const layers = this.shown.get(`${preview.document.uri}`)?.composition?.layers;
      // The server and VS Code escape different characters of a URI.
      const layer = layers?.find(({ uri }) => `${vscode.Uri.parse(uri)}` === file);
      const line = layer && at(layer.line - 1 + editor.selection.active.line);
      preview.setDecorations(this.cursorLine, line ? [line] : []);
      if (line) {
        preview.revealRange(line, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      }
    }
  }

  async refresh(): Promise<void> {
    for (const [name, before] of [...this.shown]) {
      const uri = vscode.Uri.parse(name);
      if ((await this.compose(uri)).text !== before.text) {
        this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
      }
    }
  }

  forget(uri: vscode.Uri): void {
    this.shown.delete(`${uri}`);
  }

  private async compose(uri: vscode.Uri): Promise<Shown> {
    const [root, label]: [string, string] = JSON.parse(uri.query);
    const { composition, text } = await this.server
      .demand("flowline.composition", root, label)
      .then(
        ([composition]) => ({ composition, text: composition?.text ?? "" }),
        (error) => ({
          composition: undefined,
          text: `${label} cannot be composed: ${reasonOf(error)}\n`,
        }),
      );
    const before = this.shown.get(`${uri}`);
    const time =
      before?.text === text ? before.time : Math.max(Date.now(), (before?.time ?? 0) + 1);
    const shown = { composition, text, time };
    this.shown.set(`${uri}`, shown);
    this.relabelled.fire();
    return shown;
  }

  private async current(uri: vscode.Uri): Promise<Shown> {
    if (!uri.query) {
      throw vscode.FileSystemError.FileNotFound(uri);
    }
    return this.shown.get(`${uri}`) ?? this.compose(uri);
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { text, time } = await this.current(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime: time, size: Buffer.byteLength(text) };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return Buffer.from((await this.current(uri)).text);
  }

  readonly watch = (): vscode.Disposable => vscode.Disposable.from();
  readonly readDirectory = (): [] => [];
  readonly createDirectory = refuse;
  readonly writeFile = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const composition = this.shown.get(`${document.uri}`)?.composition;
    if (!composition) {
      return [];
    }
    const { layers, notes, notice, text } = composition;
    const remark = (line: number, title: string): vscode.CodeLens =>
      new vscode.CodeLens(at(line), { title, command: "" });
    const lenses = layers.map(({ label, source, uri, line }) => {
      const command = opening({ uri, line: 0 }, { viewColumn: vscode.ViewColumn.One });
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

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

function at(line: number): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}
