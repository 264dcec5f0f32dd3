/** Draws each flow's duties by role, and says what the matrix does not cover. */

import type { DutyCell, DutyMatrix, DutyReport, FlowPlace } from "../messages";
import { element, present, tell } from "./page";
import "./duties.css";

/** A button that opens a place, or plain text where there is none. */
function link(text: string, place: FlowPlace | undefined, meaning: string): HTMLElement {
  if (!place) {
    return element("span", { title: meaning }, text);
  }
  const onclick = (): void =>
    tell({ kind: "open", place: { uri: place.uri, line: place.line - 1 } });
  const title = `${meaning}\n${place.source}:${place.line}`;
  return element("button", { title, ariaLabel: meaning, onclick }, ...withCode(text));
}

/** The server's messages put names between backticks. */
function withCode(text: string): (Node | string)[] {
  return text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

function cell(duty: string, declared: FlowPlace | undefined, found?: DutyCell): HTMLElement {
  if (found?.told) {
    const meaning = `${found.role} is told of ${duty}${found.owes ? "" : ", but does not owe it"}`;
    const className = found.owes ? "told" : "extra";
    return element("td", { className }, link(found.owes ? "✓" : "+", found.told, meaning));
  }
  if (found?.owes) {
    const meaning = `${found.role} owes ${duty}, but is never told`;
    return element("td", { className: "untold" }, link("✗", declared, meaning));
  }
  return element("td", { className: "none" }, "·");
}

function table({ roles, matrix }: DutyMatrix): HTMLElement {
  const carriers = matrix.flatMap(({ cells }) => cells.map(({ role }) => role));
  const columns = [...new Set([...roles, ...carriers])];
  const heads = columns.map((role) => element("th", { scope: "col" }, element("span", {}, role)));
  const rows = matrix.map(({ duty, declared: [declared], cells }) => {
    const name = declared
      ? link(duty, declared, `${duty} is declared`)
      : link(duty, cells.find(({ told }) => told)?.told ?? undefined, `${duty} is never declared`);
    const head = element("th", { scope: "row", className: declared ? "" : "untold" }, name);
    const byRole = new Map(cells.map((found) => [found.role, found]));
    return element(
      "tr",
      {},
      head,
      ...columns.map((role) => cell(duty, declared, byRole.get(role))),
    );
  });
  const made = element("table", {}, element("tr", {}, element("td", {}), ...heads), ...rows);
  made.classList.toggle("crowded", columns.length > 4);
  return made;
}

function note(text: string, title = ""): HTMLElement {
  return element("p", { title }, text);
}

function flow(report: DutyReport): HTMLElement[] {
  if ("error" in report) {
    return [note(`Duties are not judged: ${report.error}.`)];
  }
  const legend = note("✓ told   ✗ owed, never told   + told, not owed");
  legend.className = "legend";
  return [
    ...(report.matrix.length > 0 ? [table(report), legend] : [note("No duty is declared.")]),
    ...report.findings.map((found) =>
      element("p", { className: "finding" }, link(found.message, found, found.message)),
    ),
    ...report.refusals.map((refusal) => note(refusal)),
    ...(report.role_files.length > 0
      ? []
      : [note("No role file is on disk, so nobody is told yet.")]),
    ...report.not_inspected.map(({ source, why }) => note(`Not inspected: ${source}.`, why)),
  ];
}

function draw(reports: DutyReport[] | null): void {
  if (reports === null) {
    document.body.replaceChildren(note("The server is not running."));
  } else if (reports.length === 0) {
    document.body.replaceChildren(
      note("No agent flow was found. One starts with .beadloom/flow.yml."),
    );
  } else {
    const heading = ({ root }: DutyReport): HTMLElement[] =>
      reports.length > 1 ? [element("h2", { title: root }, root.replace(/.*[\\/]/, ""))] : [];
    document.body.replaceChildren(...reports.flatMap((each) => [...heading(each), ...flow(each)]));
  }
}

present(draw);
