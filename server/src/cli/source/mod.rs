//! `flowline source`: lists, fetches, adds, moves and removes the sources of a project.

mod impact;
mod list;
mod retarget;
mod update;

use std::path::MAIN_SEPARATOR;
use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, Format};
use crate::app::source::{self, NewSource};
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
    /// Remove a source that no link needs any more
    Remove { namespace: String },
    /// Move a source to another edition, and show what that does to each citation
    Update(update::Arguments),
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

pub(super) fn run(
    invocation: &Invocation,
    Arguments { verb, format }: Arguments,
) -> Result<ExitCode> {
    let folder = &invocation.folder;
    let world = match verb {
        Verb::Update(arguments) => return update::run(invocation, &arguments, format),
        Verb::List | Verb::Fetch => {
            let sources = views::sources(&invocation.open_project()?, folder)?;
            output::errors(&sources.refusals);
            list::print(&sources, format)?;
            return Ok(output::exit_code(!sources.refusals.is_empty()));
        }
        Verb::Add(Add { namespace, url, revision, path, subdir }) => {
            let mut world = invocation.open_project()?;
            // A backslash would name no folder on another system.
            let [path, subdir] =
                [path, subdir].map(|path| Some(path?.replace(MAIN_SEPARATOR, "/")));
            let new = NewSource { namespace, url, revision, path, subdir };
            source::add(&mut world, folder, &new, &output::progress)?;
            world
        }
        Verb::Remove { namespace } => {
            let mut world = invocation.open_project()?;
            source::remove(&mut world, folder, &namespace, &output::progress)?;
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
