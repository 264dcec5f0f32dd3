/** The side view's items, by register: the project's own, then each source's. */

import * as vscode from "vscode";
import { opening } from "../places";
import type { Item, Place, Project, RegisterView, Source } from "../protocol";
import type { Server } from "../server";
import { count } from "../status";
import { type Row, registerTree } from "./tree";

/** A longer register is split into ranges, since VS Code stalls on very long lists. */
const MOST_ROWS = 500;

/** What a command on an item's row is given. */
export interface ItemRow extends Row {
  place: Place;
}

export function registerItems(server: Server): vscode.Disposable {
  return registerTree("flowline.items", server, (project) => {
    const registersOf = (source: string | null): Row[] =>
      project.registers
        .filter((register) => register.source === source)
        .map((register) => registerRow(server, project, register));
    const sources = new Set(project.registers.flatMap((register) => register.source ?? []));
    const borrowed = [...sources].map((source) => ({
      key: `${source}:`,
      label: source,
      description: "borrowed",
      iconPath: new vscode.ThemeIcon("repo"),
      children: () => registersOf(source),
    }));
    const unloaded = project.sources.filter(({ state }) => state !== "ready").map(unloadedRow);
    return [...registersOf(null), ...borrowed, ...unloaded, behaviourRow(project)];
  });
}

function unloadedRow(source: Source): Row {
  return {
    key: `${source.name}:`,
    label: source.name,
    description: source.state === "failed" ? "not checked: the source failed" : "loading",
    iconPath: new vscode.ThemeIcon(source.state === "failed" ? "warning" : "clock"),
    command: opening(source),
  };
}

/** Says which release of throughline the project is judged as, and why. */
function behaviourRow({ behaviourNote }: Project): Row {
  return {
    key: "(behaviour)",
    label: "",
    description: behaviourNote,
    tooltip: behaviourNote,
    iconPath: new vscode.ThemeIcon("info"),
  };
}

function registerRow(server: Server, project: Project, register: RegisterView): Row {
  const { prefix, title, source, items } = register;
  const children = async (): Promise<Row[]> =>
    inRanges((await server.ask("flowline.items", project.root, prefix, source)) ?? []);
  return {
    key: prefix,
    label: prefix,
    description: [title, count(items, "item")].filter(Boolean).join(" · "),
    iconPath: new vscode.ThemeIcon("book"),
    children: items > 0 ? children : undefined,
  };
}

function inRanges(items: Item[]): Row[] {
  if (items.length <= MOST_ROWS) {
    return items.map(itemRow);
  }
  return Array.from({ length: Math.ceil(items.length / MOST_ROWS) }, (_, index) => {
    const range = items.slice(index * MOST_ROWS, (index + 1) * MOST_ROWS);
    const label = `${range[0]?.uid} … ${range.at(-1)?.uid}`;
    return { key: String(index), label, children: () => range.map(itemRow) };
  });
}

function itemRow(item: Item): ItemRow {
  return {
    key: item.uid,
    label: item.uid,
    description: item.title || item.text.slice(0, 200),
    tooltip: `${item.title}\n${item.type}, ${item.status}`,
    contextValue: "item",
    command: opening(item),
    place: item,
  };
}
