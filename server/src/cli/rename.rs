//! `flowline rename`: renames a namespace or a duty in every file.

use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, Format};
use crate::app::rename::{self, OnWarning};
use crate::app::{Needs, Selection};
use crate::load::snapshot::repository_of;
use crate::text::escape::one_line;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(value_enum)]
    what: What,
    old: String,
    new: String,
    /// Rename even if two duties become one, signatures go stale, or a file may keep the old name
    #[arg(long)]
    force: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    /// A source's namespace, or an alias
    Namespace,
    /// A duty of the agent flow
    Duty,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let (folder, Arguments { old, new, .. }) = (&invocation.folder, arguments);
    let on_warning = if arguments.force { OnWarning::Proceed } else { OnWarning::Refuse };
    let renamed = match arguments.what {
        What::Namespace => {
            // Other projects of the repository may borrow this one, and cite through its names.
            let around = Selection::Around(repository_of(folder).unwrap_or(folder));
            rename::namespace(
                &mut invocation.open(around, Needs::Sources)?,
                folder,
                old,
                new,
                on_warning,
            )?
        }
        What::Duty => rename::duty(&mut invocation.open_flows()?, folder, old, new, on_warning)?,
    };
    if arguments.format == Format::Json {
        output::print_json(&renamed)?;
    } else {
        let lines = renamed.files.iter().map(|file| format!("edited {}\n", one_line(file)));
        output::print(&lines.collect::<String>())?;
        output::notes(&renamed.notes);
    }
    Ok(ExitCode::SUCCESS)
}
