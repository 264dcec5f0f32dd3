//! The grammar of UIDs, namespaces and references to items.

use smol_str::{SmolStr, SmolStrBuilder};

use crate::text::{Span, joins_words};

/// The most characters in a prefix, mangled or not.
pub(super) const MAX_PREFIX: usize = 16;

/// What a link's target names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reference<'a> {
    /// A url or path, which is never resolved.
    External,
    Qualified {
        namespace: &'a str,
        uid: &'a str,
    },
    /// Anything else, well formed or not.
    Local(&'a str),
}

impl<'a> Reference<'a> {
    pub(crate) fn classify(target: &'a str) -> Self {
        match target.split_once(':') {
            _ if target.contains(['/', '#']) => Self::External,
            Some((namespace, uid)) if is_namespace(namespace) && is_uid(uid) => {
                Self::Qualified { namespace, uid }
            }
            _ => Self::Local(target),
        }
    }
}

/// The prefix and the digits of a well-formed UID.
pub(crate) fn split(uid: &str) -> Option<(&str, &str)> {
    let (prefix, number) = uid.split_once('-')?;
    let is_prefix = (2..=MAX_PREFIX).contains(&prefix.len())
        && prefix.as_bytes()[0].is_ascii_uppercase()
        && prefix.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit());
    let is_number = !number.is_empty() && number.bytes().all(|b| b.is_ascii_digit());
    (is_prefix && is_number).then_some((prefix, number))
}

pub(crate) fn is_uid(text: &str) -> bool {
    split(text).is_some()
}

/// The UID that a file is named for, as `SR-0001.yml` is.
pub(crate) fn of_file(path: &std::path::Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".yml").filter(|name| is_uid(name))
}

pub(crate) fn without_namespace(reference: &str) -> &str {
    reference.split_once(':').map_or(reference, |(_, uid)| uid)
}

pub(crate) fn is_namespace(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'))
}

/// The name under which throughline files a borrowed UID or prefix: `asvs:SR-3` is `ASVSSR-3`.
///
/// Coverage filters see these names, and they can clash with local ones, so the index uses them.
pub(crate) fn mangled(namespace: &str, name: &str) -> SmolStr {
    let mut mangled = SmolStrBuilder::new();
    namespace
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .for_each(|c| mangled.push(c.to_ascii_uppercase()));
    mangled.push_str(name);
    mangled.finish()
}

/// Whether tl can join a namespace and a prefix.
pub(crate) fn fits_prefix(namespace: &str, prefix: &str) -> bool {
    mangled(namespace, prefix).len() <= MAX_PREFIX
}

/// Whether the end of a text is inside a url, or inside the path of a Markdown link.
fn ends_in_url(before: &str) -> bool {
    const LONGEST_URL: usize = 2048;
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_URL))..];
    let ends_url = |c: char| c.is_whitespace() || "()<>[]|\"`，。、；（）".contains(c);
    let lead = before.trim_end_matches(|c| !ends_url(c));
    let word = &before[lead.len()..];
    word.contains("://") || word.starts_with("www.") || lead.ends_with("](") && !word.is_empty()
}

/// Each whole word of `text` that has the form of a UID or of `ns:UID`.
pub(crate) fn mentions(text: &str) -> impl Iterator<Item = Span> {
    // An underscore joins words, but at the edge of one it is Markdown's emphasis.
    let goes_on = |rest: &str| rest.trim_start_matches('_').starts_with(joins_words);
    let run_before = move |end: usize, is_part: fn(&u8) -> bool| {
        end - text.as_bytes()[..end].iter().rev().take(64).take_while(|b| is_part(b)).count()
    };
    memchr::memchr_iter(b'-', text.as_bytes()).filter_map(move |dash| {
        let digits = text[dash + 1..].bytes().take_while(u8::is_ascii_digit).count();
        if digits == 0 {
            return None;
        }
        let (start, end) = (run_before(dash, u8::is_ascii_alphanumeric), dash + 1 + digits);
        if !is_uid(&text[start..end]) || goes_on(&text[end..]) {
            return None;
        }
        let Some(before) = text[..start].strip_suffix(':') else {
            let is_joined = text[..start].trim_end_matches('_').ends_with(joins_words);
            return (!is_joined).then_some(Span::new(start, end));
        };
        let label = run_before(before.len(), |b| b.is_ascii_alphanumeric() || b"_-".contains(b));
        let namespace = before[label..].trim_start_matches(['_', '-']);
        let first = if is_namespace(namespace) { before.len() - namespace.len() } else { start };
        // Some other site chose that address, and a rename must leave it alone.
        (!ends_in_url(&text[..first])).then_some(Span::new(first, end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_malformed_qualified_target_is_local() {
        let qualified = Reference::Qualified { namespace: "a-b", uid: "SR-1" };
        assert_eq!(Reference::classify("a-b:SR-1"), qualified);
        assert_eq!(Reference::classify("asvs:V2.1"), Reference::Local("asvs:V2.1"));
        assert_eq!(Reference::classify("asvs/SR-1"), Reference::External);
    }

    #[test]
    fn mentions_are_whole_words() {
        let text =
            "See std:SR-1, (UR-22). Not xSR-1, SR-1b, éSR-1 or S-1. Note:SR-3 _SR-4_ a_SR-5 SR-6_b";
        let found: Vec<_> = mentions(text).map(|span| span.of(text)).collect();
        assert_eq!(found, ["std:SR-1", "UR-22", "SR-3", "SR-4"]);
    }

    #[test]
    fn a_mention_may_touch_text_without_spaces_and_is_never_part_of_a_url() {
        let text = "须符合std:SR-1的规定、SR-2を参照。[std:SR-3](https://a.invalid/std:SR-4),std:SR-5 \
                    <http://a.invalid?q=std:SR-6> [x](wiki/std:SR-7) [y](std:SR-8)";
        let found: Vec<_> = mentions(text).map(|span| span.of(text)).collect();
        assert_eq!(found, ["std:SR-1", "SR-2", "std:SR-3", "std:SR-5", "std:SR-8"]);
    }
}
