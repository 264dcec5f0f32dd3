//! One file that artifacts are built from: a template, or a project's own fragment.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::model::{Audit, FileKind, Files, Location, ReadError};
use crate::syntax::markdown::{Blocks, is_in_code_span};
use crate::syntax::marker::{self, Marker};
use crate::text::{LineIndex, Span, Text, line_at, with_lf};

/// How far around a marker its sentence or code span is looked for.
const MAX_CONTEXT_BYTES: usize = 2000;
/// Markdown is parsed at each keystroke, at about 4 MB a second.
const MAX_PARSED_BYTES: usize = 256 << 10;
/// How many markers in a row may share one text.
const MAX_ADJACENT_MARKERS: usize = 64;

#[derive(Debug)]
pub(crate) struct Fragment {
    pub(crate) path: PathBuf,
    /// What beadloom's reports call it.
    pub(crate) label: String,
    /// If the file could not be read, as much of it as could be.
    pub(crate) text: Text,
    pub(crate) markers: Vec<Marker>,
    pub(super) error: Option<ReadError>,
    structure: OnceLock<Option<Structure>>,
    lines: OnceLock<LineIndex>,
}

#[derive(Debug)]
struct Structure {
    dividers: Vec<Span>,
    code: Vec<Span>,
    paragraphs: Vec<Span>,
    open_fence: Option<Span>,
}

impl Fragment {
    /// `earlier` is what the file held when it was last read. If that still holds, it is not parsed
    /// again.
    pub(super) fn read(
        files: &dyn Files,
        path: &Path,
        label: String,
        earlier: Option<&Arc<Self>>,
    ) -> Arc<Self> {
        let (text, error) = match files.read_through_link(path) {
            Ok(text) => (text, None),
            Err(error) => (error.salvage(), Some(error)),
        };
        let is_current = |earlier: &&Arc<Self>| {
            (&earlier.text, &earlier.error, &earlier.label) == (&text, &error, &label)
                && !earlier.failed_to_parse()
        };
        if let Some(earlier) = earlier.filter(is_current) {
            return earlier.clone();
        }
        let markers = marker::scan(&text);
        let (structure, lines) = Default::default();
        Arc::new(Self { path: path.to_owned(), label, text, markers, error, structure, lines })
    }

    pub(crate) fn location(&self, span: Span) -> Location {
        Location::new(&self.path, span)
    }

    /// Counted from one.
    pub(crate) fn line_number(&self, offset: usize) -> u32 {
        let lines = self.lines.get_or_init(|| LineIndex::new(self.text.body.clone()));
        lines.line_number(offset)
    }

    /// Whether the file could not be read and shows no markers, so that it may have some.
    pub(super) fn may_hide_markers(&self) -> bool {
        self.error.is_some() && self.markers.is_empty()
    }

    /// The prose that a marker introduces, up to the next heading, thematic break or marker.
    ///
    /// Adjacent markers share their prose. A marker inside a line of prose gets that whole line.
    pub(crate) fn prose(&self, index: usize) -> String {
        let text = &*self.text;
        let is_blank = |from: usize, to: usize| text[from..to].trim_start().is_empty();
        let mut last = index;
        while let Some([this, next]) = self.markers.get(last..last + 2)
            && is_blank(this.span.end(), next.span.start())
            && last - index < MAX_ADJACENT_MARKERS
        {
            last += 1;
        }
        let start = self.markers[last].span.end();
        let limit = self.markers.get(last + 1).map_or(text.len(), |next| next.span.start());
        let dividers = self.structure().map_or(&[][..], |structure| &structure.dividers);
        let later = dividers[dividers.partition_point(|span| span.start() < start)..].iter();
        // A heading straight after the marker is the title of its prose.
        let is_title = |at: usize| is_blank(start, at) && text[at..].trim_start().starts_with('#');
        let end =
            later.map(|span| span.start()).take_while(|&at| at < limit).find(|&at| !is_title(at));
        let following = &text[start..end.unwrap_or(limit)];
        with_lf(format!("{}{following}", self.text_before(index)).trim()).into_owned()
    }

    /// The prose before a marker on its line.
    fn text_before(&self, index: usize) -> &str {
        let end = self.markers[index].span.start();
        let previous_end = self.markers[..index].last().map_or(0, |marker| marker.span.end());
        let limit = self.text.floor_char_boundary(end.saturating_sub(MAX_CONTEXT_BYTES));
        let before = &self.text[limit.max(previous_end)..end];
        let line = line_at(before, before.len()).of(before);
        if line.contains(char::is_alphanumeric) { line.trim_end() } else { "" }
    }

    /// Whether a place is in a code block or a code span.
    pub(super) fn is_in_code(&self, offset: usize) -> bool {
        let (text, structure) = (&*self.text, self.structure());
        if structure.is_some_and(|structure| span_containing(&structure.code, offset).is_some()) {
            return true;
        }
        let start = text.floor_char_boundary(offset.saturating_sub(MAX_CONTEXT_BYTES));
        let end = text.floor_char_boundary(offset + MAX_CONTEXT_BYTES);
        // A code span may wrap within its paragraph.
        let paragraph =
            structure.and_then(|structure| span_containing(&structure.paragraphs, offset));
        let own_line = || line_at(&text[start..end], offset - start).shifted(start);
        let around = paragraph.unwrap_or_else(own_line);
        let (start, end) = (start.max(around.start()), end.min(around.end()).max(offset));
        is_in_code_span(&text[start..offset], &text[offset..end])
    }

    /// The marks of a code fence that the file leaves open.
    pub(super) fn open_fence(&self) -> Option<&str> {
        Some(self.structure()?.open_fence?.of(&self.text).trim())
    }

    /// Whether its Markdown was needed, but was too long or too slow to parse.
    pub(super) fn failed_to_parse(&self) -> bool {
        matches!(self.structure.get(), Some(None))
    }

    fn structure(&self) -> Option<&Structure> {
        let read = || {
            if self.text.len() > MAX_PARSED_BYTES {
                return None;
            }
            let blocks = Blocks::parse(&self.text)?;
            Some(Structure {
                dividers: blocks.dividers().collect(),
                code: blocks.code().collect(),
                paragraphs: blocks.paragraphs().collect(),
                open_fence: blocks.open_fence(),
            })
        };
        self.structure.get_or_init(read).as_ref()
    }
}

/// The span that contains `offset`. The spans must be sorted.
fn span_containing(spans: &[Span], offset: usize) -> Option<Span> {
    let begun = &spans[..spans.partition_point(|span| span.start() <= offset)];
    begun.last().copied().filter(|span| offset < span.end())
}

/// The path that the rest of flowline uses for a file: links in its folders are resolved.
pub(super) fn identify(files: &dyn Files, path: &Path) -> PathBuf {
    let parts = path.parent().zip(path.file_name());
    parts.map_or_else(|| path.to_owned(), |(folder, name)| files.resolve(folder).join(name))
}

/// The files at any depth in a folder. Like Python's `rglob`, it follows no link to a folder.
pub(super) fn files_below(files: &Audit<'_>, folder: &Path) -> Vec<PathBuf> {
    let (mut found, mut waiting) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = waiting.pop() {
        for entry in files.entries(&folder) {
            match entry.kind {
                FileKind::File | FileKind::Unknown => found.push(folder.join(entry.name)),
                FileKind::Folder if !entry.is_link => waiting.push(folder.join(entry.name)),
                FileKind::Folder | FileKind::Other | FileKind::BrokenLink => {}
            }
        }
    }
    found.sort();
    found
}
