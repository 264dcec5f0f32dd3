//! Text and positions in it. This module knows no file format and no protocol.

mod buffer;
pub(crate) mod credentials;
mod decode;
mod diff;
mod edit;
pub(crate) mod escape;
mod excerpt;
mod lines;
mod plain;
mod snippet;
mod span;
mod words;

pub(crate) use buffer::Buffer;
pub(crate) use decode::{Misencoded, Text};
pub(crate) use diff::{DiffKind, abridged, markdown_diff, unified_diff, word_diff};
pub(crate) use edit::{TextEdit, line_ending, with_lf, with_line_ending};
pub(crate) use excerpt::excerpt;
pub(crate) use lines::{Encoding, LineIndex, Position, line_at, lines};
pub(crate) use plain::without_markdown;
pub(crate) use snippet::expanded_snippet;
pub(crate) use span::Span;
pub(crate) use words::{
    counted, did_you_mean, has_one_near_name, joins_words, listed, nearest, shortened,
};
