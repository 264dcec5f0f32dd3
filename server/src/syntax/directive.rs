//! The `tl:` regions of a published document, found in raw text as throughline finds them.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::Span;

/// `<!-- tl:KIND.MODIFIER ARGUMENT -->`, a body, and `<!-- tl:end -->`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub(crate) opener: Span,
    pub(crate) kind: Span,
    pub(crate) modifier: Option<Span>,
    pub(crate) argument: Span,
    pub(crate) body: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Regions {
    pub(crate) regions: Vec<Region>,
    /// What looks like an opener and starts no region.
    pub(crate) stray_openers: Vec<Span>,
    pub(crate) stray_closers: Vec<Span>,
}

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<!--\s*(?i:tl):(?:(?<end>(?i:end)\s*-->)|(?<kind>[A-Za-z_]\w*)(?:\.(?<modifier>[A-Za-z_]\w*))?)")
        .expect("the pattern is valid")
});

pub(crate) fn scan(text: &str) -> Regions {
    let mut found = Regions::default();
    if !text.contains("<!--") {
        return found;
    }
    let mut open: Option<Region> = None;
    let last_arrow = text.rfind("-->").unwrap_or(0);
    for marker in MARKER.captures_iter(text) {
        let span = Span::from(marker.get_match().range());
        let Some(kind) = marker.name("kind") else {
            match open.take_if(|region| region.opener.end() <= span.start()) {
                Some(region) => {
                    let body = Span::new(region.opener.end(), span.start());
                    found.regions.push(Region { body, ..region });
                }
                None => found.stray_closers.push(span),
            }
            continue;
        };
        if kind.as_str().eq_ignore_ascii_case("end") {
            continue;
        }
        let rest = &text[span.end()..];
        let can_open =
            open.is_none() && span.end() < last_arrow && rest.starts_with(char::is_whitespace);
        match can_open.then(|| rest.find("-->")).flatten() {
            Some(len) => {
                open = Some(Region {
                    opener: Span::new(span.start(), span.end() + len + "-->".len()),
                    kind: kind.range().into(),
                    modifier: marker.name("modifier").map(|modifier| modifier.range().into()),
                    argument: Span::at(span.end(), len).trimmed(text),
                    body: Span::default(),
                });
            }
            None => found.stray_openers.push(span),
        }
    }
    found.stray_openers.extend(open.map(|region| region.opener));
    found
}

impl Regions {
    /// The region whose opener or body holds a span.
    pub(crate) fn holding(&self, span: Span) -> Option<&Region> {
        let next = self.regions.partition_point(|region| region.body.end() <= span.start());
        self.regions.get(next).filter(|region| region.opener.start() <= span.start())
    }

    /// throughline only counts the markers, so strays that even out pass unseen.
    pub(crate) fn is_balanced(&self) -> bool {
        self.stray_openers.len() == self.stray_closers.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_ends_at_the_first_closer_and_swallows_openers() {
        let text = "<!--TL:Count.inline\n type == 'a' -->1<!-- tl:item X --><!-- tl:end -->";
        let found = scan(text);
        let region = found.regions[0];
        let parts = [region.kind, region.modifier.unwrap(), region.argument, region.body];
        assert_eq!(
            parts.map(|part| part.of(text)),
            ["Count", "inline", "type == 'a'", "1<!-- tl:item X -->"]
        );
        assert!(!found.is_balanced());
    }

    #[test]
    fn a_kind_needs_white_space_after_it() {
        let found = scan("<!-- tl:table-->\n<!-- tl:end -->");
        assert!(found.regions.is_empty() && found.is_balanced());
    }
}
