/** Offers `flowline mcp` to the editor's own agent, where VS Code is new enough to take it. */

import * as vscode from "vscode";
import { findBinary } from "./binary";

/** What VS Code 1.101 added. The extension is compiled against 1.91, which has neither. */
interface McpApi {
  lm?: {
    registerMcpServerDefinitionProvider?(id: string, provider: Provider): vscode.Disposable;
  };
  McpStdioServerDefinition?: new (label: string, command: string, args: string[]) => object;
}

interface Provider {
  onDidChangeMcpServerDefinitions: vscode.Event<void>;
  provideMcpServerDefinitions(): Promise<object[]>;
}

export function registerMcp(extension: vscode.Uri): vscode.Disposable {
  const { lm, McpStdioServerDefinition: Definition } = vscode as unknown as McpApi;
  if (!lm?.registerMcpServerDefinitionProvider || !Definition) {
    return vscode.Disposable.from();
  }
  const changed = new vscode.EventEmitter<void>();
  const provideMcpServerDefinitions = async (): Promise<object[]> => {
    // The tools run git and fetch sources.
    const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
    const binary = await findBinary(extension);
    return folders.map((folder) => {
      const label = folders.length > 1 ? `flowline (${folder.name})` : "flowline";
      return new Definition(label, binary, [...flags(folder), "mcp"]);
    });
  };
  return vscode.Disposable.from(
    changed,
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("flowline")) {
        changed.fire();
      }
    }),
    lm.registerMcpServerDefinitionProvider("flowline", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions,
    }),
  );
}

/** The editor's settings as flags, so that the agent gets the verdicts that the editor shows. */
function flags(folder: vscode.WorkspaceFolder): string[] {
  const settings = vscode.workspace.getConfiguration("flowline");
  const valued = ["templates", "throughline"].flatMap((name) => {
    const value = settings.get<string>(name);
    return value ? [`--${name}`, value] : [];
  });
  return ["-C", folder.uri.fsPath, ...valued, ...(settings.get("offline") ? ["--offline"] : [])];
}
