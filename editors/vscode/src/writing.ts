/** Help with writing that the protocol cannot give: saving files, and starting a completion. */

import * as vscode from "vscode";
import { open } from "./places";
import { reasonOf, type Server } from "./server";

const ITEM_FILE = /[\\/][A-Z][A-Z0-9]*-\d+\.yml$/;
const EMPTY_LINK_FIELD = /^\s*(- +)?(target|type): +["']?$/;

export function registerWriting(server: Server): vscode.Disposable {
  server.override("flowline.writeArtifacts", (root: string) => regenerate(server, root));
  server.override("flowline.showCreated", showCreated);
  return vscode.Disposable.from(
    vscode.commands.registerCommand("flowline.regenerate", (root?: unknown) =>
      regenerate(server, typeof root === "string" ? root : undefined),
    ),
    vscode.workspace.onDidChangeTextDocument(completeLinkField),
  );
}

/** Writes the generated files of one flow, or of all. The server says what it wrote. */
async function regenerate(server: Server, root?: string): Promise<void> {
  const flow: [root?: string] = root ? [root] : [];
  try {
    const unsaved = await server.demand("flowline.unsavedInputs", ...flow);
    if (await offerToSave(unsaved.map((uri) => vscode.Uri.parse(uri)))) {
      await server.demand("flowline.writeArtifacts", ...flow);
    }
  } catch (error) {
    void vscode.window.showWarningMessage(`Nothing was regenerated: ${reasonOf(error)}`);
  }
}

/** Says whether to go on. */
async function offerToSave(files: vscode.Uri[]): Promise<boolean> {
  if (files.length === 0) {
    return true;
  }
  const [save, skip] = ["Save and Regenerate", "Regenerate Without Them"];
  const names = files.map((file) => vscode.workspace.asRelativePath(file)).join("\n");
  const detail = `Generated files are composed from what is saved.\n\n${names}`;
  const question = "Save your edits first?";
  const chosen = await vscode.window.showWarningMessage(
    question,
    { modal: true, detail },
    save,
    skip,
  );
  for (const file of chosen === save ? files : []) {
    if (!(await vscode.workspace.save(file))) {
      throw new Error(`${vscode.workspace.asRelativePath(file)} could not be saved.`);
    }
  }
  return chosen !== undefined;
}

/**
 * VS Code creates the file empty, and keeps its text in a buffer. `showTextDocument` would hold that
 * open for minutes after its tab has closed, and the server would miss the file's deletion.
 */
async function showCreated(uri: string): Promise<void> {
  await open({ uri, line: 0 }, { preview: false });
  await vscode.workspace.save(vscode.Uri.parse(uri));
}

/**
 * VS Code takes a YAML value for a string, and starts no completion in one. Typing the space before
 * it does start one, but a snippet has written that space already.
 */
function completeLinkField({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
  const [change, other] = contentChanges;
  const isActive = document === vscode.window.activeTextEditor?.document;
  if (!change || other || !isActive || !/^\w$/.test(change.text)) {
    return;
  }
  const { start } = change.range;
  const before = document.lineAt(start.line).text.slice(0, start.character);
  if (ITEM_FILE.test(document.fileName) && EMPTY_LINK_FIELD.test(before)) {
    void vscode.commands.executeCommand("editor.action.triggerSuggest");
  }
}
