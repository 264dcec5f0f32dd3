//! `flowline source update`: moves a pin, and the links that must move with it.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::json;

use super::{impact, retarget};
use crate::app::source::{Change, Destination, Mapping, Outcome, SourceUpdate};
use crate::app::{Needs, Selection};
use crate::cli::invocation::Invocation;
use crate::cli::output::{self, Format};
use crate::text::counted;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The source to move
    namespace: String,
    /// The new tag, branch or commit
    #[arg(long = "ref", value_name = "REF", required_unless_present_any = ["url", "from"])]
    revision: Option<String>,
    /// The new git repository
    #[arg(long)]
    url: Option<String>,
    /// The edition to compare with; the default is the committed pin, else the one in the file
    #[arg(long, value_name = "REF")]
    from: Option<String>,
    /// Show the impact, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask about each link whose meaning changed, and rewrite it
    #[arg(long, conflicts_with = "dry_run")]
    retarget: bool,
    /// Retarget without asking, by a JSON object from old UIDs or clause numbers to lists of new ones
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
}

pub(super) fn run(
    invocation: &Invocation,
    arguments: &Arguments,
    format: Format,
) -> Result<ExitCode> {
    let Arguments { namespace, revision, url, from, dry_run, retarget, map } = arguments;
    if *retarget && !std::io::stdin().is_terminal() {
        bail!("--retarget asks about each citation, so it needs a terminal; --map does not");
    }
    let folder = &invocation.folder;
    let mut world = invocation.open(Selection::Project(folder), Needs::History)?;
    let mapping =
        map.as_ref().map(|map| Mapping::read(world.files(), &folder.join(map))).transpose()?;
    let [url, revision, from] = [url, revision, from].map(Option::as_deref);
    let destination = Destination { namespace, url, revision, from };
    let mut update = SourceUpdate::try_out(&mut world, folder, &destination, &output::progress)?;
    let is_retargeting = *retarget || mapping.is_some();
    match format {
        Format::Text if is_retargeting => output::print(&impact::total(&update))?,
        Format::Text => output::print(&impact::report(&update))?,
        Format::Json => {}
    }
    let closing = Closing::new(&update);
    let decided = decide(&mut update, mapping.as_ref(), *retarget);
    output::notes(&update.notes);
    let mut report = json!(update);
    let outcome = decided.and_then(|()| Ok(update.write(*dry_run)?));
    if format == Format::Json {
        if let (Some(report), Ok(serde_json::Value::Object(done))) =
            (report.as_object_mut(), outcome.as_ref().map(|it| json!(it)))
        {
            report.extend(done);
        }
        output::print_json(&report)?;
    }
    let outcome = outcome?;
    if format == Format::Text {
        output::print(&outcome.retargeted.iter().map(impact::retargeted).collect::<String>())?;
    }
    output::errors(&outcome.skipped);
    if *dry_run {
        output::remark("Nothing was written.");
    } else {
        closing.print(namespace, &outcome, is_retargeting);
    }
    Ok(output::exit_code(!outcome.skipped.is_empty()))
}

fn decide(update: &mut SourceUpdate<'_>, mapping: Option<&Mapping>, asks: bool) -> Result<()> {
    update.check()?;
    if let Some(mapping) = mapping {
        update.follow(mapping)?;
    }
    if asks { retarget::ask(update) } else { Ok(()) }
}

/// What is said once a move is written.
struct Closing {
    edition: String,
    earlier_ref: String,
    /// Each place in prose or code whose meaning changed, with what it names.
    mentions: Vec<String>,
}

impl Closing {
    fn new(update: &SourceUpdate<'_>) -> Self {
        let changed = update.citations.iter().filter(|impact| impact.change != Change::Same);
        let mentions = changed.flat_map(|impact| {
            impact.mentioned_in.iter().map(|place| format!("  {place}: {}", impact.target))
        });
        Self {
            edition: update.to.clone(),
            earlier_ref: update.earlier_ref.clone(),
            mentions: mentions.collect(),
        }
    }

    fn print(&self, namespace: &str, outcome: &Outcome, lists_mentions: bool) {
        output::remark(&format!("`{namespace}` is now {}.", self.edition));
        if outcome.remaining > 0 {
            let links = counted(outcome.remaining, "link");
            let command = format!(
                "flowline source update {namespace} --from {} --retarget",
                self.earlier_ref
            );
            output::remark(&format!("{links} left to retarget. To go on, run `{command}`."));
        }
        if !outcome.retargeted.is_empty() {
            output::remark(
                "`flowline check` shows the signatures and documents that are now stale.",
            );
        }
        if lists_mentions && !self.mentions.is_empty() {
            let places = self.mentions.join("\n");
            output::remark(&format!("Prose and code are not rewritten. Look at these:\n{places}"));
        }
    }
}
