//! A hover, together with what git knows: on a suspect link, it also shows what changed.

use std::path::Path;

use crate::ide::{self, DiffStyle};
use crate::load::earlier_versions;
use crate::text::{Span, without_markdown};
use crate::world::World;

/// It no longer needs the world, so it can be rendered on any thread.
pub(crate) struct PreparedHover {
    pub(crate) span: Span,
    description: Option<String>,
    explain_change: Option<Box<dyn FnOnce(DiffStyle) -> String + Send>>,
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
        prepared.explain_change = Some(Box::new(move |style| {
            link.explain(earlier_versions(&settings, &link.target.path, link.pin.as_ref()), style)
        }));
    }
    Some(prepared)
}

impl PreparedHover {
    /// Whether rendering it blocks on git.
    pub(crate) fn needs_git(&self) -> bool {
        self.explain_change.is_some()
    }

    pub(crate) fn markdown(self) -> String {
        self.render(DiffStyle::Emphasis)
    }

    pub(crate) fn plain_text(self) -> String {
        without_markdown(&self.render(DiffStyle::Brackets))
    }

    fn render(self, style: DiffStyle) -> String {
        let change = self.explain_change.map(|explain| explain(style));
        let parts: Vec<_> = self.description.into_iter().chain(change).collect();
        parts.join("\n\n---\n\n")
    }
}
