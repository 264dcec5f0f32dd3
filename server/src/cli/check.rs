//! `flowline check`: the findings that an editor would show, for a terminal, a script or CI.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output;
use super::report::{self, Format};
use crate::app::check::{self, Check, Mending};
use crate::app::{Needs, Selection};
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
    // JSON names files from the one folder that was given, if there is one.
    let base = match &paths[..] {
        [folder] if arguments.format == Format::Json && folder.is_dir() => folder,
        _ => &invocation.folder,
    };
    let mut check = Check::new(&paths, base).select(&arguments.select)?;
    let mut world = invocation.open(Selection::Paths(&paths), Needs::History)?;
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
    if arguments.show_fixes || arguments.format == Format::Sarif {
        report.add_fixes(&world, base);
    }
    if arguments.statistics {
        report::print_statistics(&report, arguments.format)?;
    } else {
        report::print(&report, arguments.format)?;
    }
    // Freeing a large index takes a tenth of the run, and the process ends here anyway.
    std::mem::forget(world);
    Ok(output::exit_code(report.has_errors()))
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
