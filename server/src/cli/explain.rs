//! `flowline explain`: a rule's page.

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use crate::app::rules;
use crate::model::Rule;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A diagnostic code, such as dangling-link, or an example that a page names
    code: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let text = match &arguments.code {
        Some(code) => rules::page(code)?,
        None => rules::all().into_iter().map(list_entry).collect(),
    };
    output::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn list_entry(rule: &Rule) -> String {
    format!("{:26} {:12} {}\n", rule.code, rule.severity.name(), rule.summary())
}
