//! A hover, together with what git knows: on a suspect link, it also shows what changed.

use std::path::Path;

use crate::ide;
use crate::load::earlier_versions;
use crate::text::Span;
use crate::world::World;

/// It no longer needs the world, so it can be rendered on any thread.
pub(crate) struct PreparedHover {
    pub(crate) span: Span,
    description: Option<String>,
    explain_change: Option<Box<dyn FnOnce() -> String + Send>>,
}

pub(crate) fn prepare(world: &World, path: &Path, offset: usize) -> Option<PreparedHover> {
    let hover = ide::hover(world, path, offset);
    let suspect = ide::suspect_link(world, path, offset);
    let span = match (&hover, &suspect) {
        (Some(hover), _) => hover.span,
        (None, Some(link)) => link.span,
        (None, None) => return None,
    };
    let description = hover.map(|hover| hover.markdown);
    let mut prepared = PreparedHover { span, description, explain_change: None };
    if let Some(link) = suspect {
        let settings = world.settings().clone();
        prepared.explain_change = Some(Box::new(move || {
            link.explain(earlier_versions(&settings, &link.target.path, link.pin.as_ref()))
        }));
    }
    Some(prepared)
}

impl PreparedHover {
    /// Whether [`Self::markdown`] blocks on git.
    pub(crate) fn needs_git(&self) -> bool {
        self.explain_change.is_some()
    }

    pub(crate) fn markdown(self) -> String {
        let change = self.explain_change.map(|explain| explain());
        let parts: Vec<_> = self.description.into_iter().chain(change).collect();
        parts.join("\n\n---\n\n")
    }
}
