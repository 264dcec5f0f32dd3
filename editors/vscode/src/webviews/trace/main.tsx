/** The trace: one item, what it links to, what links to it, and the code that cites it. */

import { type JSX, render } from "preact";
import type { TraceMessage } from "../../messages";
import type { Direction, LinkEnd, Outline } from "../../protocol";
import { listen, tell } from "../page";
import { rowElements, runKey } from "./keys";
import { codeRows, RowBuilder, SHORT_GROUP } from "./rows";
import { TraceState, type Visit } from "./state";
import { Icon, Names, Tree } from "./tree";
import "./trace.css";

const SECTIONS: Record<Direction, { heading: string; none: string }> = {
  outgoing: { heading: "Links to", none: "It links to nothing." },
  incoming: { heading: "Linked from", none: "Nothing links to it." },
};

const KEYS = [
  ["↑↓", "move"],
  ["←→", "fold"],
  ["Space", "preview"],
  ["Enter", "open"],
  ["T", "trace"],
  ["Backspace", "back"],
];

const state = new TraceState(draw);

function Focus({ end }: { end: LinkEnd }): JSX.Element {
  const { place, title, text, type, status } = end;
  const open = (): unknown => place && tell({ kind: "open", place });
  return (
    <header class={end.isDead ? "dead" : ""}>
      <button type="button" title={`Open ${end.uid}`} onClick={open}>
        <span class="names">
          <Names end={end} />
        </span>
        {title && <span class="title">{title}</span>}
      </button>
      {text && <p class="text">{text}</p>}
      <p class="facts">{[type, status].filter(Boolean).join(" · ")}</p>
    </header>
  );
}

function Filter({ visit }: { visit: Visit }): JSX.Element {
  const onKeyDown = (event: KeyboardEvent): void => {
    const section = (event.target as Element).closest("section");
    const toRows = (): unknown => section?.querySelector<HTMLElement>("[role=treeitem]")?.focus();
    runKey({ ArrowDown: toRows, Enter: toRows, Escape: () => state.filter("") }, event);
  };
  return (
    <input
      type="text"
      aria-label="Filter"
      placeholder="Filter by words, UID or clause ( / )"
      value={visit.filter}
      onInput={({ currentTarget }) => state.filter(currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}

function Links(props: { visit: Visit; outline: Outline; direction: Direction }): JSX.Element {
  const { visit, outline, direction } = props;
  const { heading, none } = SECTIONS[direction];
  const builder = new RowBuilder(state, visit, outline, direction);
  const total = builder.groupsOf(outline.focus.uid).reduce((sum, { total }) => sum + total, 0);
  const hasFilter = direction === "incoming" && (total > SHORT_GROUP || visit.filter !== "");
  return (
    <section>
      <h2>
        {heading} {total > 0 && <span class="count">{total}</span>}
      </h2>
      {hasFilter && <Filter visit={visit} />}
      {total > 0 ? (
        <Tree label={heading} rows={builder.below(outline.focus.uid)} state={state} />
      ) : (
        <p class="none">{none}</p>
      )}
    </section>
  );
}

/** Why what is shown may not be the whole truth. */
function warningOf({ outline, failure }: TraceState): string | undefined {
  if (failure) {
    return `${outline ? "This is out of date" : "There is no trace"}: ${failure}`;
  }
  const [first, ...others] = outline?.refusals ?? [];
  const more = others.length > 0 ? ` (and ${others.length} more)` : "";
  const file = first?.file.replace(/.*[\\/]/, "");
  return first && `This may be incomplete. ${file}:${first.line}: ${first.message}${more}`;
}

function Page(): JSX.Element {
  const { visit, previous, outline } = state;
  const warning = warningOf(state);
  return (
    <>
      {previous && (
        <button type="button" class="back" title="Go back (Backspace)" onClick={() => state.back()}>
          <Icon name="back" /> {previous.focus.uid}
        </button>
      )}
      {visit && outline && (
        <main>
          <Focus end={outline.focus} />
          <Links visit={visit} outline={outline} direction="outgoing" />
          <Links visit={visit} outline={outline} direction="incoming" />
          {outline.code.length > 0 && (
            <section>
              <h2>
                In code <span class="count">{outline.code.length}</span>
              </h2>
              <Tree label="In code" rows={codeRows(outline.code)} state={state} />
            </section>
          )}
          <p class="keys">
            {KEYS.map(([key, does]) => (
              <span key={key}>
                <kbd>{key}</kbd> {does}
              </span>
            ))}
          </p>
        </main>
      )}
      {/* It stays in view, and its coming moves no row from under the pointer. */}
      {warning && <p role="alert">{warning}</p>}
    </>
  );
}

/** The visit whose outline is on the screen. */
let drawn: Visit | undefined;

function draw(): void {
  render(<Page />, document.body);
  const visit = state.outline && state.visit;
  if (visit !== drawn) {
    drawn = visit;
    window.scrollTo(0, visit?.scroll ?? 0);
    takeKeyboard();
  }
}

/** Gives the keyboard to a row, if the page has it but nothing in it does. */
function takeKeyboard(): void {
  if (document.hasFocus() && document.activeElement === document.body) {
    const rows = rowElements();
    (rows.find((row) => row.ariaSelected === "true") ?? rows[0])?.focus({ preventScroll: true });
  }
}

window.addEventListener("focus", takeKeyboard);
window.addEventListener("scroll", () => {
  if (drawn === state.visit) {
    state.note((visit) => Object.assign(visit, { scroll: window.scrollY }));
  }
});
document.addEventListener("keydown", (event) => {
  if (!(event.target instanceof HTMLInputElement || event.defaultPrevented)) {
    const toFilter = (): unknown => document.querySelector("input")?.focus();
    const toRows = { ArrowDown: takeKeyboard, ArrowUp: takeKeyboard };
    runKey({ Backspace: () => state.back(), "/": toFilter, ...toRows }, event);
  }
});
listen((message: TraceMessage) => state.hear(message));
