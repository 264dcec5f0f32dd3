//! The names in a fragment: duty ids, and the roles that a declaration lists.

use std::collections::BTreeSet;
use std::path::Path;

use super::{MarkerSite, Project};
use crate::model::{Location, Occurrence, Symbol, SymbolKind};
use crate::text::Span;

impl Project {
    pub(crate) fn occurrences(&self, path: &Path) -> Vec<Occurrence> {
        let Some(fragment) = self.fragments.get(path) else { return Vec::new() };
        let symbol = |kind, span: Span| Symbol::new(kind, &self.root, span.of(&fragment.text));
        let is_inspected = self.inspects(path);
        let mut found = Vec::new();
        for marker in &fragment.markers {
            let (span, is_definition) = (marker.id, is_inspected && marker.declares());
            found.push(Occurrence { span, symbol: symbol(SymbolKind::Duty, span), is_definition });
            let roles = marker.roles(&fragment.text);
            found.extend(roles.map(|span| symbol(SymbolKind::Role, span).used_at(span)));
        }
        found
    }

    /// The marker that holds the cursor.
    pub(crate) fn site_at(&self, path: &Path, offset: usize) -> Option<MarkerSite> {
        MarkerSite::all_in(self.fragments.get(path)?)
            .find(|site| site.marker().span.touches(offset))
    }

    /// Where "go to definition" leads from a marker, after the span that it starts from.
    ///
    /// A role in the list leads to that role's carrier, or to its fragment if it has none. The rest
    /// of the marker leads to the duty's declarations.
    pub(crate) fn marker_targets(
        &self,
        path: &Path,
        offset: usize,
    ) -> Option<(Span, Vec<Location>)> {
        let site = self.site_at(path, offset)?;
        let (text, duty) = (&site.fragment.text, self.duties.get(site.id())?);
        let Some(role) = site.marker().roles(text).find(|span| span.touches(offset)) else {
            let declared: BTreeSet<_> =
                duty.declarations.iter().map(MarkerSite::location).collect();
            return (!declared.is_empty()).then(|| (site.marker().id, Vec::from_iter(declared)));
        };
        let target = duty.carriers.get(role.of(text)).map(MarkerSite::location).or_else(|| {
            let layers = &self.role(role.of(text))?.layers;
            let layer = layers.iter().find(|layer| layer.is_project_layer()).or(layers.first())?;
            Some(layer.fragment.location(Span::default()))
        })?;
        Some((role, vec![target]))
    }
}
