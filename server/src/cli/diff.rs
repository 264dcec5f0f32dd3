//! `flowline diff`: what changed in meaning between two revisions, and what follows from it.

use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, BOLD, GREEN, RED};
use crate::app::diff::{self, ArtifactDiff, Diff, FieldChange, ItemDiff};
use crate::app::source::{Change, Impact};
use crate::text::escape::{code, fenced, markdown, one_line, terminal};
use crate::text::{DiffKind, word_diff};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The earlier revision; BASE... starts from where this branch left it
    #[arg(default_value = "HEAD")]
    base: String,
    /// The later revision; the default is the work tree
    head: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
}

pub(super) fn run(
    Invocation { settings, folder }: &Invocation,
    arguments: &Arguments,
) -> Result<ExitCode> {
    let diff = diff::diff(
        settings,
        folder,
        &arguments.base,
        arguments.head.as_deref(),
        &output::progress,
    )?;
    match arguments.format {
        Format::Json => output::print_json(&diff)?,
        format => output::print(&format.describe(&diff))?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Format {
    fn describe(self, diff: &Diff) -> String {
        let (urgent, others): (Vec<_>, Vec<_>) =
            diff.items.iter().partition(|item| item.needs_a_person());
        let moved = diff.citations.iter().filter(|impact| impact.change != Change::Same);
        let sections = [
            ("Needs a person", urgent.into_iter().map(|item| self.item(item)).collect::<String>()),
            (
                "Citations that a moved pin changes",
                moved.map(|impact| self.citation(impact)).collect(),
            ),
            ("Items", others.into_iter().map(|item| self.item(item)).collect()),
            ("What agents are told", diff.artifacts.iter().map(|one| self.artifact(one)).collect()),
            (
                "Not compared",
                diff.notes.iter().map(|note| format!("- {}\n", self.prose(note))).collect(),
            ),
        ];
        let mut out = if diff.is_empty() {
            "Nothing changed in meaning.\n\n".to_owned()
        } else {
            String::new()
        };
        for (heading, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
            out += &match self {
                Self::Markdown => format!("### {heading}\n\n{body}\n"),
                _ => format!("{BOLD}{heading}{BOLD:#}\n{body}\n"),
            };
        }
        out.trim_end().to_owned() + "\n"
    }

    fn item(self, item: &ItemDiff) -> String {
        let project = if item.project == "." {
            String::new()
        } else {
            format!(" in {}", self.name(&item.project))
        };
        let mut out = format!(
            "- {}{project} {}: {}\n",
            self.name(&item.uid),
            item.change.name(),
            self.prose(&item.title)
        );
        for (field, FieldChange { old, new }) in item.fields.iter().zip(&item.values) {
            out += &format!("  - {}: {}\n", self.prose(field), self.words(old, new));
        }
        if item.is_signature_stale {
            out += "  - Its signature is stale.\n";
        }
        out + &self.names("Stamps gone stale in", &item.stale_stamps)
            + &self.names("Linked from", &item.affects)
            + &self.names("In code", &item.code.iter().map(ToString::to_string).collect::<Vec<_>>())
    }

    fn citation(self, impact: &Impact) -> String {
        let [old, new] =
            [&impact.old, &impact.new].map(|one| one.as_ref().map_or("", |wording| &wording.text));
        let candidates: Vec<_> = impact.candidates.iter().map(|one| one.uid.clone()).collect();
        format!("- {}: {}\n", self.name(&impact.target), self.words(old, new))
            + &self.names("Cited by", &impact.cited_by)
            + &self.names("Likeliest successors", &candidates)
    }

    fn artifact(self, artifact: &ArtifactDiff) -> String {
        let lines = match self {
            Self::Markdown => format!("\n{}\n", fenced("diff", artifact.diff.trim_end())),
            _ => terminal(&artifact.diff).into_owned(),
        };
        format!("- {}\n", self.name(&artifact.label))
            + &self.names("Duties gained", &artifact.duties_gained)
            + &self.names("Duties lost", &artifact.duties_lost)
            + &lines
    }

    fn names(self, what: &str, names: &[String]) -> String {
        let names: Vec<_> = names.iter().map(|name| self.name(name)).collect();
        if names.is_empty() { String::new() } else { format!("  - {what}: {}\n", names.join(", ")) }
    }

    fn name(self, name: &str) -> String {
        if self == Self::Markdown { code(name) } else { one_line(name) }
    }

    fn prose(self, text: &str) -> String {
        if self == Self::Markdown { markdown(&one_line(text)) } else { one_line(text) }
    }

    fn words(self, old: &str, new: &str) -> String {
        let mark = |(kind, words): (DiffKind, String)| match (self, kind, self.prose(&words)) {
            (_, DiffKind::Kept, words) => words,
            (Self::Markdown, DiffKind::Removed, words) => format!("<del>{words}</del>"),
            (Self::Markdown, DiffKind::Added, words) => format!("<ins>{words}</ins>"),
            (_, DiffKind::Removed, words) => format!("{RED}[-{words}-]{RED:#}"),
            (_, DiffKind::Added, words) => format!("{GREEN}{{+{words}+}}{GREEN:#}"),
        };
        word_diff(old, new).into_iter().map(mark).collect::<Vec<_>>().join(" ")
    }
}
