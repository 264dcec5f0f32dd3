//! Splits Markdown into a flat list of headings, list items and paragraphs, without code or comments.
//!
//! It reads by lines because a `Label:` line starts a field even in the middle of a paragraph,
//! and because it has to be quick enough to run on every Markdown file.

use super::vocabulary::labelled;
use crate::idd::forms::header::front_matter;
use crate::idd::names::range_in;
use crate::text::lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Heading(usize),
    Bullet,
    Numbered(u32),
    Paragraph,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Block<'a> {
    pub(super) kind: Kind,
    pub(super) indent: usize,
    /// A slice of the file, without the marker, and with any lines that it wraps onto.
    pub(super) text: &'a str,
}

impl Block<'_> {
    pub(super) fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Bullet | Kind::Numbered(_))
    }

    pub(super) fn level(&self) -> Option<usize> {
        if let Kind::Heading(level) = self.kind { Some(level) } else { None }
    }
}

pub(super) fn blocks(text: &str) -> Vec<Block<'_>> {
    let body = &text[front_matter(text).map_or(0, |front| front.body_start)..];
    let (mut blocks, mut hidden) = (Vec::<Block>::new(), Hidden::No);
    // Whether the next line may continue the last block.
    let mut is_open = false;
    for line in lines(body).map(|line| line.of(body)) {
        let block = hidden.visible(line).and_then(block_of);
        let last = blocks.last_mut().filter(|_| is_open);
        is_open = false;
        let Some(block) = block else { continue };
        let is_rule = |sign| block.kind == Kind::Paragraph && block.text.chars().all(|c| c == sign);
        match last {
            Some(last) if last.kind == Kind::Paragraph && (is_rule('=') || is_rule('-')) => {
                last.kind = Kind::Heading(if is_rule('=') { 1 } else { 2 });
                continue;
            }
            _ if is_rule('-') || is_rule('*') || is_rule('_') => continue,
            Some(last) if block.kind == Kind::Paragraph && labelled(block.text).is_none() => {
                last.text = &text[range_in(text, last.text).start..range_in(text, block.text).end];
            }
            _ => blocks.push(block),
        }
        is_open = block.level().is_none();
    }
    blocks
}

fn block_of(line: &str) -> Option<Block<'_>> {
    let content = line.trim();
    let margin = &line[..line.len() - line.trim_start().len()];
    let indent = margin.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
    let (marker, rest) = content.split_at(content.find([' ', '\t']).unwrap_or(content.len()));
    let (kind, text) = match marker {
        "" => return None,
        "-" | "*" | "+" => (Kind::Bullet, without_checkbox(rest)),
        // IDD's summary marks each success criterion like this, with no bullet.
        _ if without_checkbox(content) != content => (Kind::Bullet, without_checkbox(content)),
        _ if indent < 4 && marker.len() <= 6 && marker.bytes().all(|byte| byte == b'#') => (
            Kind::Heading(marker.len()),
            rest.strip_suffix('#').map_or(rest, without_closing_marks),
        ),
        _ => match marker.strip_suffix(['.', ')']).and_then(|number| number.parse().ok()) {
            Some(number) => (Kind::Numbered(number), without_checkbox(rest)),
            None => (Kind::Paragraph, content),
        },
    };
    Some(Block { kind, indent, text: text.trim() })
}

fn without_checkbox(item: &str) -> &str {
    let item = item.trim_start();
    ["[ ] ", "[x] ", "[X] ", "[-] ", "[?] "]
        .iter()
        .find_map(|mark| item.strip_prefix(mark))
        .unwrap_or(item)
}

fn without_closing_marks(heading: &str) -> &str {
    heading.trim_end_matches('#')
}

/// Whether the scan is inside a code fence or a comment, which are not part of the composition.
enum Hidden<'a> {
    No,
    Fence(&'a str),
    Comment,
}

impl<'a> Hidden<'a> {
    /// The part of a line that is neither code nor comment.
    fn visible(&mut self, line: &'a str) -> Option<&'a str> {
        match *self {
            Self::Fence(open) => {
                let close = line.trim();
                if close.starts_with(open) && close.trim_start_matches(&open[..1]).is_empty() {
                    *self = Self::No;
                }
                None
            }
            Self::Comment => {
                if line.contains("-->") {
                    *self = Self::No;
                }
                None
            }
            Self::No => {
                if let Some(open) = opening_fence(line) {
                    *self = Self::Fence(open);
                    return None;
                }
                let Some((before, comment)) = line.split_once("<!--") else { return Some(line) };
                if before.matches('`').count() % 2 == 1 {
                    return Some(line);
                }
                if !comment.contains("-->") {
                    *self = Self::Comment;
                }
                Some(before)
            }
        }
    }
}

fn opening_fence(line: &str) -> Option<&str> {
    let content = block_of(line).filter(|block| block.level().is_none())?.text;
    let sign = content.chars().next().filter(|sign| matches!(sign, '`' | '~'))?;
    let (fence, info) = content.split_at(content.len() - content.trim_start_matches(sign).len());
    (fence.len() >= 3 && !(sign == '`' && info.contains('`'))).then_some(fence)
}
