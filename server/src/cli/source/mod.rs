//! `flowline source`: lists, fetches, adds and moves the sources of a project.

mod edit;
mod impact;
mod list;
mod retarget;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use self::edit::Trial;
use self::impact::Citations;
use super::graph::{Opened, complain_of_refusals};
use super::{Invocation, output};
use crate::load::cache;
use crate::requirements::config::SourceEntry;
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
    Update(Update),
    /// Replace a source's ref by the commit id that it names
    Pin { namespace: String },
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

pub(super) fn run(invocation: Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let asks = matches!(arguments.verb, Verb::Update(Update { retarget: true, .. }));
    if asks && !std::io::stdin().is_terminal() {
        bail!("--retarget asks about each citation, so it needs a terminal");
    }
    let (mut opened, format) = (Opened::new(invocation)?, arguments.format);
    let change = match &arguments.verb {
        Verb::List | Verb::Fetch => {
            let has_failed = complain_of_refusals(&opened.world, opened.graph());
            list::print(opened.graph(), format)?;
            return Ok(output::exit_code(has_failed));
        }
        Verb::Update(update) => return update.run(&mut opened, format),
        Verb::Add(new) => new.edit(&opened),
        Verb::Pin { namespace } => {
            let (source, pin) = declaration(&opened, namespace)?;
            edit::set_revision(&opened, source, &commit_of(&opened, pin)?)
        }
    };
    let is_done = edit::apply(&mut opened, change)?;
    if is_done {
        list::print(opened.graph(), format)?;
    }
    Ok(output::exit_code(!is_done))
}

impl Update {
    fn run(&self, opened: &mut Opened, format: output::Format) -> Result<ExitCode> {
        let Self { namespace, revision, .. } = self;
        let change = edit::set_revision(opened, declaration(opened, namespace)?.0, revision);
        let cited = Citations::through(opened.graph(), namespace);
        let Some(trial) = Trial::begin(opened, change) else { return Ok(ExitCode::FAILURE) };
        let (graph, impacts) = (opened.graph(), cited.impacts(opened.graph()));
        match format {
            output::Format::Json => output::print_json(&impact::json(graph, &impacts))?,
            output::Format::Text if self.retarget => output::print(&impact::total(&impacts))?,
            output::Format::Text => output::print(&impact::report(graph, &impacts))?,
        }
        if complain_of_refusals(&opened.world, graph) {
            output::remark("Not every citation could be read. Nothing was written.");
            return Ok(ExitCode::FAILURE);
        }
        let Some(config) = trial.finish(opened) else { return Ok(ExitCode::FAILURE) };
        if self.dry_run {
            output::remark("Nothing was written.");
            return Ok(ExitCode::SUCCESS);
        }
        let mut rewrites =
            if self.retarget { retarget::ask(opened, &impacts)? } else { Vec::new() };
        rewrites.push(config);
        edit::save(&rewrites)?;
        output::remark(&format!("`{namespace}` is now at {revision}."));
        Ok(ExitCode::SUCCESS)
    }
}

/// One of the project's own url sources.
fn declaration<'a>(opened: &'a Opened, namespace: &str) -> Result<(&'a SourceEntry, &'a Pin)> {
    let graph = opened.graph();
    let sources = &graph.config.sources;
    let Some(source) = sources.iter().find(|source| source.namespace == namespace) else {
        if let Some(carrier) = graph.bindings.source(namespace).and_then(|one| one.via.first()) {
            bail!("`{namespace}` comes with `{carrier}`, and is pinned there");
        }
        // The declaration may be among what could not be read.
        complain_of_refusals(&opened.world, graph);
        let hint = did_you_mean(nearest(namespace, sources.iter().map(|source| &source.namespace)));
        bail!("this project declares no source `{namespace}`{hint}");
    };
    let pin =
        source.pin().with_context(|| format!("`{namespace}` has no `url` and `ref` to move"))?;
    Ok((source, pin))
}

fn commit_of(opened: &Opened, pin: &Pin) -> Result<String> {
    match opened.world.requirements().fetch(pin) {
        Some(Fetch::Ready { folder, .. }) => cache::commit_of(folder)
            .with_context(|| format!("git cannot read {}", folder.display())),
        Some(Fetch::Failed(why) | Fetch::Waiting(why)) => bail!("{why}"),
        None => bail!("{pin} was not fetched"),
    }
}
