/** Draws a trace: the roots at the top, a card for each item, an arrow for each link. */

import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { Citation, NodeKind, Trace, TraceNode } from "../protocol";
import { element, present, tell } from "./page";
import "./trace.css";

const CARD = { width: 190, height: 76 };
const LABEL = { characterWidth: 6, height: 14 };
/** Below this the text cannot be read, so a larger picture scrolls instead. */
const SMALLEST_FIT = 0.7;

/** What a card says in place of a title, if its link leads to no item. */
const NO_ITEM: Record<Exclude<NodeKind, "item">, string> = {
  external: "external",
  "not-loaded": "its source is not loaded",
  missing: "not found",
};

function arrange(trace: Trace): Graph {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir: "BT", nodesep: 20, ranksep: 48, marginx: 12, marginy: 12 });
  for (const node of trace.nodes) {
    graph.setNode(node.uid, { ...CARD });
  }
  for (const { from, to, type } of trace.edges) {
    const size = { width: type.length * LABEL.characterWidth, height: LABEL.height };
    graph.setEdge(from, to, { ...size, labelpos: "c" }, type);
  }
  layout(graph);
  return graph;
}

function card(node: TraceNode, isFocus: boolean, centre: Point): HTMLElement {
  const place = node.uri === null ? undefined : { uri: node.uri, line: node.line };
  const caption = node.kind === "item" ? node.title : NO_ITEM[node.kind];
  const opener = element(
    "button",
    {
      className: "open",
      title: place ? `${caption}\nOpen ${node.uid}` : `${node.uid}: ${caption}`,
      disabled: !place,
      onclick: () => place && tell({ kind: "open", place }),
    },
    element("strong", {}, node.uid),
    element("span", { className: "title" }, caption),
    element("small", {}, [node.type, node.status].filter(Boolean).join(" · ")),
  );
  const made = element("div", { className: "card" }, opener);
  if (place && !isFocus) {
    const title = `Show the trace of ${node.uid}`;
    const onclick = (): void => tell({ kind: "trace", place });
    made.append(element("button", { className: "centre", title, ariaLabel: title, onclick }, "◎"));
  }
  made.classList.toggle("focus", isFocus);
  made.classList.toggle("borrowed", node.isBorrowed);
  made.classList.toggle("missing", node.kind === "missing");
  Object.assign(made.style, {
    left: `${centre.x - CARD.width / 2}px`,
    top: `${centre.y - CARD.height / 2}px`,
    width: `${CARD.width}px`,
    height: `${CARD.height}px`,
  });
  return made;
}

function shape(tag: string, attributes: object, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/** A smooth line from the first point to the last, bent towards those between. */
function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || next === undefined) {
      return `${index === 0 ? "M" : "L"}${x},${y}`;
    }
    return `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`;
  });
  return steps.join(" ");
}

function arrows(graph: Graph): SVGElement {
  const head = { id: "head", refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" };
  const { width, height } = graph.graph();
  const drawing = shape("svg", { width, height });
  drawing.append(shape("marker", head, shape("polygon", { points: "0,0 8,4 0,8" })));
  for (const link of graph.edges()) {
    const { points, x, y } = graph.edge(link);
    drawing.prepend(shape("path", { d: curve(points), "marker-end": "url(#head)" }));
    drawing.append(shape("text", { x, y }, link.name ?? ""));
  }
  return drawing;
}

/** What the picture leaves out. */
function notes({ isTruncated, refusals: [first, ...others] }: Trace): string[] {
  const found: string[] = [];
  if (isTruncated) {
    found.push("The trace is too large to show whole. Press ◎ on an item to go on from there.");
  }
  if (first) {
    const more = others.length > 0 ? ` (and ${others.length} more)` : "";
    found.push(`The trace may be incomplete. ${first.file}:${first.line}: ${first.message}${more}`);
  }
  return found;
}

/** The code that cites the focus. A long list starts closed, so that the picture stays in view. */
function citations(code: Citation[]): HTMLElement[] {
  const lines = code.map(({ label, place }) =>
    element(
      "button",
      { className: "citation", onclick: () => tell({ kind: "open", place }) },
      label,
    ),
  );
  const summary = element("summary", {}, `In code (${code.length})`);
  return code.length > 0 ? [element("details", { open: code.length <= 5 }, summary, ...lines)] : [];
}

let shownFocus: string | undefined;

function draw(trace: Trace | null): void {
  if (trace === null) {
    document.body.replaceChildren(element("p", {}, "The item is gone, or the server is stopped."));
    return;
  }
  const graph = arrange(trace);
  const cards = trace.nodes.map((node) =>
    card(node, node.uid === trace.focus, graph.node(node.uid)),
  );
  const picture = element("main", {}, arrows(graph), ...cards);
  const fit = (): void => {
    const room = document.body.clientWidth / graph.graph().width;
    picture.style.zoom = String(Math.max(SMALLEST_FIT, Math.min(1, room)));
  };
  const remarks = notes(trace).map((note) => element("p", {}, note));
  document.body.replaceChildren(...remarks, ...citations(trace.code), picture);
  window.onresize = fit;
  fit();
  if (shownFocus !== trace.focus) {
    shownFocus = trace.focus;
    picture.querySelector(".focus")?.scrollIntoView({ block: "center", inline: "center" });
  }
}

present(draw);
