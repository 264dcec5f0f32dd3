//! Edits to `throughline.toml`. Each is tried in memory, and written only if the result resolves.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use crate::cli::graph::Opened;
use crate::cli::output;
use crate::load::{Disk, write_together};
use crate::model::{Files, RuleKind, Severity};
use crate::requirements::config::Declaration;
use crate::syntax::{Style, toml};
use crate::text::{Text, TextEdit, with_line_ending};

/// A file as it was read, and as it is to be written.
pub(super) struct Rewrite {
    path: Arc<Path>,
    before: Text,
    after: String,
}

impl Rewrite {
    pub(super) fn new(path: Arc<Path>, before: Text, edits: &[TextEdit]) -> Self {
        Self { after: before.bom().to_owned() + &TextEdit::apply(edits, &before), path, before }
    }
}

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

/// Applies an edit to the world alone. Gives what to write, or says why it does not resolve.
pub(super) fn try_out(opened: &mut Opened, edit: TextEdit) -> Option<Rewrite> {
    let path = opened.graph().config.path.clone();
    let rewrite = Rewrite::new(path.clone(), opened.world.text(&path), &[edit]);
    opened.world.set_buffer(&path, Some(Text::new(&rewrite.after).body));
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
    refusals.is_empty().then_some(rewrite)
}

/// Makes an edit if the result resolves, and says whether it did.
pub(super) fn apply(opened: &mut Opened, edit: TextEdit) -> Result<bool> {
    try_out(opened, edit).map_or(Ok(false), |rewrite| save(&[rewrite]).map(|()| true))
}

/// Writes all the files, or none if one has been changed since it was read.
pub(super) fn save(rewrites: &[Rewrite]) -> Result<()> {
    for Rewrite { path, before, .. } in rewrites {
        if !Disk::default().read(path).is_ok_and(|now| now == *before) {
            bail!("{} was changed meanwhile; nothing was written", path.display());
        }
    }
    write_together(rewrites.iter().map(|rewrite| (&*rewrite.path, &*rewrite.after)))
        .map_err(|(path, error)| anyhow!("cannot write {}: {error}", path.display()))
}
