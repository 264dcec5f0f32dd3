//! What changed in the target of a suspect link since it was stamped, or in an item since it was
//! signed.

use std::path::Path;
use std::sync::Arc;

use super::code::cited_at;
use super::stamp::target;
use crate::requirements::config::Config;
use crate::requirements::graph::{Graph, Member};
use crate::requirements::item::Item;
use crate::requirements::{Fingerprint, Pin};
use crate::text::escape::{code, markdown};
use crate::text::{DiffKind, Span, Text, abridged, markdown_diff, word_diff};
use crate::world::World;

/// A link, a citation in code or a signature whose stamp is of some earlier text, and where that text may be found.
pub(crate) struct SuspectLink {
    pub(crate) span: Span,
    pub(crate) target: Arc<Item>,
    /// That of its source, if the target was fetched by url.
    pub(crate) pin: Option<Pin>,
    config: Arc<Config>,
    /// "stamped" or "signed".
    act: &'static str,
    is_stamped: Box<dyn Fn(Fingerprint) -> bool + Send>,
}

/// The suspect link whose stamp or target is under the cursor.
pub(crate) fn suspect_link(world: &World, path: &Path, offset: usize) -> Option<SuspectLink> {
    if let Some(cited) = cited_at(world, path, Span::empty(offset)).filter(|it| it.is_stale()) {
        let (span, digits) = (cited.reference.span, cited.reference.stamp.clone()?.text);
        let is_stamped = move |earlier: Fingerprint| earlier.starts_with(&digits);
        return Some(SuspectLink::new(span, cited.graph, cited.member, is_stamped));
    }
    let (graph, member) = world.requirements().item_at(path)?;
    let outdated = graph
        .outdated_fingerprints(member)
        .find(|stamp| stamp.span.touches(offset) || member.item.span_of("text").touches(offset));
    if let Some(stamp) = outdated.cloned() {
        let span =
            if stamp.span.touches(offset) { stamp.span } else { member.item.span_of("text") };
        let link = SuspectLink::new(span, graph, member, move |earlier| earlier.matches(&stamp));
        return Some(SuspectLink { act: "signed", ..link });
    }
    member.edges().find_map(|edge| {
        let stamp = edge.link.stamp.as_ref()?;
        let span =
            [stamp.span, edge.link.target_span].into_iter().find(|span| span.touches(offset))?;
        let target =
            target(graph, edge).filter(|target| !graph.fingerprint(target).matches(stamp))?;
        let stamp = stamp.clone();
        Some(SuspectLink::new(span, graph, target, move |earlier| earlier.matches(&stamp)))
    })
}

impl SuspectLink {
    fn new(
        span: Span,
        graph: &Graph,
        target: &Member,
        is_stamped: impl Fn(Fingerprint) -> bool + Send + 'static,
    ) -> Self {
        Self {
            span,
            target: target.item.clone(),
            pin: graph.source(target.scope).and_then(|source| source.declaration.pin()).cloned(),
            config: graph.scopes[target.scope].config.clone(),
            act: "stamped",
            is_stamped: Box::new(is_stamped),
        }
    }

    /// Markdown on what changed. `versions` are earlier states of the target, each with its place.
    pub(crate) fn explain(
        &self,
        versions: impl Iterator<Item = (String, Text)>,
        style: DiffStyle,
    ) -> String {
        let act = self.act;
        let read = |text| Item::read(self.target.path.clone(), Ok(text), self.config.behaviour);
        let mut versions = versions.map(|(place, text)| (place, read(text)));
        let Some((place, stamped)) =
            versions.find(|(_, item)| (self.is_stamped)(Fingerprint::of(item, &self.config)))
        else {
            let why = format!("The {act} text is not in git or in a cached edition.");
            return format!("**Changed since it was {act}.** {why}");
        };
        let mut blocks = vec![format!("**Changed since it was {act}** in {}:", markdown(&place))];
        let (old, new) = (stamped.prose("text"), self.target.prose("text"));
        blocks.extend((old != new).then(|| style.mark(&abridged(word_diff(&old, &new)))));
        let fields = ["type", "normative", "derived"]
            .map(|key| (key, stamped.field(key).text(), self.target.field(key).text()));
        let names = self
            .config
            .item_type(&self.target.kind)
            .into_iter()
            .flat_map(|kind| &kind.normative_attributes);
        let attributes = names.map(|name| {
            let [old, new] = [&stamped, &*self.target]
                .map(|item| item.attribute(name).map(|value| value.text()).unwrap_or_default());
            (name.as_str(), old, new)
        });
        let changed = fields.into_iter().chain(attributes).filter(|(_, old, new)| old != new);
        blocks.extend(
            changed.map(|(key, old, new)| {
                format!("{}: {} → {}", markdown(key), code(&old), code(&new))
            }),
        );
        blocks.join("\n\n")
    }
}

/// How removed and added words are marked.
#[derive(Clone, Copy)]
pub(crate) enum DiffStyle {
    Emphasis,
    /// As `git diff --word-diff` does, which still shows in plain text.
    Brackets,
}

impl DiffStyle {
    fn mark(self, runs: &[(DiffKind, String)]) -> String {
        match self {
            Self::Emphasis => markdown_diff(runs),
            Self::Brackets => {
                let marked: Vec<_> = runs.iter().map(|(kind, words)| kind.mark(words)).collect();
                markdown(&marked.join(" "))
            }
        }
    }
}
