//! `flowline check`: the findings that an editor would show, for a terminal, a script or CI.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output;
use super::report::{self, Format};
use crate::app::check::{self, Check, Mending};
use crate::app::{self, Needs, Selection};
use crate::load::Disk;
use crate::load::snapshot::repository_of;
use crate::model::Applicability;
use crate::text::counted;

#[derive(clap::Args, Default)]
#[command(group = clap::ArgGroup::new("mend").args(["fix", "diff"]).multiple(true))]
pub(super) struct Arguments {
    /// Folders to search, or files to report on
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Make the reference tools' warnings errors
    #[arg(long)]
    strict: bool,
    /// The git revision that status changes and --new are judged against; empty for none
    #[arg(long, default_value = "HEAD", value_name = "REF")]
    base: String,
    /// Take files that git does not track for absent, as they are from a commit
    #[arg(long)]
    tracked: bool,
    /// Report only the findings that the base does not have
    #[arg(long)]
    new: bool,
    /// Report only these codes
    #[arg(long, value_name = "CODE,...", value_delimiter = ',')]
    select: Vec<String>,
    /// Count the findings by code, in place of listing them
    #[arg(long)]
    statistics: bool,
    /// Apply the safe fixes, and report what remains
    #[arg(long)]
    fix: bool,
    /// Print what --fix would do as a unified diff, and write nothing
    #[arg(long)]
    diff: bool,
    /// With --fix or --diff, also take each finding's first guess
    #[arg(long, requires = "mend")]
    unsafe_fixes: bool,
    /// Give each finding's fixes
    #[arg(long)]
    show_fixes: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Arguments {
    /// Those of a plain `flowline check PATH`.
    pub(super) fn of_path(path: PathBuf) -> Self {
        Self { paths: vec![path], base: "HEAD".to_owned(), ..Self::default() }
    }
}

pub(super) fn run(mut invocation: Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let is_listed = matches!(arguments.format, Format::Text | Format::Json | Format::Sarif);
    if arguments.show_fixes && !is_listed {
        output::remark("This format has no room for fixes; text, json and sarif show them.");
    }
    let paths = arguments.paths.iter().map(|path| invocation.existing(path));
    let paths = paths.collect::<Result<Vec<_>>>()?;
    invocation.settings.is_strict = arguments.strict;
    invocation.settings.base.clone_from(&arguments.base);
    let base = naming_base(&invocation, &paths, arguments.format);
    let mut check = Check::new(&paths, base).select(&arguments.select)?;
    let (mut world, untracked) = if arguments.tracked {
        app::open_tracked(invocation.settings.clone(), &paths, base, &output::progress)?
    } else {
        (invocation.open(Selection::Paths(&paths), Needs::History)?, None)
    };
    if world.roots().is_empty() {
        // The error that follows has no notes, and this may be its cause.
        output::notes(untracked.as_slice());
    }
    if arguments.new {
        check = check.only_new(&world, &output::progress)?;
    }

    let mut fixed = None;
    if arguments.fix || arguments.diff {
        let least_sure =
            if arguments.unsafe_fixes { Applicability::Guess } else { Applicability::Safe };
        let mending = check::mend(&mut world, &check, least_sure)?;
        if arguments.diff {
            return preview(&mending, &invocation.folder);
        }
        mending.write()?;
        output::remark(&summary("Applied", &mending, base));
        fixed = Some(mending.names(base));
    }
    let mut report = check.report(&world)?;
    report.fixed = fixed;
    report.notes.extend(untracked);
    if arguments.show_fixes || arguments.format == Format::Sarif {
        report.add_fixes(&world, base);
    }
    if arguments.statistics {
        report::print_statistics(&report, arguments.format)?;
    } else {
        let root = (base != invocation.folder).then_some(base);
        report::print(&report, arguments.format, root)?;
    }
    // Freeing a large index takes a tenth of the run, and the process ends here anyway.
    std::mem::forget(world);
    Ok(output::exit_code(report.has_errors()))
}

/// The folder that a report names files from.
fn naming_base<'a>(invocation: &'a Invocation, paths: &'a [PathBuf], format: Format) -> &'a Path {
    match (format, paths) {
        (Format::Json, [folder]) if folder.is_dir() => folder,
        // GitHub looks for each file from the root of its repository, whatever the step's folder.
        (Format::Github | Format::Sarif, [first, ..]) => {
            let workspace = invocation.settings.environment.variable("GITHUB_WORKSPACE");
            let workspace = workspace.map(|folder| Disk::identify(Path::new(folder)));
            let workspace = first.ancestors().find(|above| Some(*above) == workspace.as_deref());
            // A submodule's files belong to the repository around it. A checkout with `path:` has none.
            let repository =
                workspace.and_then(repository_of).filter(|root| Some(*root) == workspace);
            repository.or(repository_of(first)).or(workspace).unwrap_or(&invocation.folder)
        }
        _ => &invocation.folder,
    }
}

fn preview(mending: &Mending, base: &Path) -> Result<ExitCode> {
    let diff = mending.diff(base);
    output::print_users_text(&diff)?;
    output::remark(&summary("Would apply", mending, base));
    Ok(output::exit_code(!diff.is_empty()))
}

fn summary(verb: &str, mending: &Mending, base: &Path) -> String {
    let fixes = if mending.fix_count == 1 {
        "1 fix".to_owned()
    } else {
        format!("{} fixes", mending.fix_count)
    };
    format!("{verb} {fixes} in {}.", counted(mending.names(base).len(), "file"))
}
