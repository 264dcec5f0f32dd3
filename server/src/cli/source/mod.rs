//! `flowline source`: lists, fetches, adds and moves the sources of a project.

mod impact;
mod list;
mod retarget;

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::invocation::Invocation;
use super::output::{self, Format};
use crate::app::source::{self, NewSource, SourceUpdate};
use crate::app::views;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    verb: Verb,
    #[arg(long, value_enum, default_value_t, global = true)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Show the tree of bound namespaces
    List,
    /// Bring every url source into the cache
    Fetch,
    /// Declare a source
    Add(Add),
    /// Move a source to another ref, and show what that does to each citation
    Update(Update),
    /// Replace a source's ref by the commit id that it names
    Pin { namespace: String },
}

#[derive(clap::Args)]
struct Add {
    /// The name that its items are cited under
    namespace: String,
    /// A git repository
    #[arg(long, requires = "revision", required_unless_present = "path")]
    url: Option<String>,
    /// The tag, branch or commit of the repository
    #[arg(long = "ref", value_name = "REF", requires = "url")]
    revision: Option<String>,
    /// A folder, relative to the project
    #[arg(long, conflicts_with = "url")]
    path: Option<String>,
    /// The folder of the graph within the repository or path
    #[arg(long, value_name = "DIR")]
    subdir: Option<String>,
}

#[derive(clap::Args)]
struct Update {
    /// The source to move
    namespace: String,
    /// The new tag, branch or commit
    #[arg(long = "ref", value_name = "REF")]
    revision: String,
    /// Show the impact, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask about each citation that changed, and rewrite the accepted links
    #[arg(long, conflicts_with = "dry_run")]
    retarget: bool,
}

pub(super) fn run(
    invocation: &Invocation,
    Arguments { verb, format }: Arguments,
) -> Result<ExitCode> {
    let folder = &invocation.folder;
    let world = match verb {
        Verb::Update(arguments) => return update(invocation, &arguments, format),
        Verb::List | Verb::Fetch => {
            let sources = views::sources(&invocation.open_project()?, folder)?;
            output::errors(&sources.refusals);
            list::print(&sources, format)?;
            return Ok(output::exit_code(!sources.refusals.is_empty()));
        }
        Verb::Add(Add { namespace, url, revision, path, subdir }) => {
            let mut world = invocation.open_project()?;
            let new = NewSource { namespace, url, revision, path, subdir };
            source::add(&mut world, folder, &new, &output::progress)?;
            world
        }
        Verb::Pin { namespace } => {
            let mut world = invocation.open_project()?;
            source::pin(&mut world, folder, &namespace, &output::progress)?;
            world
        }
    };
    list::print(&views::sources(&world, folder)?, format)?;
    Ok(ExitCode::SUCCESS)
}

fn update(invocation: &Invocation, arguments: &Update, format: Format) -> Result<ExitCode> {
    let Update { namespace, revision, dry_run, retarget } = arguments;
    if *retarget && !std::io::stdin().is_terminal() {
        bail!("--retarget asks about each citation, so it needs a terminal");
    }
    let mut world = invocation.open_project()?;
    let folder = &invocation.folder;
    let update = SourceUpdate::try_out(&mut world, folder, namespace, revision, &output::progress)?;
    match format {
        Format::Json => output::print_json(&update)?,
        Format::Text if *retarget => output::print(&impact::total(&update.citations))?,
        Format::Text => output::print(&impact::report(&update.citations))?,
    }
    update.check()?;
    if *dry_run {
        output::remark("Nothing was written.");
        return Ok(ExitCode::SUCCESS);
    }
    let successors = if *retarget { retarget::ask(&update.citations)? } else { BTreeMap::new() };
    update.write(&successors)?;
    output::remark(&format!("`{namespace}` is now at {revision}."));
    Ok(ExitCode::SUCCESS)
}
