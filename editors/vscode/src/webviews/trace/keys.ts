/** The keys of a tree, as in VS Code's own. The arrows run on from one tree into the next. */

import { tell } from "../page";
import type { Row } from "./rows";

const PAGE_ROWS = 10;

export function rowElements(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>("[role=treeitem]")];
}

export function moveFocus(from: Element, by: number): void {
  const rows = rowElements();
  const index = rows.indexOf(from as HTMLElement) + by;
  rows[Math.max(0, Math.min(rows.length - 1, index))]?.focus();
}

/** What a click, Space or Enter does. */
export function activate(row: Row, element: Element, keepFocus: boolean): void {
  if (row.place) {
    tell({ kind: "open", place: row.place, keepFocus });
  } else if (row.showMore) {
    // The new rows come after the one above, so that is where the reader goes on from.
    moveFocus(element, -1);
    row.showMore();
  } else {
    row.toggle?.();
  }
}

export function onRowKey(row: Row, element: HTMLElement, event: KeyboardEvent): void {
  const parent = element.closest(".children")?.previousElementSibling as HTMLElement | undefined;
  const actions: Record<string, () => unknown> = {
    ArrowDown: () => moveFocus(element, 1),
    ArrowUp: () => moveFocus(element, -1),
    PageDown: () => moveFocus(element, PAGE_ROWS),
    PageUp: () => moveFocus(element, -PAGE_ROWS),
    End: () => moveFocus(element, Number.POSITIVE_INFINITY),
    Home: () => moveFocus(element, Number.NEGATIVE_INFINITY),
    ArrowRight: () => (row.isOpen ? moveFocus(element, 1) : row.toggle?.()),
    ArrowLeft: () => (row.isOpen ? row.toggle?.() : parent?.focus()),
    Enter: () => activate(row, element, false),
    " ": () => activate(row, element, true),
    t: () => row.trace?.(),
  };
  runKey(actions, event);
}

/** Keys with a modifier are left to VS Code. */
export function runKey(actions: Record<string, () => unknown>, event: KeyboardEvent): void {
  const action = actions[event.key];
  if (action && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    action();
  }
}
