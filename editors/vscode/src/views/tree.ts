/** What the two trees of the side view share. */

import * as vscode from "vscode";
import type { Project } from "../protocol";
import type { Server } from "../server";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

export interface Row extends vscode.TreeItem {
  /** Tells the row from its siblings, so that it stays open across a refresh. */
  key: string;
  children?: () => Row[] | Promise<Row[]>;
}

/** Registers a view of each project's rows, under the project's name if there are several. */
export function registerTree(
  id: string,
  server: Server,
  rowsOf: (project: Project) => Row[],
): vscode.Disposable {
  const top = async (): Promise<Row[]> => {
    const projects = (await server.ask("flowline.overview"))?.projects ?? [];
    const groups = projects.map((project) => ({ project, rows: rowsOf(project) }));
    if (groups.length === 1) {
      return groups.flatMap(({ rows }) => rows);
    }
    return groups
      .filter(({ rows }) => rows.length > 0)
      .map(({ project, rows }) => ({
        key: project.root,
        label: project.name,
        description: vscode.workspace.asRelativePath(project.root),
        iconPath: new vscode.ThemeIcon("project"),
        collapsibleState: Expanded,
        children: () => rows,
      }));
  };
  const treeDataProvider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: server.onDidChange,
    getTreeItem: (row) => ({ collapsibleState: row.children ? Collapsed : None, ...row }),
    getChildren: async (parent) => identified(await (parent?.children ?? top)(), parent),
  };
  return vscode.window.createTreeView(id, { treeDataProvider });
}

/** VS Code refuses a tree with two rows of one id, and a faulty project can repeat any name. */
export function identified(rows: Row[], parent?: Row): Row[] {
  const seen = new Map<string, number>();
  return rows.map((row) => {
    const repeats = seen.get(row.key) ?? 0;
    seen.set(row.key, repeats + 1);
    return { ...row, id: `${parent?.id ?? ""}/${row.key}#${repeats}` };
  });
}
