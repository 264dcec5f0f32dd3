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
            // A list may start in the same column as its key.
            let content = line.trim_start();
            let column = line.len() - content.len() + usize::from(content.starts_with('-'));
            while self.keys.pop_if(|key| key.column >= column).is_some() {}
        }
        let first = line.len() - line.trim_start_matches([' ', '-']).len();
        // Where the current key or value starts, and whether it has had only white space so far.
        let (mut start, mut is_at_start) = (first, true);
        let mut open_quote = None;
        for (at, c) in line.char_indices().skip(first) {
            let ends_key =
                self.form == Form::Json || line[at..].starts_with(": ") || at + 1 == line.len();
            match c {
                _ if open_quote == Some(c) && !line[..at].ends_with('\\') => open_quote = None,
                _ if open_quote.is_some() => {}
                '"' | '\'' if is_at_start => open_quote = Some(c),
                '#' if line[..at].ends_with(' ') => return,
                ':' if ends_key => {
                    let name = line[start..at].trim_matches([' ', '\t', '"', '\'']);
                    self.keys.push(OpenKey { name, column: start, depth: self.depth });
                    start = at + 1;
                }
                '[' | '{' if is_at_start => {
                    self.depth += 1;
                    start = at + 1;
                }
                ',' | ']' | '}' if self.depth > 0 => {
                    while self.keys.pop_if(|key| key.depth >= self.depth).is_some() {}
                    if c != ',' {
                        self.depth -= 1;
                    }
                    start = at + 1;
                }
                _ => {}
            }
            is_at_start = start > at || is_at_start && c.is_whitespace();
        }
    }
}
