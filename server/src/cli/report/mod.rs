//! The formats that a report of findings is printed in.

mod github;
mod sarif;
mod text;

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::output;
use crate::app::check::{CheckReport, Entry, Statistic};
use crate::text::escape::one_line;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    /// One line for each finding
    Short,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// `root` is the folder that files are named from, if that is not the working directory.
pub(super) fn print(report: &CheckReport, format: Format, root: Option<&Path>) -> Result<()> {
    match format {
        Format::Text => output::print(&text::render(report)),
        Format::Short => {
            let lines = report.entries().map(|(file, entry)| file.short_line(entry) + "\n");
            output::print(&lines.collect::<String>())?;
            output::notes(&report.notes);
            Ok(())
        }
        Format::Json => output::print_json(report),
        Format::Sarif => {
            // The log goes to a file, where nobody would see this.
            output::notes(sarif::limit_warning(report).as_slice());
            output::print_json(&sarif::render(report, root))
        }
        Format::Github => output::print(&github::render(report)),
    }
}

pub(super) fn print_statistics(report: &CheckReport, format: Format) -> Result<()> {
    let rows = report.statistics();
    if format == Format::Json {
        return output::print_json(
            &json!({"statistics": rows, "notes": report.notes, "hidden": report.hidden}),
        );
    }
    let line = |row: &Statistic| format!("{:>6} {:11} {}\n", row.count, row.severity, row.code);
    output::print(&rows.iter().map(line).collect::<String>())?;
    output::notes(&report.notes);
    Ok(())
}

/// Prints each finding as one line on standard error, beside a command's own result.
pub(super) fn print_as_remarks(report: &CheckReport) {
    for (file, Entry { finding, range, .. }) in report.entries() {
        let place = format!("{}:{}", file.name, range.start.line + 1);
        let label = format!("{}[{}]", finding.severity.name(), finding.rule.code);
        output::remark(&one_line(&format!("{place}: {label}: {}", finding.message)));
    }
}
