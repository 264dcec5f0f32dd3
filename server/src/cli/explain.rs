//! `flowline explain`: a rule's page.

use std::process::ExitCode;

use anyhow::{Result, anyhow};

use super::output;
use crate::text::{did_you_mean, nearest};
use crate::world::rules;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A diagnostic code, such as dangling-link
    code: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut rules = rules();
    rules.sort_by_key(|rule| rule.code);
    let text = match &arguments.code {
        Some(code) => {
            let hint = || did_you_mean(nearest(code, rules.iter().map(|rule| rule.code)));
            let rule = rules.iter().find(|rule| rule.code == code);
            rule.ok_or_else(|| anyhow!("there is no rule `{code}`{}", hint()))?.page.to_owned()
        }
        None => rules
            .iter()
            .map(|rule| {
                format!("{:26} {:12} {}\n", rule.code, rule.severity.name(), rule.summary())
            })
            .collect(),
    };
    output::print(&text).map(|()| ExitCode::SUCCESS)
}
