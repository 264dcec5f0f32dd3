//! `flowline docs`: refreshes the `tl:` regions of published documents.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::json;

use super::graph::complain_of_refusals;
use super::{Invocation, output};
use crate::load::{self, write_atomically};
use crate::model::{Change, Finding, slashed};
use crate::requirements::Project;
use crate::requirements::codes::{IGNORED_DIRECTIVE, STALE_REGION};
use crate::text::escape::one_line;
use crate::text::{LineIndex, TextEdit, counted};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Only compare, and fail if a document is stale
    #[arg(long)]
    check: bool,
    #[arg(long, value_enum, default_value_t)]
    format: output::Format,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Fresh,
    Stale,
    Refreshed,
    /// It was left as it is, because of its problems or its project's.
    Broken,
}

#[derive(serde::Serialize)]
struct Outcome {
    file: String,
    state: State,
    problems: Vec<String>,
}

pub(super) fn run(
    Invocation { folder, settings }: Invocation,
    arguments: &Arguments,
) -> Result<ExitCode> {
    let mut world = load::open(settings, std::slice::from_ref(&folder));
    if world.requirements().projects().next().is_none() {
        bail!("there is no throughline.toml at, below or above this folder");
    }
    output::fetch_sources(&mut world);
    let (mut outcomes, mut has_failed) = (Vec::new(), false);
    for project in world.requirements().projects() {
        let unmatched = project.documents.unmatched_globs(&project.graph.config);
        for glob in unmatched {
            let file = slashed(&project.graph.config.path, &folder);
            output::complain(&format!("{file}: `{glob}` in `[docs]` matches no file"));
        }
        let is_refused = complain_of_refusals(&world, &project.graph)
            || !project.graph.is_whole()
            || !unmatched.is_empty();
        has_failed |= is_refused;
        let paths = project.documents.by_path.keys();
        outcomes
            .extend(paths.map(|path| refresh(project, path, &folder, arguments.check, is_refused)));
    }
    match arguments.format {
        output::Format::Json => output::print_json(&json!({"documents": outcomes})),
        output::Format::Text => output::print(&describe(&outcomes)),
    }?;
    Ok(output::exit_code(
        has_failed || outcomes.iter().any(|one| matches!(one.state, State::Stale | State::Broken)),
    ))
}

fn refresh(project: &Project, path: &Path, base: &Path, is_dry: bool, is_refused: bool) -> Outcome {
    let (text, file) = (&project.documents.by_path[path].text, slashed(path, base));
    let (stale, others): (Vec<_>, Vec<_>) = project
        .documents
        .judge(&project.graph, path)
        .into_iter()
        .partition(|one| one.rule == STALE_REGION);
    let broken = others.iter().filter(|one| one.rule != IGNORED_DIRECTIVE);
    let lines = LineIndex::new(text.body.clone());
    let locate =
        |one: &Finding| format!("{file}:{}: {}", lines.line_number(one.span.start()), one.message);
    let mut problems: Vec<_> = broken.map(locate).collect();
    let changes = stale.into_iter().flat_map(|one| one.fixes).flat_map(|fix| fix.changes);
    let edits: Vec<_> = changes
        .filter_map(|change| if let Change::Edit { edit, .. } = change { Some(edit) } else { None })
        .collect();
    let state = if is_refused || !problems.is_empty() {
        State::Broken
    } else if edits.is_empty() {
        State::Fresh
    } else if is_dry {
        State::Stale
    } else {
        let written =
            write_atomically(path, &(text.bom().to_owned() + &TextEdit::apply(&edits, text)));
        problems.extend(written.err().map(|error| format!("{file}: cannot be written: {error}")));
        if problems.is_empty() { State::Refreshed } else { State::Broken }
    };
    Outcome { file, state, problems }
}

fn describe(outcomes: &[Outcome]) -> String {
    let mut out = String::new();
    for outcome in outcomes {
        out.extend(outcome.problems.iter().map(|problem| one_line(problem) + "\n"));
        let word = match outcome.state {
            State::Fresh => continue,
            State::Stale => "stale",
            State::Refreshed => "refreshed",
            State::Broken => "left as it is",
        };
        out += &format!("{word}: {}\n", one_line(&outcome.file));
    }
    let current =
        outcomes.iter().filter(|one| matches!(one.state, State::Fresh | State::Refreshed)).count();
    match outcomes.len() {
        0 => "No document is published: `paths` under `[docs]` matches no file.\n".to_owned(),
        all => out + &format!("{current} of {} up to date.\n", counted(all, "document")),
    }
}
