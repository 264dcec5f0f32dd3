//! The outline of `flowline diff`, as a tree for an editor's Changes view.

use std::path::PathBuf;

use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::views::place;
use crate::app;
use crate::app::diff::Diff;
use crate::app::diff::outline::{Detail, Entry, Named};
use crate::lsp::engine::Engine;
use crate::lsp::protocol::{ChangeKind, ChangeRow};
use crate::lsp::session::Session;
use crate::model::Settings;
use crate::text::{DiffKind, markdown_diff};

pub(super) const CHANGES: &str = "flowline.changes";

/// A longer list of rows ends in a count.
const MOST_ROWS: usize = 500;

/// The arguments are a folder, and a revision or null for the `base` setting. The saved files are
/// compared, in worlds of their own, so that typing does not wait for git.
pub(super) async fn run(engine: &Engine<Session>, arguments: &[Value]) -> Result<Value> {
    let text = |index: usize| arguments.get(index).and_then(Value::as_str).map(str::to_owned);
    let folder = text(0)
        .map(PathBuf::from)
        .ok_or_else(|| Error::invalid_params("This command needs a folder."))?;
    let (settings, folder) = engine
        .ask(move |session| {
            (session.world.settings().clone(), session.world.files().resolve(&folder))
        })
        .await?;
    if settings.is_untrusted {
        return Err(Error::invalid_params("git is not run in an untrusted workspace."));
    }
    let base = text(1).unwrap_or_else(|| match settings.base.as_str() {
        "" | "HEAD" => "HEAD".to_owned(),
        branch => format!("{branch}..."),
    });
    // The server itself fetches what the project and its base pin.
    let settings = Settings { is_offline: true, is_live: false, ..settings };
    let compare = move || app::diff::diff(&settings, &folder, &base, None, &|_| Box::new(()));
    let diff =
        tokio::task::spawn_blocking(compare).await.map_err(|_| Error::internal_error())??;
    engine.ask(move |session| json!(sections(session, &diff))).await
}

fn sections(session: &Session, diff: &Diff) -> Vec<ChangeRow> {
    let section = |heading: &str, count: usize, children| ChangeRow {
        description: count.to_string(),
        children,
        ..row(ChangeKind::Section, heading)
    };
    let mut rows = Vec::new();
    for part in diff.outline() {
        let entries = capped(&part.entries, |one| entry(session, one));
        rows.push(section(part.heading, part.entries.len(), entries));
    }
    if !diff.notes.is_empty() {
        let notes = capped(&diff.notes, |note| row(ChangeKind::Remark, note));
        rows.push(section("Not compared", diff.notes.len(), notes));
    }
    rows
}

fn entry(session: &Session, Entry { subject, details }: &Entry) -> ChangeRow {
    let detail = |detail: &Detail| match detail {
        Detail::Remark(remark) => row(ChangeKind::Remark, remark),
        Detail::List { label, members } => ChangeRow {
            description: members.len().to_string(),
            children: capped(members, |one| named(session, ChangeKind::Reference, one)),
            ..row(ChangeKind::Group, label)
        },
        Detail::Words { label, runs } => ChangeRow {
            description: new_wording(runs),
            markdown: Some(markdown_diff(runs)),
            children: changed_runs(runs.iter().map(|(kind, words)| (*kind, words.as_str()))),
            ..row(ChangeKind::Group, label)
        },
        Detail::Patch(patch) => {
            // The first two lines name the file.
            let lines =
                patch.lines().skip(2).filter_map(|line| match line.split_at_checked(1)? {
                    ("+", text) => Some((DiffKind::Added, text)),
                    ("-", text) => Some((DiffKind::Removed, text)),
                    _ => None,
                });
            ChangeRow { children: changed_runs(lines), ..row(ChangeKind::Group, "text") }
        }
    };
    ChangeRow { children: capped(details, detail), ..named(session, ChangeKind::Entry, subject) }
}

fn new_wording(runs: &[(DiffKind, String)]) -> String {
    let kept = runs.iter().filter(|(kind, _)| *kind != DiffKind::Removed);
    kept.map(|(_, words)| words.as_str()).collect::<Vec<_>>().join(" ")
}

fn changed_runs<'a>(runs: impl Iterator<Item = (DiffKind, &'a str)>) -> Vec<ChangeRow> {
    let changed = runs.filter(|(kind, text)| *kind != DiffKind::Kept && !text.trim().is_empty());
    capped(&changed.collect::<Vec<_>>(), |&(kind, text)| {
        row(if kind == DiffKind::Added { ChangeKind::Added } else { ChangeKind::Removed }, text)
    })
}

fn named(
    session: &Session,
    kind: ChangeKind,
    Named { name, caption, location }: &Named,
) -> ChangeRow {
    let place = location.as_ref().map(|location| place(session, location));
    ChangeRow { description: caption.clone(), place, ..row(kind, name) }
}

fn capped<T>(all: &[T], to_row: impl Fn(&T) -> ChangeRow) -> Vec<ChangeRow> {
    let more = all.len().saturating_sub(MOST_ROWS);
    let more = (more > 0).then(|| row(ChangeKind::Remark, &format!("and {more} more")));
    all.iter().take(MOST_ROWS).map(to_row).chain(more).collect()
}

fn row(kind: ChangeKind, label: &str) -> ChangeRow {
    let (description, markdown, place, children) = Default::default();
    ChangeRow { kind, label: label.to_owned(), description, markdown, place, children }
}
