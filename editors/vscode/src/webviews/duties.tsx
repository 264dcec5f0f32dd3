/** Draws each flow's duties by role, and says what the matrix does not cover. */

import { type ComponentChildren, type JSX, render } from "preact";
import type { DutyCell, DutyMatrix, DutyReport, FlowPlace } from "../messages";
import { listen, tell } from "./page";
import "./duties.css";

interface LinkProps {
  place?: FlowPlace | null;
  meaning: string;
  children: ComponentChildren;
}

/** A button that opens a place, or plain text where there is none. */
function Link({ place, meaning, children }: LinkProps): JSX.Element {
  if (!place) {
    return <span title={meaning}>{children}</span>;
  }
  const open = (): void => tell({ kind: "open", place: { uri: place.uri, line: place.line - 1 } });
  const title = `${meaning}\n${place.source}:${place.line}`;
  return (
    <button type="button" title={title} aria-label={meaning} onClick={open}>
      {children}
    </button>
  );
}

/** The server's messages put names between backticks. */
function withCode(text: string): ComponentChildren {
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

const SIGNS = {
  told: { sign: "✓", legend: "told" },
  unwritten: { sign: "○", legend: "not on disk yet" },
  untold: { sign: "✗", legend: "owed, never told" },
  extra: { sign: "+", legend: "told, not owed" },
};

function stateOf(duty: string, cell: DutyCell): { name: keyof typeof SIGNS; meaning: string } {
  const { role, told, owes, unwritten } = cell;
  if (!told) {
    return { name: "untold", meaning: `${role} owes ${duty}, but is never told` };
  }
  if (unwritten.length > 0) {
    const files = unwritten.join(" and ");
    return { name: "unwritten", meaning: `${role} is not told of ${duty} until it is in ${files}` };
  }
  return owes
    ? { name: "told", meaning: `${role} is told of ${duty}` }
    : { name: "extra", meaning: `${role} is told of ${duty}, but does not owe it` };
}

function Cell(props: { duty: string; declared?: FlowPlace; cell?: DutyCell }): JSX.Element {
  const { duty, declared, cell } = props;
  if (!cell?.told && !cell?.owes) {
    return <td class="none">·</td>;
  }
  const { name, meaning } = stateOf(duty, cell);
  return (
    <td class={name}>
      <Link place={cell.told ?? declared} meaning={meaning}>
        {SIGNS[name].sign}
      </Link>
    </td>
  );
}

function Matrix({ report: { roles, matrix } }: { report: DutyMatrix }): JSX.Element {
  const carriers = matrix.flatMap(({ cells }) => cells.map(({ role }) => role));
  const columns = [...new Set([...roles, ...carriers])];
  const rows = matrix.map(({ duty, declared: [declared], cells }) => (
    <tr key={duty}>
      <th scope="row" class={declared ? "" : "untold"}>
        <Link
          place={declared ?? cells.find(({ told }) => told)?.told}
          meaning={`${duty} is ${declared ? "declared" : "never declared"}`}
        >
          {duty}
        </Link>
      </th>
      {columns.map((role) => {
        const cell = cells.find((cell) => cell.role === role);
        return <Cell key={role} duty={duty} declared={declared} cell={cell} />;
      })}
    </tr>
  ));
  return (
    <>
      <table class={columns.length > 4 ? "crowded" : ""}>
        <tr>
          <td />
          {columns.map((role) => (
            <th key={role} scope="col">
              <span>{role}</span>
            </th>
          ))}
        </tr>
        {rows}
      </table>
      <p class="legend">
        {Object.values(SIGNS).map(({ sign, legend }) => (
          <span key={sign}>{`${sign} ${legend}`}</span>
        ))}
      </p>
    </>
  );
}

/** Agents read the generated files, and not the composition that the matrix is made from. */
function Unwritten({ report }: { report: DutyMatrix }): JSX.Element | null {
  const cells = report.matrix.flatMap(({ cells }) => cells);
  const files = new Set(cells.flatMap(({ unwritten }) => unwritten));
  if (files.size === 0) {
    return null;
  }
  const lack = files.size === 1 ? "1 generated file lacks" : `${files.size} generated files lack`;
  const regenerate = (): void => tell({ kind: "regenerate", root: report.root });
  return (
    <p title={[...files].join("\n")}>
      {report.role_files.length > 0 ? `${lack} a duty. ` : "No role file is on disk. "}
      <button type="button" class="action" onClick={regenerate}>
        Regenerate
      </button>
    </p>
  );
}

function Flow({ report }: { report: DutyReport }): JSX.Element {
  if ("error" in report) {
    return <p>Duties are not judged: {report.error}.</p>;
  }
  return (
    <>
      {report.matrix.length > 0 ? <Matrix report={report} /> : <p>No duty is declared.</p>}
      <Unwritten report={report} />
      {report.findings.map((found) => (
        <p key={found.message} class="finding">
          <Link place={found} meaning={found.message}>
            {withCode(found.message)}
          </Link>
        </p>
      ))}
      {report.refusals.map((refusal) => (
        <p key={refusal}>{refusal}</p>
      ))}
      {report.not_inspected.map(({ source, why }) => (
        <p key={source} title={why}>
          Not inspected: {source}.
        </p>
      ))}
    </>
  );
}

function Page({ reports }: { reports: DutyReport[] | null }): ComponentChildren {
  if (reports === null) {
    return <p>The server is not running.</p>;
  }
  return reports.map((report) => (
    <section key={report.root}>
      {reports.length > 1 && <h2 title={report.root}>{report.root.replace(/.*[\\/]/, "")}</h2>}
      <Flow report={report} />
    </section>
  ));
}

listen((reports: DutyReport[] | null) => render(<Page reports={reports} />, document.body));
