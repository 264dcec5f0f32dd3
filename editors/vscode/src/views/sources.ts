/** The side view's list of sources, with their pins. */

import * as vscode from "vscode";
import { opening } from "../places";
import type { Source } from "../protocol";
import type { Server } from "../server";
import { count } from "../status";
import { type Row, registerTree } from "./tree";

export function registerSources(server: Server): vscode.Disposable {
  return registerTree("flowline.sources", server, (project) => project.sources.map(sourceRow));
}

function sourceRow(source: Source): Row {
  const states = {
    ready: count(source.items, "item"),
    loading: "loading",
    failed: "failed, so not checked",
  };
  const via = source.via.length > 0 ? [`via ${source.via.join(" › ")}`] : [];
  return {
    key: source.name,
    label: source.name,
    description: [source.ref ?? source.location, states[source.state], ...via].join(" · "),
    tooltip: source.ref === null ? source.location : `${source.location} at ${source.ref}`,
    iconPath: iconOf(source),
    command: opening(source),
  };
}

function iconOf(source: Source): vscode.ThemeIcon {
  switch (source.state) {
    case "failed":
      return new vscode.ThemeIcon("error", new vscode.ThemeColor("errorForeground"));
    case "loading":
      return new vscode.ThemeIcon("clock");
    case "ready":
      return new vscode.ThemeIcon(source.ref === null ? "folder" : "pinned");
  }
}
