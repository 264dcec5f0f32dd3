//! The part of a text that a search has found.

use super::escape::one_line;
use super::shortened;

const LONGEST_EXCERPT: usize = 160;

/// How many bytes of the text before a match an excerpt shows at most.
const LEAD: usize = 28;

/// Starts a few words before the phrase, or else before one of its words.
pub(crate) fn excerpt(text: &str, words: &str) -> String {
    let text = one_line(text);
    // Lowering only ASCII keeps every offset.
    let [lowered, phrase] = [&text, &one_line(words)].map(|text| text.to_ascii_lowercase());
    let mut wanted = [phrase.as_str()].into_iter().chain(phrase.split(' '));
    let found = wanted.find_map(|wanted| lowered.find(wanted)).unwrap_or(0);
    if found <= LEAD {
        return shortened(&text, LONGEST_EXCERPT);
    }
    let earliest = text.ceil_char_boundary(found - LEAD);
    let start = text[earliest..found].find(' ').map_or(earliest, |space| earliest + space + 1);
    format!("…{}", shortened(&text[start..], LONGEST_EXCERPT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_starts_just_before_the_phrase() {
        let text =
            "Each screen has a heading, écrit en toutes lettres, which\na Screen Reader says.";
        assert_eq!(
            excerpt(text, "screen  reader"),
            "…en toutes lettres, which a Screen Reader says."
        );
        assert!(excerpt(text, "heading absent").starts_with("Each screen"));
        assert_eq!(excerpt("", "anything"), "");
    }
}
