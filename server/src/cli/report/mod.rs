//! The formats that a report of findings is printed in.

mod github;
mod sarif;
mod text;

use anyhow::Result;

use super::output;
use crate::app::check::{CheckReport, Entry};
use crate::text::escape::one_line;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub(super) fn print(report: &CheckReport, format: Format) -> Result<()> {
    match format {
        Format::Text => output::print(&text::render(report)),
        Format::Json => output::print_json(report),
        Format::Sarif => output::print_json(&sarif::render(report)),
        Format::Github => output::print(&github::render(report)),
    }
}

/// Prints each finding as one line on standard error, beside a command's own result.
pub(super) fn print_as_remarks(report: &CheckReport) {
    for (file, Entry { finding, range, .. }) in report.entries() {
        let place = format!("{}:{}", file.name, range.start.line + 1);
        let label = format!("{}[{}]", finding.severity.name(), finding.rule.code);
        output::remark(&one_line(&format!("{place}: {label}: {}", finding.message)));
    }
}
