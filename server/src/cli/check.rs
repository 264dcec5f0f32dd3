//! `flowline check`: the findings that an editor would show, for a terminal or for CI.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output;
use super::report::{self, Format};
use crate::app::{self, Needs, Selection};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Folders to search, or files to report on
    #[arg(default_value = ".", value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Make the reference tools' warnings errors
    #[arg(long)]
    pub(super) strict: bool,
    /// The git revision that status changes are judged against; empty for none
    #[arg(long, default_value = "HEAD", value_name = "REF")]
    pub(super) base: String,
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: Format,
}

pub(super) fn run(mut invocation: Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let paths = arguments.paths.iter().map(|path| invocation.existing(path));
    let paths = paths.collect::<Result<Vec<_>>>()?;
    invocation.settings.is_strict = arguments.strict;
    invocation.settings.base.clone_from(&arguments.base);
    let world = invocation.open(Selection::Paths(&paths), Needs::History)?;

    // JSON names files from the one folder that was given, if there is one.
    let base = match &paths[..] {
        [folder] if arguments.format == Format::Json && folder.is_dir() => folder,
        _ => &invocation.folder,
    };
    let report = app::check::check(&world, &paths, base)?;
    report::print(&report, arguments.format)?;
    // Freeing a large index takes a tenth of the run, and the process ends here anyway.
    std::mem::forget(world);
    Ok(output::exit_code(report.has_errors()))
}
