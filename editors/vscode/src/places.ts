/** Opens the places that the server names. */

import * as vscode from "vscode";
import type { Location, Position } from "vscode-languageclient";
import type { Place } from "./protocol";

export function opening(
  { uri, line }: Place,
  how?: vscode.TextDocumentShowOptions,
): vscode.Command {
  const options = { ...how, selection: new vscode.Range(line, 0, line, 0) };
  return { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(uri), options] };
}

export async function open(place: Place, how?: vscode.TextDocumentShowOptions): Promise<void> {
  const { command, arguments: args = [] } = opening(place, how);
  await vscode.commands.executeCommand(command, ...args);
}

/** The server's lenses carry plain JSON, and VS Code's own command takes only its classes. */
export async function showReferences(uri: string, at: Position, found: Location[]): Promise<void> {
  const position = ({ line, character }: Position): vscode.Position =>
    new vscode.Position(line, character);
  const locations = found.map(
    ({ uri, range }) =>
      new vscode.Location(
        vscode.Uri.parse(uri),
        new vscode.Range(position(range.start), position(range.end)),
      ),
  );
  const origin = vscode.Uri.parse(uri);
  await vscode.commands.executeCommand(
    "editor.action.showReferences",
    origin,
    position(at),
    locations,
  );
}
