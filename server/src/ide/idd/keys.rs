//! Which keys of a YAML or JSON text the cursor is under, found without parsing.

use crate::idd::Form;
use crate::text::lines;

struct OpenKey<'a> {
    name: &'a str,
    column: usize,
    /// How many brackets it is inside.
    depth: usize,
}

struct Scan<'a> {
    form: Form,
    keys: Vec<OpenKey<'a>>,
    depth: usize,
}

/// The keys whose values the end of a text lies in, the outermost first.
pub(super) fn enclosing_keys(text: &str, form: Form) -> Vec<&str> {
    let mut scan = Scan { form, keys: Vec::new(), depth: 0 };
    for span in lines(text) {
        let content = span.of(text).trim_start();
        let is_blank = content.is_empty() || content.starts_with('#');
        if !is_blank || span.end() == text.len() {
            scan.line(span.of(text));
        }
    }
    scan.keys.into_iter().map(|key| key.name).collect()
}

impl<'a> Scan<'a> {
    fn line(&mut self, line: &'a str) {
        if self.form == Form::Yaml && self.depth == 0 {
            // A list may stand at its key's own column.
            let content = line.trim_start();
            let column = line.len() - content.len() + usize::from(content.starts_with('-'));
            while self.keys.pop_if(|key| key.column >= column).is_some() {}
        }
        let first = line.len() - line.trim_start_matches([' ', '-']).len();
        let (mut start, mut quote, mut is_fresh) = (first, None, true);
        for (at, c) in line.char_indices().skip(first) {
            let ends_key =
                self.form == Form::Json || line[at..].starts_with(": ") || at + 1 == line.len();
            match (c, quote) {
                (_, Some(open)) => {
                    quote = quote.filter(|_| c != open || line[..at].ends_with('\\'))
                }
                ('"' | '\'', _) if is_fresh => quote = Some(c),
                ('#', _) if line[..at].ends_with(' ') => return,
                (':', _) if ends_key => {
                    let name = line[start..at].trim_matches([' ', '\t', '"', '\'']);
                    self.keys.push(OpenKey { name, column: start, depth: self.depth });
                    start = at + 1;
                }
                ('[' | '{', _) if is_fresh => (self.depth, start) = (self.depth + 1, at + 1),
                (',' | ']' | '}', _) if self.depth > 0 => {
                    while self.keys.pop_if(|key| key.depth >= self.depth).is_some() {}
                    (self.depth, start) = (self.depth - usize::from(c != ','), at + 1);
                }
                _ => {}
            }
            is_fresh = start > at || is_fresh && c.is_whitespace();
        }
    }
}
