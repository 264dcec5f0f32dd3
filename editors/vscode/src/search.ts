/** The search for items by words. The server matches and ranks, and VS Code only shows. */

import * as vscode from "vscode";
import { open } from "./places";
import type { FoundItem, Place, SearchResult } from "./protocol";
import { reasonOf, type Server } from "./server";
import { count } from "./status";

const TITLE = "Search Items";

interface Choice extends vscode.QuickPickItem {
  place: Place;
}

export function searchItems(server: Server): void {
  const picker = vscode.window.createQuickPick<Choice>();
  picker.title = TITLE;
  picker.placeholder = "Words of a title or a text, a UID, or a clause number";
  const search = async (words: string): Promise<void> => {
    picker.busy = true;
    const { title, items } = await server.demand("flowline.search", words).then(
      (result) => ({ title: summary(result), items: choices(result.items) }),
      (error) => ({ title: reasonOf(error), items: [] }),
    );
    if (words === picker.value) {
      Object.assign(picker, { title: `${TITLE}: ${title}`, items, busy: false });
    }
  };
  picker.onDidChangeValue(search);
  picker.onDidAccept(() => {
    const [chosen] = picker.activeItems;
    if (chosen) {
      picker.hide();
      void open(chosen.place);
    }
  });
  picker.onDidTriggerItemButton(({ item }) => {
    picker.hide();
    void vscode.commands.executeCommand("flowline.showTrace", item);
  });
  picker.onDidHide(() => picker.dispose());
  picker.show();
  void search("");
}

function summary({ items, isTruncated, failedSources }: SearchResult): string {
  const found = isTruncated ? `the best ${items.length}` : count(items.length, "item");
  return failedSources.length > 0 ? `${found}; not searched: ${failedSources.join(", ")}` : found;
}

/** Items of several projects may share a UID, and their files then tell them apart. */
function choices(items: FoundItem[]): Choice[] {
  const isShared = (item: FoundItem): boolean =>
    items.some((other) => other !== item && other.uid === item.uid);
  return items.map((item) => choice(item, isShared(item)));
}

function choice(item: FoundItem, showsFile: boolean): Choice {
  const file = showsFile && vscode.workspace.asRelativePath(vscode.Uri.parse(item.uri));
  return {
    label: asText(`${item.uid}  ${item.title}`),
    description: asText(
      [item.isDead && item.status, item.clause, file].filter(Boolean).join(" · "),
    ),
    detail: asText(item.excerpt),
    // VS Code would hide each item whose label lacks the words.
    alwaysShow: true,
    buttons: [{ iconPath: new vscode.ThemeIcon("type-hierarchy"), tooltip: "Show Trace" }],
    place: item,
  };
}

/** VS Code draws `$(name)` as an icon. */
function asText(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, "\\$&");
}
