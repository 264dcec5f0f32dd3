//! Reads a Markdown file's front matter, and the header of a bundle's or an agent's file.

use std::path::Path;

use crate::model::codes::TOO_LARGE;
use crate::model::{Files, Finding};
use crate::syntax::{Node, yaml};
use crate::text::{Text, lines};

pub(super) struct FrontMatter {
    /// Where the YAML ends, before the closing `---`.
    yaml_end: usize,
    pub(super) body_start: usize,
}

pub(super) fn front_matter(text: &str) -> Option<FrontMatter> {
    let mut lines = lines(text);
    lines.next().filter(|line| line.of(text).trim_end() == "---")?;
    let close = lines.find(|line| matches!(line.of(text).trim_end(), "---" | "..."))?;
    Some(FrontMatter { yaml_end: close.start(), body_start: close.end() })
}

/// The front matter as a tree, with spans in the whole file. Null if there is none.
pub(super) fn parse_front_matter(text: &str) -> Node {
    front_matter(text).map(|front| yaml::parse(&text[..front.yaml_end]).root).unwrap_or_default()
}

/// The YAML of a file: all of it, or a Markdown file's front matter.
pub(crate) fn header_text<'a>(path: &Path, text: &'a str) -> &'a str {
    if path.extension().is_some_and(|extension| extension == "md") {
        &text[..front_matter(text).map_or(0, |front| front.yaml_end)]
    } else {
        text
    }
}

/// What a bundle's or an agent's file declares: its YAML, or a Markdown file's front matter.
pub(crate) struct Header {
    pub(crate) text: Text,
    pub(crate) root: Node,
    /// Set if the file is too large. Other errors in it are left to the tool that owns it.
    pub(crate) refusal: Option<Finding>,
}

impl Header {
    pub(crate) fn read(files: &dyn Files, path: &Path) -> Self {
        let (text, read_error) = match files.read(path) {
            Ok(text) => (text, None),
            Err(error) => (error.salvage(), Some(error.finding())),
        };
        let document = yaml::parse(header_text(path, &text));
        let error = read_error.or(document.error.as_ref().map(Finding::from));
        Self { text, root: document.root, refusal: error.filter(|error| error.rule == TOO_LARGE) }
    }

    /// The value of a key under `section`, or else at the top.
    pub(crate) fn get(&self, section: &str, key: &str) -> Option<&Node> {
        self.root.at(&[section, key]).or(self.root.get(key)).filter(|node| !node.is_null())
    }
}
