//! `flowline check`: the findings that an editor would show, for a terminal or for CI.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::report::{Format, Report};
use super::{Invocation, output};
use crate::load;
use crate::model::slashed;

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

pub(super) fn run(invocation: Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let paths =
        arguments.paths.iter().map(|path| invocation.existing(path)).collect::<Result<Vec<_>>>()?;
    let Invocation { folder, mut settings } = invocation;
    settings.is_strict = arguments.strict;
    settings.base.clone_from(&arguments.base);
    let mut world = load::open(settings, &paths);
    let roots = world.roots();
    if roots.is_empty() {
        bail!(
            "nothing to check: there is no throughline.toml, .beadloom/flow.yml, .beads or IDD \
             composition at, below or above that path"
        );
    }
    load::read_histories(&mut world);
    output::fetch_sources(&mut world);

    let stale = world.take_stale();
    let mut files: Vec<_> = stale.now.into_iter().chain(stale.deferred).collect();
    let (folders, single_files): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
    if !single_files.is_empty() {
        files.retain(|file| {
            single_files.iter().any(|one| ***one == **file)
                || folders.iter().any(|folder| file.starts_with(folder))
        });
    }
    let base = match (&paths[..], &folders[..]) {
        ([_], [only]) if arguments.format == Format::Json => only,
        _ => &folder,
    };
    let mut report = Report::gather(&world, &files, base);
    let is_in_view = |path: &Path| {
        roots.iter().any(|root| root.starts_with(path) || path.starts_with(root))
            || world.requirements().project_of(path).is_some()
    };
    for path in paths.iter().filter(|path| !is_in_view(path)) {
        report.note(format!("{} was not checked: it is in no project", slashed(path, base)));
    }
    report.print(arguments.format)?;
    let exit_code = output::exit_code(report.has_errors());
    // Freeing a large index takes a tenth of the run, and the process ends here anyway.
    std::mem::forget(world);
    Ok(exit_code)
}
