/** Draws rows. Each keeps its element from one drawing to the next, and with it a click or the focus. */

import type { JSX } from "preact";
import type { LinkEnd, LinkGroup, NodeKind } from "../../protocol";
import { tell } from "../page";
import { activate, onRowKey } from "./keys";
import type { Row } from "./rows";
import type { TraceState } from "./state";

/** What a row says in place of a title, if its link leads to no item. */
const NO_ITEM: Record<Exclude<NodeKind, "item">, string> = {
  external: "External",
  "not-loaded": "Not checked: its source is not loaded",
  missing: "Not found",
};

const ICONS = {
  chevron: "M6 3.5 10.5 8 6 12.5",
  back: "M13.5 8h-11M7 3.5 2.5 8 7 12.5",
  trace: "M8 3.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M8 1v4.5M8 10.5V15M1 8h4.5M10.5 8H15",
};

export function Icon({ name }: { name: keyof typeof ICONS }): JSX.Element {
  return (
    <svg viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

export function titleOf(end: LinkEnd): string {
  return end.kind === "item" ? end.title || end.text : NO_ITEM[end.kind];
}

export function Tree(props: { label: string; rows: Row[]; state: TraceState }): JSX.Element {
  const { label, rows, state } = props;
  const current = state.visit?.current;
  const holdsCurrent = (row: Row): boolean =>
    row.key === current || row.children.some(holdsCurrent);
  const tabStop = rows.some(holdsCurrent) ? current : rows[0]?.key;
  const draw = (row: Row, level: number): JSX.Element => (
    <div key={row.key} role="none">
      <div
        role="treeitem"
        class={`row ${row.content.kind}`}
        aria-level={level}
        aria-expanded={row.isOpen}
        aria-selected={row.key === current}
        tabIndex={row.key === tabStop ? 0 : -1}
        onFocus={() => state.update((visit) => Object.assign(visit, { current: row.key }))}
        onKeyDown={(event) => onRowKey(row, event.currentTarget, event)}
        onClick={(event) => activate(row, event.currentTarget, true)}
        onDblClick={() => row.place && tell({ kind: "open", place: row.place })}
      >
        <RowButton name="chevron" action={row.toggle} label={row.isOpen ? "Collapse" : "Expand"} />
        <RowContent row={row} />
      </div>
      {row.children.length > 0 && (
        <div class="children" role="none">
          {row.children.map((child) => draw(child, level + 1))}
        </div>
      )}
    </div>
  );
  return (
    <div role="tree" aria-label={label}>
      {rows.map((row) => draw(row, 1))}
    </div>
  );
}

interface RowButtonProps {
  name: "chevron" | "trace";
  label: string;
  action?: () => void;
}

/** It is for the mouse alone, since the row has a key for it. So it leaves the focus with the row. */
function RowButton({ name, label, action }: RowButtonProps): JSX.Element {
  if (!action) {
    return <span class={name} />;
  }
  const onClick = (event: Event): void => {
    event.stopPropagation();
    action();
  };
  const ignore = (event: Event): void => event.stopPropagation();
  return (
    <span class={name} title={label} aria-hidden="true" onClick={onClick} onDblClick={ignore}>
      <Icon name={name} />
    </span>
  );
}

function RowContent({ row }: { row: Row }): JSX.Element {
  const { content } = row;
  switch (content.kind) {
    case "group":
      return <Group group={content.group} />;
    case "end":
      return <End row={row} end={content.end} isCycle={content.isCycle} />;
    case "more": {
      const { next, left } = content;
      return <span>{`Show ${next} more${left > next ? ` of ${left}` : ""}`}</span>;
    }
    case "code":
      return <span>{content.citation.label}</span>;
  }
}

function Group({ group }: { group: LinkGroup<LinkEnd> }): JSX.Element {
  const { type, matching, total, dead } = group;
  return (
    <>
      <span class="type">{type || "(no type)"}</span>
      <span class="count">{matching < total ? `${matching} of ${total}` : total}</span>
      {dead > 0 && <span class="remark">{dead} dead</span>}
    </>
  );
}

function End({ row, end, isCycle }: { row: Row; end: LinkEnd; isCycle: boolean }): JSX.Element {
  const about = [`${end.type}, ${end.status}`, end.clause, end.text].filter(Boolean).join("\n");
  return (
    <div class={`item ${end.kind}${end.isDead ? " dead" : ""}`} title={end.place ? about : ""}>
      <div class="names">
        <Names end={end} />
        {isCycle && <span class="remark">cycle</span>}
        <RowButton name="trace" action={row.trace} label={`Trace ${end.uid} (T)`} />
        {row.isOpen === false && (
          <span class="onward">{end.onward === 1 ? "1 link" : `${end.onward} links`}</span>
        )}
      </div>
      <div class="title">{titleOf(end)}</div>
    </div>
  );
}

export function Names({ end }: { end: LinkEnd }): JSX.Element {
  return (
    <>
      <span class={end.source ? "uid borrowed" : "uid"}>{end.uid}</span>
      {end.isDead && <span class="status">{end.status}</span>}
      {end.clause && <span class="clause">{end.clause}</span>}
    </>
  );
}
