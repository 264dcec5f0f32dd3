/** What the reader has done in the trace, which outlives every new answer and a reload. */

import type { TraceMessage } from "../../messages";
import type { BranchRequest, Direction, ItemId, Outline } from "../../protocol";
import { recall, remember, tell } from "../page";

const LONGEST_HISTORY = 30;

/** One item's trace, as the reader left it. Rows are named by their path from the item. */
export interface Visit {
  focus: ItemId;
  filter: string;
  /** The rows that were opened or closed. */
  isOpen: Record<string, boolean>;
  /** How many rows each group shows, if more were asked for. */
  shown: Record<string, number>;
  /** What the server must list for those. */
  branches: BranchRequest[];
  /** The row that has the keyboard, or last had it. */
  current?: string;
  scroll: number;
}

export class TraceState {
  /** The last one is on the screen. */
  private visits: Visit[] = recall<Visit[]>() ?? [];
  /** The last answer about that visit. It stays on the screen through a failure. */
  outline?: Outline;
  failure?: string;

  constructor(private readonly draw: () => void) {}

  get visit(): Visit | undefined {
    return this.visits.at(-1);
  }

  get previous(): Visit | undefined {
    return this.visits.at(-2);
  }

  hear(message: TraceMessage): void {
    if (message.kind === "show") {
      this.show(message.focus);
    } else if (this.isAbout(message.focus)) {
      this.outline = message.outline ?? this.outline;
      this.failure = message.failure;
      this.draw();
    }
  }

  show(focus: ItemId | undefined): void {
    if (focus && !this.isAbout(focus)) {
      const visit = { focus, filter: "", isOpen: {}, shown: {}, branches: [], scroll: 0 };
      this.go([...this.visits.slice(-LONGEST_HISTORY), visit]);
    } else {
      this.ask();
    }
  }

  back(): void {
    if (this.previous) {
      this.go(this.visits.slice(0, -1));
    }
  }

  /** Changes the visit, and draws it again. */
  update(change: (visit: Visit) => unknown): void {
    this.note(change);
    this.draw();
  }

  /** Changes something of the visit that needs no drawing. */
  note(change: (visit: Visit) => unknown): void {
    if (this.visit) {
      change(this.visit);
      remember(this.visits);
    }
  }

  filter(words: string): void {
    this.update((visit) => Object.assign(visit, { filter: words }));
    this.ask();
  }

  /** Has the server list an item's links, and at least `limit` of each type. */
  need(uid: string, direction: Direction, limit: number): void {
    this.note(({ branches }) => {
      const known = branches.find((branch) => branch.uid === uid && branch.direction === direction);
      if (known) {
        known.limit = Math.max(known.limit, limit);
      } else {
        branches.push({ uid, direction, limit });
      }
    });
    this.ask();
  }

  private go(visits: Visit[]): void {
    this.visits = visits;
    this.outline = undefined;
    this.failure = undefined;
    remember(visits);
    this.draw();
    this.ask();
  }

  private ask(): void {
    if (this.visit) {
      const { focus, filter, branches } = this.visit;
      tell({ kind: "ask", request: { focus, filter, branches } });
    }
  }

  private isAbout({ root, uid }: ItemId): boolean {
    return this.visit?.focus.root === root && this.visit.focus.uid === uid;
  }
}
