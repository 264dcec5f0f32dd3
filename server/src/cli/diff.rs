//! `flowline diff`: what changed in meaning between two revisions, and what follows from it.

use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, BOLD};
use crate::app::diff::outline::{Detail, Entry, Named};
use crate::app::diff::{self, Diff};
use crate::text::DiffKind;
use crate::text::escape::{code, fenced, markdown, one_line, terminal};

/// A longer list ends in a count. JSON has all of it.
const LONGEST_LIST: usize = 12;

/// GitHub refuses a comment of more than 65,536 characters.
const LONGEST_COMMENT: usize = 60_000;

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
        let sections = diff.outline();
        let mut out = match (sections.is_empty(), diff.notes.is_empty()) {
            (true, true) => "Nothing changed in meaning.\n".to_owned(),
            (true, false) => {
                "Nothing changed in meaning, as far as it could be compared.\n".to_owned()
            }
            (false, _) => String::new(),
        };
        let mut left_out = 0;
        for section in &sections {
            out += &self.heading(section.heading);
            for entry in section.entries.iter().map(|entry| self.entry(entry)) {
                if self == Self::Markdown && out.len() + entry.len() > LONGEST_COMMENT {
                    left_out += 1;
                } else {
                    out += &entry;
                }
            }
        }
        if left_out > 0 {
            out += &format!(
                "\nA comment has no room for {left_out} more. `flowline diff` shows all.\n"
            );
        }
        if !diff.notes.is_empty() {
            out += &self.heading("Not compared");
            out += &self.capped(&diff.notes, "", |note| self.message(note));
        }
        out.trim_start().to_owned()
    }

    fn heading(self, heading: &str) -> String {
        match self {
            Self::Markdown => format!("\n### {heading}\n\n"),
            _ => format!("\n{BOLD}{heading}{BOLD:#}\n"),
        }
    }

    fn entry(self, Entry { subject, details }: &Entry) -> String {
        let details = details.iter().map(|detail| match detail {
            Detail::Words { label, runs } => {
                format!("  - {}: {}\n", self.prose(label), self.words(runs))
            }
            Detail::Remark(remark) => format!("  - {}\n", self.message(remark)),
            Detail::List { label, members } => match &members[..] {
                [only] => format!("  - {label}: {}\n", self.named(only)),
                _ => {
                    format!("  - {label}:\n{}", self.capped(members, "    ", |one| self.named(one)))
                }
            },
            Detail::Patch(patch) => self.patch(patch),
        });
        format!("- {}\n{}", self.named(subject), details.collect::<String>())
    }

    /// A list, with a line for each of its first members.
    fn capped<T>(self, members: &[T], indent: &str, describe: impl Fn(&T) -> String) -> String {
        let more = members.len().saturating_sub(LONGEST_LIST);
        let more = (more > 0).then(|| format!("and {more} more"));
        let lines = members.iter().take(LONGEST_LIST).map(describe).chain(more);
        lines.map(|line| format!("{indent}- {line}\n")).collect()
    }

    fn patch(self, patch: &str) -> String {
        let block = match self {
            Self::Markdown => format!("\n{}\n", fenced("diff", patch)),
            _ => terminal(patch).into_owned(),
        };
        block.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect()
    }

    fn named(self, Named { name, caption, .. }: &Named) -> String {
        let name = match self {
            Self::Markdown => code(name),
            _ => format!("{BOLD}{}{BOLD:#}", one_line(name)),
        };
        format!("{name} {}", self.prose(caption)).trim_end().to_owned()
    }

    fn prose(self, text: &str) -> String {
        match self {
            // A backslash does not keep GitHub from notifying a name, or from linking an issue.
            Self::Markdown => markdown(text).replace('@', "@<!-- -->").replace('#', "#<!-- -->"),
            _ => one_line(text),
        }
    }

    /// One of our own sentences, in which names stand between backticks.
    fn message(self, text: &str) -> String {
        if self != Self::Markdown {
            return one_line(text);
        }
        let part = |(index, part): (usize, &str)| {
            let [before, after] =
                [part.starts_with(' '), part.ends_with(' ')].map(|is| if is { " " } else { "" });
            if index % 2 == 1 { code(part) } else { format!("{before}{}{after}", self.prose(part)) }
        };
        text.split('`').enumerate().map(part).collect()
    }

    fn words(self, runs: &[(DiffKind, String)]) -> String {
        if self != Self::Markdown {
            return output::marked_words(runs);
        }
        let mark = |(kind, words): &(DiffKind, String)| match kind {
            DiffKind::Kept => self.prose(words),
            DiffKind::Removed => format!("<del>{}</del>", self.prose(words)),
            DiffKind::Added => format!("<ins>{}</ins>", self.prose(words)),
        };
        runs.iter().map(mark).collect::<Vec<_>>().join(" ")
    }
}
