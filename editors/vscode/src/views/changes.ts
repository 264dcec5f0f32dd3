/** The side view's account of what the saved files change in meaning, as `flowline diff` gives it. */

import * as vscode from "vscode";
import { opening } from "../places";
import type { ChangeKind, ChangeRow } from "../protocol";
import { reasonOf, type Server } from "../server";
import { identified, type Row } from "./tree";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

/** A comparison reads the whole project twice, so it waits until the disk is quiet. */
const QUIET_MS = 700;

/** Of git's own files, only the logs of refs show that a revision has moved. */
const WITHIN_GIT = /\/\.git(\/(?!logs\/)|$)/;

const ICONS: Partial<Record<ChangeKind, vscode.ThemeIcon>> = {
  added: new vscode.ThemeIcon("add", new vscode.ThemeColor("charts.green")),
  removed: new vscode.ThemeIcon("remove", new vscode.ThemeColor("charts.red")),
  remark: new vscode.ThemeIcon("info"),
};

export function registerChanges(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  let base: string | null = null;
  let timer: NodeJS.Timeout | undefined;
  const refreshSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => changed.fire(), QUIET_MS);
  };
  const touch = (uri: vscode.Uri): void => {
    if (!WITHIN_GIT.test(uri.path)) {
      refreshSoon();
    }
  };

  const top = async (): Promise<Row[]> => {
    const folders = vscode.workspace.workspaceFolders ?? [];
    const groups = await Promise.all(folders.map((folder) => compare(server, folder, base)));
    const only = groups.length === 1 ? groups[0] : undefined;
    view.description = base ?? undefined;
    view.message = only?.message;
    return only?.rows ?? groups.map(folderRow);
  };
  const view: vscode.TreeView<Row> = vscode.window.createTreeView<Row>("flowline.changes", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (row) => row,
      getChildren: async (parent) => identified(await (parent?.children ?? top)(), parent),
    },
  });

  const compareWith = async (): Promise<void> => {
    const typed = await vscode.window.showInputBox({
      prompt: "A git revision. main... starts from where this branch left main.",
      placeHolder: "Leave empty to follow the setting flowline.base",
      value: base ?? "",
    });
    if (typed !== undefined) {
      base = typed.trim() || null;
      changed.fire();
      await vscode.commands.executeCommand("flowline.changes.focus");
    }
  };
  const watcher = vscode.workspace.createFileSystemWatcher("**/*");
  return vscode.Disposable.from(
    view,
    changed,
    watcher,
    watcher.onDidChange(touch),
    watcher.onDidCreate(touch),
    watcher.onDidDelete(touch),
    vscode.workspace.onDidChangeConfiguration(refreshSoon),
    onceReady(server, refreshSoon),
    vscode.commands.registerCommand("flowline.compareWith", compareWith),
    vscode.commands.registerCommand("flowline.refreshChanges", () => changed.fire()),
    { dispose: () => clearTimeout(timer) },
  );
}

/** Calls back each time that the server has started, or has finished fetching. */
function onceReady(server: Server, callback: () => void): vscode.Disposable {
  let wasReady = false;
  return server.onDidChangeState(({ state }) => {
    const isReady = state === "ready";
    if (isReady && !wasReady) {
      callback();
    }
    wasReady = isReady;
  });
}

interface Comparison {
  folder: vscode.WorkspaceFolder;
  rows: Row[];
  /** Why there are no rows. */
  message?: string;
}

async function compare(
  server: Server,
  folder: vscode.WorkspaceFolder,
  base: string | null,
): Promise<Comparison> {
  try {
    const sections = await server.ask("flowline.changes", folder.uri.fsPath, base);
    if (sections === undefined) {
      return { folder, rows: [], message: "The server is not running." };
    }
    const message = sections.length === 0 ? "Nothing changed in meaning." : undefined;
    return { folder, rows: sections.map(changeRow), message };
  } catch (error) {
    return { folder, rows: [], message: reasonOf(error) };
  }
}

function folderRow({ folder, rows, message }: Comparison): Row {
  return {
    key: folder.uri.toString(),
    label: folder.name,
    description: message,
    collapsibleState: rows.length > 0 ? Expanded : None,
    children: () => rows,
  };
}

function changeRow({ kind, label, description, markdown, place, children }: ChangeRow): Row {
  const startsOpen = kind === "section" || (kind === "group" && children.length <= 8);
  return {
    key: label,
    label,
    description,
    tooltip: markdown ? new vscode.MarkdownString(markdown) : `${label} ${description}`.trim(),
    iconPath: ICONS[kind],
    command: place ? opening(place) : undefined,
    collapsibleState: children.length === 0 ? None : startsOpen ? Expanded : Collapsed,
    children: () => children.map(changeRow),
  };
}
