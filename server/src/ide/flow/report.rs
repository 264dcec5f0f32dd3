//! The duty report as text.

use std::fmt::{self, Display, Formatter};

use crate::flow::{Cell, DutyReport, Row};
use crate::text::counted;

impl Display for DutyReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let version = self.version.as_deref().unwrap_or("of an unknown version");
        writeln!(f, "Flow       {}", self.root.display())?;
        writeln!(f, "Templates  {} (beadloom {version})\n", self.templates.display())?;
        write_matrix(f, self)?;
        self.matrix.iter().try_for_each(|row| write_places(f, row))?;
        let duty_findings = self
            .findings
            .iter()
            .map(|finding| format!("{}: {}: {}", finding.place, finding.code, finding.message));
        let refusals = self.refusals.iter().cloned();
        let mut findings: Vec<_> = refusals.chain(duty_findings).collect();
        findings.dedup();
        write_list(f, &counted(findings.len(), "finding"), &findings)?;
        write_list(f, "Inspected, as composed", &[self.inspected.join(", ")])?;
        if self.role_files.is_empty() {
            let none = "None, so no agent reads this composition yet. `flowline compose --write` \
                        writes them.";
            write_list(f, "Role files on disk", &[none.to_owned()])?;
        } else {
            write_list(f, "Role files on disk (`flowline check` compares them)", &self.role_files)?;
            write_unwritten(f, self)?;
        }
        let omitted =
            self.not_inspected.iter().map(|entry| format!("{}: {}", entry.source, entry.why));
        write_list(f, "Not inspected", &omitted.collect::<Vec<_>>())
    }
}

/// "Told" is said of a composition, but agents read the generated files.
fn write_unwritten(f: &mut Formatter<'_>, report: &DutyReport) -> fmt::Result {
    let mut lines = Vec::new();
    for row in &report.matrix {
        let files = row.cells.iter().flat_map(|cell| &cell.unwritten);
        lines.extend(files.map(|file| format!("{file} lacks {}", row.duty)));
    }
    if lines.is_empty() {
        return Ok(());
    }
    write_list(f, "Told as composed, but not yet on disk (`flowline compose --write`)", &lines)
}

fn write_list(f: &mut Formatter<'_>, title: &str, lines: &[String]) -> fmt::Result {
    writeln!(f, "\n{title}")?;
    lines.iter().try_for_each(|line| writeln!(f, "  {line}"))
}

fn write_matrix(f: &mut Formatter<'_>, report: &DutyReport) -> fmt::Result {
    if report.matrix.is_empty() {
        return writeln!(f, "No duty is declared or carried.");
    }
    let heading = std::iter::once("duty").chain(report.roles.iter().map(String::as_str));
    let mut table = vec![heading.collect::<Vec<_>>()];
    for row in &report.matrix {
        let cells = row.cells.iter().take(report.roles.len()).map(cell_text);
        table.push(std::iter::once(row.duty.as_str()).chain(cells).collect());
    }
    let width = |column: usize| table.iter().map(|row| row[column].chars().count().min(60)).max();
    let widths: Vec<_> = (0..=report.roles.len()).filter_map(width).collect();
    for row in &table {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}"));
        writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

fn cell_text(cell: &Cell) -> &str {
    match (cell.owes, &cell.told) {
        (true, Some(_)) if !cell.unwritten.is_empty() => "NOT ON DISK",
        (true, Some(_)) => "told",
        (true, None) => "NOT TOLD",
        (false, Some(_)) => "told, not owed",
        (false, None) => "-",
    }
}

fn write_places(f: &mut Formatter<'_>, row: &Row) -> fmt::Result {
    let mut lines: Vec<_> =
        row.declared.iter().map(|place| format!("declared in {place}")).collect();
    if lines.is_empty() {
        lines.push("declared nowhere".to_owned());
    }
    let told: Vec<_> =
        row.cells.iter().filter_map(|cell| Some((cell.told.as_ref()?, &*cell.role))).collect();
    for group in told.chunk_by(|a, b| a.0 == b.0) {
        let roles: Vec<_> = group.iter().map(|(_, role)| *role).collect();
        lines.push(format!("told to {} in {}", roles.join(", "), group[0].0));
    }
    write_list(f, &row.duty, &lines)
}
