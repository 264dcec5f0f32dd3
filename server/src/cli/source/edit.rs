//! Edits to `throughline.toml`. Each is tried in memory, and written only if the result resolves.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use crate::cli::graph::{Opened, complain_of, is_refusal};
use crate::cli::output;
use crate::load::{Disk, write_together};
use crate::model::Files;
use crate::requirements::codes::NAMESPACE_UNRESOLVED;
use crate::requirements::config::SourceEntry;
use crate::requirements::graph::{Graph, LOCAL, Member, Target};
use crate::syntax::{Style, toml};
use crate::text::{Span, Text, TextEdit, with_line_ending};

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
            config.file.root.get("sources").filter(|sources| sources.style == Style::Flow)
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

/// Changes the `ref` of a source.
pub(super) fn set_revision(opened: &Opened, source: &SourceEntry, revision: &str) -> TextEdit {
    let (text, span) = (opened.world.text(&opened.graph().config.path), source.span_of("ref"));
    let quoted = toml::quoted(revision);
    // The quotes stay as they are, unless the new ref needs escapes or holds one.
    if quoted.len() == revision.len() + 2 && !revision.contains('\'') {
        return TextEdit::replace(span, revision);
    }
    let quotes = text[span.end()..].chars().take_while(|c| matches!(c, '"' | '\'')).count();
    TextEdit::replace(Span::new(span.start() - quotes, span.end() + quotes), quoted)
}

/// An edit that has been applied to the world alone.
pub(super) struct Trial {
    rewrite: Rewrite,
    /// The links that named a bound namespace before the edit, and no longer do.
    unbound: Vec<(Arc<Path>, Span)>,
}

impl Trial {
    /// Gives nothing, and says why, if the sources cannot be bound afterwards.
    pub(super) fn begin(opened: &mut Opened, edit: TextEdit) -> Option<Self> {
        let path = opened.graph().config.path.clone();
        let rewrite = Rewrite::new(path.clone(), opened.world.text(&path), &[edit]);
        let unbound_before = unbound_links(opened.graph());
        opened.world.set_buffer(&path, Some(Text::new(&rewrite.after).body));
        opened.world.settle();
        output::fetch_sources(&mut opened.world);
        let mut refusals = opened.project().findings(&path);
        refusals.retain(is_refusal);
        if !refusals.is_empty() {
            refusals.iter().for_each(|refusal| complain_of(&opened.world, &path, refusal));
            output::remark("Nothing was written.");
            return None;
        }
        let unbound = unbound_links(opened.graph()).difference(&unbound_before).cloned().collect();
        Some(Self { rewrite, unbound })
    }

    /// Gives what to write, unless a fold or a new edition took away a namespace that is cited.
    pub(super) fn finish(self, opened: &Opened) -> Option<Rewrite> {
        if self.unbound.is_empty() {
            return Some(self.rewrite);
        }
        for (path, span) in &self.unbound {
            let findings = opened.project().findings(path).into_iter();
            findings
                .filter(|finding| finding.rule == NAMESPACE_UNRESOLVED && finding.span.meets(*span))
                .for_each(|finding| complain_of(&opened.world, path, &finding));
        }
        output::remark("These links would no longer resolve. Nothing was written.");
        None
    }
}

fn unbound_links(graph: &Graph) -> BTreeSet<(Arc<Path>, Span)> {
    let edges = graph.members().filter(|member| member.scope == LOCAL).flat_map(Member::edges);
    let unbound = edges.filter(|edge| edge.target == Target::Unbound && !edge.link.is_guess);
    unbound.map(|edge| (edge.from.item.path.clone(), edge.link.target_span)).collect()
}

/// Makes an edit if the result resolves, and says whether it did.
pub(super) fn apply(opened: &mut Opened, edit: TextEdit) -> Result<bool> {
    match Trial::begin(opened, edit).and_then(|trial| trial.finish(opened)) {
        Some(rewrite) => save(&[rewrite]).map(|()| true),
        None => Ok(false),
    }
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
