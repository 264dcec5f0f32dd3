/** Turns the server's branches and the reader's choices into a tree of rows, each with its actions. */

import type { Citation, Direction, LinkEnd, LinkGroup, Outline, Place } from "../../protocol";
import type { TraceState, Visit } from "./state";

/** A group of up to this many shows whole. The server lists as many unasked. */
export const SHORT_GROUP = 20;
/** A longer one starts with this many, so that the groups after it stay in view. */
const FIRST_ROWS = 5;
const MORE_ROWS = 100;
/** How far the way to the roots starts open. */
const OPEN_LEVELS = 4;

export type Content =
  | { kind: "group"; group: LinkGroup<LinkEnd> }
  | { kind: "end"; end: LinkEnd; isCycle: boolean }
  | { kind: "more"; next: number; left: number }
  | { kind: "code"; citation: Citation };

export interface Row {
  /** The path to it, which stays the same from one answer to the next. */
  key: string;
  content: Content;
  children: Row[];
  /** Absent if nothing lies below it. */
  isOpen?: boolean;
  toggle?(): void;
  /** The file that it opens. */
  place?: Place;
  /** Makes it the item that is traced. */
  trace?(): void;
  showMore?(): void;
}

/** Builds the rows of one direction. */
export class RowBuilder {
  constructor(
    private readonly state: TraceState,
    private readonly visit: Visit,
    private readonly outline: Outline,
    private readonly direction: Direction,
  ) {}

  groupsOf(uid: string): LinkGroup<LinkEnd>[] {
    const { branches } = this.outline;
    return branches.find((it) => it.uid === uid && it.direction === this.direction)?.groups ?? [];
  }

  /** The rows below an item. `above` holds the items between it and the focus. */
  below(uid: string, parentKey: string = this.direction, above: string[] = []): Row[] {
    return this.groupsOf(uid).map((group) => {
      const key = `${parentKey}\n${group.type}`;
      const isOpen = this.visit.isOpen[key] ?? true;
      const children = isOpen ? this.members(uid, group, key, [...above, uid]) : [];
      const toggle = (): void => this.setOpen(key, !isOpen);
      return { key, content: { kind: "group", group }, children, isOpen, toggle };
    });
  }

  private members(uid: string, group: LinkGroup<LinkEnd>, key: string, above: string[]): Row[] {
    const isFiltered = group.matching < group.total;
    const usual = isFiltered || group.total <= SHORT_GROUP ? SHORT_GROUP : FIRST_ROWS;
    const ends = group.ends.slice(0, this.visit.shown[key] ?? usual);
    const rows = ends.map((end) => this.endRow(end, `${key}\n${end.uid}`, above));
    const left = group.matching - ends.length;
    if (left <= 0) {
      return rows;
    }
    const limit = ends.length + MORE_ROWS;
    const showMore = (): void => {
      this.state.note(({ shown }) => Object.assign(shown, { [key]: limit }));
      this.state.need(uid, this.direction, limit);
    };
    const content: Content = { kind: "more", next: Math.min(left, MORE_ROWS), left };
    return [...rows, { key: `${key}\n`, content, children: [], showMore }];
  }

  private endRow(end: LinkEnd, key: string, above: string[]): Row {
    const { uid, place } = end;
    const isCycle = above.includes(uid);
    const row: Row = { key, content: { kind: "end", end, isCycle }, children: [] };
    if (place) {
      row.place = place;
      row.trace = () => this.state.show({ root: this.visit.focus.root, uid });
    }
    if (end.onward === 0 || isCycle) {
      return row;
    }
    const leadsToRoots = this.direction === "outgoing" && this.outline.ancestors.includes(uid);
    const isOpen = this.visit.isOpen[key] ?? (leadsToRoots && above.length <= OPEN_LEVELS);
    const toggle = (): void => {
      this.setOpen(key, !isOpen);
      this.state.need(uid, this.direction, SHORT_GROUP);
    };
    return { ...row, isOpen, toggle, children: isOpen ? this.below(uid, key, above) : [] };
  }

  private setOpen(key: string, isOpen: boolean): void {
    this.state.update((visit) => Object.assign(visit.isOpen, { [key]: isOpen }));
  }
}

export function codeRows(code: Citation[]): Row[] {
  return code.map((citation) => ({
    key: `code\n${citation.place.uri}\n${citation.place.line}`,
    content: { kind: "code", citation },
    children: [],
    place: citation.place,
  }));
}
