/** The status bar item, and the menu behind it. */

import * as vscode from "vscode";
import type { Status } from "./protocol";
import type { Server, State } from "./server";

const MENU = [
  { label: "$(warning) Show Problems", command: "workbench.actions.view.problems" },
  {
    label: "$(list-tree) Show Sources, Items and Duties",
    command: "workbench.view.extension.flowline",
  },
  { label: "$(search) Search Items", command: "flowline.searchItems" },
  { label: "$(cloud-download) Fetch Sources", command: "flowline.fetchSources" },
  { label: "$(output) Show Log", command: "flowline.showLog" },
  { label: "$(debug-restart) Restart Server", command: "flowline.restart" },
];

/** What the item says, what its tooltip explains, and the colour that it asks for. */
interface Look {
  words: string[];
  details: string[];
  alarm?: "error" | "warning";
}

export function registerStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "flowline";
  item.command = "flowline.showMenu";
  return vscode.Disposable.from(
    item,
    server.onDidChangeState((state) => {
      const { words, details, alarm } = lookOf(state);
      item.text = `flowline: ${words.join(" · ")}`;
      item.tooltip = details.join("\n");
      item.accessibilityInformation = { label: `flowline: ${details.join(" ")}` };
      item.backgroundColor = alarm && new vscode.ThemeColor(`statusBarItem.${alarm}Background`);
      item.show();
    }),
    vscode.commands.registerCommand("flowline.showMenu", async () => {
      const chosen = await vscode.window.showQuickPick(MENU, { title: "flowline" });
      return chosen && vscode.commands.executeCommand(chosen.command);
    }),
  );
}

function lookOf(state: State): Look {
  switch (state.state) {
    case "stopped":
      return { words: ["$(stop-circle) stopped"], details: [state.why], alarm: "error" };
    case "starting":
    case "indexing":
    case "fetching":
      return { words: [`$(sync~spin) ${state.state}`], details: [`The server is ${state.state}.`] };
    case "ready":
      return lookOfVerdict(state);
  }
}

function lookOfVerdict(status: Status): Look {
  const { errors, warnings, projects, heldBack, failedSources } = status;
  const look: Look = {
    words: [projects === 0 ? "no project" : `$(error) ${errors} $(warning) ${warnings}`],
    details: [
      `${count(errors, "error")} and ${count(warnings, "warning")} in ${count(projects, "project")}.`,
    ],
  };
  if (heldBack > 0) {
    look.details.push(`Problems leaves out ${count(heldBack, "file")}; flowline check lists all.`);
  }
  if (!status.trusted) {
    look.words.push("restricted");
    look.details.push("In Restricted Mode nothing is fetched or run.");
  }
  if (status.offline) {
    look.words.push("offline");
    look.details.push("Offline: only cached sources are used.");
  }
  if (failedSources.length > 0) {
    look.words.push(`${count(failedSources.length, "source")} failed`);
    look.details.push(`Links into ${failedSources.join(", ")} are not checked.`);
    look.alarm = "warning";
  }
  return look;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
