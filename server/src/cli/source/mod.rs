//! `flowline source`: lists, fetches, adds and moves the sources of a project.

mod edit;
mod impact;
mod list;
mod retarget;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};

use self::impact::Citations;
use super::graph::{Opened, complain_of_refusals};
use super::{Invocation, output};
use crate::load::cache;
use crate::requirements::config::Declaration;
use crate::requirements::{Fetch, Pin};
use crate::text::{did_you_mean, nearest};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    verb: Verb,
    #[arg(long, value_enum, default_value_t, global = true)]
    format: output::Format,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Show the tree of bound namespaces
    List,
    /// Bring every url source into the cache
    Fetch,
    /// Declare a source
    Add(edit::NewSource),
    /// Move a source to another ref, and show what that does to each citation
    Update {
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
    },
    /// Replace a source's ref by the commit id that it names
    Pin { namespace: String },
}

pub(super) fn run(invocation: Invocation, arguments: &Arguments) -> Result<ExitCode> {
    if matches!(arguments.verb, Verb::Update { retarget: true, .. })
        && !std::io::stdin().is_terminal()
    {
        bail!("--retarget asks about each citation, so it needs a terminal");
    }
    let (mut opened, format) = (Opened::new(invocation)?, arguments.format);
    let is_done = match &arguments.verb {
        Verb::List | Verb::Fetch => !complain_of_refusals(&opened.world, opened.graph()),
        Verb::Add(new) => {
            let addition = new.edit(&opened);
            edit::apply(&mut opened, addition)?
        }
        Verb::Pin { namespace } => {
            let commit = commit_of(&opened, namespace)?;
            let change = edit::set_revision(declaration(&opened, namespace)?.0, &commit);
            edit::apply(&mut opened, change)?
        }
        Verb::Update { namespace, revision, dry_run, retarget } => {
            return update(&mut opened, namespace, revision, *dry_run, *retarget, format);
        }
    };
    if is_done || matches!(arguments.verb, Verb::List | Verb::Fetch) {
        list::print(opened.graph(), format)?;
    }
    Ok(output::exit_code(!is_done))
}

fn update(
    opened: &mut Opened,
    namespace: &str,
    revision: &str,
    is_dry: bool,
    retargets: bool,
    format: output::Format,
) -> Result<ExitCode> {
    let (old, _) = declaration(opened, namespace)?;
    let (change, cited) =
        (edit::set_revision(old, revision), Citations::through(opened.graph(), namespace));
    let Some(config) = edit::try_out(opened, change) else { return Ok(ExitCode::FAILURE) };
    let impacts = cited.impacts(opened.graph());
    match format {
        output::Format::Json => output::print_json(&impact::json(opened.graph(), &impacts))?,
        output::Format::Text if retargets => output::print(&impact::total(&impacts))?,
        output::Format::Text => output::print(&impact::report(opened.graph(), &impacts))?,
    }
    if is_dry {
        output::remark("Nothing was written.");
        return Ok(ExitCode::SUCCESS);
    }
    let mut rewrites = if retargets { retarget::ask(opened, &impacts)? } else { Vec::new() };
    rewrites.push(config);
    edit::save(&rewrites)?;
    output::remark(&format!("`{namespace}` is now at {revision}."));
    Ok(ExitCode::SUCCESS)
}

/// One of the project's own url sources.
fn declaration<'a>(opened: &'a Opened, namespace: &str) -> Result<(&'a Declaration, &'a Pin)> {
    let sources = &opened.graph().config.sources;
    let hint = || did_you_mean(nearest(namespace, sources.iter().map(|source| &source.namespace)));
    let source = sources.iter().find(|source| source.namespace == namespace);
    let source =
        source.ok_or_else(|| anyhow!("this project declares no source `{namespace}`{}", hint()))?;
    Ok((
        source,
        source.pin().with_context(|| format!("`{namespace}` has no `url` and `ref` to move"))?,
    ))
}

fn commit_of(opened: &Opened, namespace: &str) -> Result<String> {
    let (_, pin) = declaration(opened, namespace)?;
    match opened.world.requirements().fetch(pin) {
        Some(Fetch::Ready { folder, .. }) => cache::commit_of(folder)
            .with_context(|| format!("git cannot read {}", folder.display())),
        Some(Fetch::Failed(why) | Fetch::Waiting(why)) => bail!("{why}"),
        None => bail!("{pin} was not fetched"),
    }
}
