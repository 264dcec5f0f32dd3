//! Edits to `throughline.toml`. Each is tried in memory, and written only if the result resolves.

use anyhow::{Context, Result};

use crate::cli::graph::Opened;
use crate::cli::output;
use crate::load::write_atomically;
use crate::model::{RuleKind, Severity};
use crate::requirements::config::Declaration;
use crate::syntax::{Style, toml};
use crate::text::{TextEdit, with_line_ending};

#[derive(clap::Args)]
pub(super) struct NewSource {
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

impl NewSource {
    pub(super) fn edit(&self, opened: &Opened) -> TextEdit {
        let config = &opened.graph().config;
        let text = opened.world.text(&config.path);
        let namespace = Some(self.namespace.clone());
        let fields = [
            ("namespace", &namespace),
            ("url", &self.url),
            ("ref", &self.revision),
            ("path", &self.path),
            ("subdir", &self.subdir),
        ];
        let pairs: Vec<_> = fields
            .iter()
            .filter_map(|(key, value)| Some(format!("{key} = {}", toml::quoted(value.as_ref()?))))
            .collect();
        if let Some(inline) =
            config.document.get("sources").filter(|sources| sources.style == Style::Flow)
        {
            let (offset, comma) = inline
                .items()
                .last()
                .map_or((inline.span.start() + 1, ""), |last| (last.span.end(), ", "));
            return TextEdit::insert(offset, format!("{comma}{{ {} }}", pairs.join(", ")));
        }
        let gap = if text.is_empty() || text.ends_with(['\n', '\r']) { "\n" } else { "\n\n" };
        TextEdit::insert(
            text.len(),
            with_line_ending(&format!("{gap}[[sources]]\n{}\n", pairs.join("\n")), &text),
        )
    }
}

pub(super) fn set_revision(source: &Declaration, revision: &str) -> TextEdit {
    let quoted = toml::quoted(revision);
    match source.table.get("ref") {
        // The quotes stay as they are, unless the new ref needs escapes.
        Some(written) if quoted.len() > revision.len() + 2 || revision.contains('\'') => {
            TextEdit::replace(written.outer_span(), quoted)
        }
        _ => TextEdit::replace(source.span_of("ref"), revision),
    }
}

/// Applies an edit to the world alone. Gives the file's new text, or says why it does not resolve.
pub(super) fn try_out(opened: &mut Opened, edit: TextEdit) -> Option<String> {
    let path = opened.graph().config.path.clone();
    let before = opened.world.text(&path);
    let after = TextEdit::apply(&[edit], &before);
    opened.world.set_buffer(&path, Some(after.as_str().into()));
    opened.world.settle();
    output::fetch_sources(&mut opened.world);
    let mut refusals = opened.project().findings(&path);
    refusals.retain(|finding| {
        finding.rule.kind == RuleKind::Refusal && finding.severity == Severity::Error
    });
    refusals.iter().for_each(|refusal| output::complain(&refusal.message));
    if !refusals.is_empty() {
        output::remark("Nothing was written.");
    }
    refusals.is_empty().then(|| before.bom().to_owned() + &after)
}

pub(super) fn save(opened: &Opened, text: &str) -> Result<()> {
    let path = &opened.graph().config.path;
    write_atomically(path, text).with_context(|| format!("cannot write {}", path.display()))
}
