//! Fixes that change the structure of a YAML composition. They follow the file's own layout, and
//! keep its comments. Where the layout is too unusual to edit safely, there is no fix.

use std::path::Path;

use crate::model::{Change, Fix};
use crate::syntax::{Entry, Node, Style, yaml};
use crate::text::{Span, TextEdit, line_at, line_ending, lines};

pub(super) enum SequenceEntry<'a> {
    Parallel(Vec<&'a str>),
    After(Vec<&'a str>, Vec<&'a str>),
}

impl std::fmt::Display for SequenceEntry<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let side = |ids: &[&str]| match ids {
            [only] => (*only).to_owned(),
            _ => format!("[{}]", ids.join(", ")),
        };
        match self {
            Self::Parallel(ids) => {
                let ids: Vec<_> = ids.iter().map(|id| yaml::quoted_if_needed(id)).collect();
                write!(f, "parallel: [{}]", ids.join(", "))
            }
            Self::After(first, then) => {
                let value = serde_json::Value::from(format!("{} -> {}", side(first), side(then)));
                write!(f, "after: {value}")
            }
        }
    }
}

pub(super) struct Editor<'a> {
    path: &'a Path,
    text: &'a str,
    tree: &'a Node,
}

impl<'a> Editor<'a> {
    pub(super) fn new(path: &'a Path, text: &'a str, tree: &'a Node) -> Self {
        Self { path, text, tree }
    }

    pub(super) fn add_to_sequence(&self, entries: &[SequenceEntry]) -> Option<Fix> {
        let items: Vec<_> = entries.iter().map(ToString::to_string).collect();
        let edit = self.append(self.tree, "sequence", &items)?;
        Some(self.fix(format!("Add `{}`", items.join("`, `")), vec![edit]))
    }

    /// Replaces the sequence entry that holds `inside`.
    pub(super) fn replace_in_sequence(
        &self,
        inside: Span,
        entries: &[SequenceEntry],
    ) -> Option<Fix> {
        let list = self.tree.get("sequence")?;
        let [old] = list.items().iter().find(|item| item.span.meets(inside))?.entries() else {
            return None;
        };
        let items: Vec<_> = entries.iter().map(ToString::to_string).collect();
        let span = entry_span(old);
        let mut edits = vec![TextEdit::replace(span, items.first()?)];
        if items.len() > 1 {
            edits.push(self.append(self.tree, "sequence", &items[1..])?);
        }
        let title = format!("Add `{}` in place of running them in parallel", items.last()?);
        (!span.of(self.text).contains('#')).then(|| self.fix(title, edits))
    }

    pub(super) fn remove_behavior(&self, behavior: Span) -> Option<Fix> {
        let edits = self.removals(self.tree.get("behaviors")?, &[behavior])?;
        (!edits.is_empty()).then(|| self.fix("Remove the repeat".to_owned(), edits))
    }

    /// Moves the agents' copies of a behaviour to the composition level, in place of `replaced`.
    pub(super) fn hoist(&self, copies: &[Span], replaced: Option<Span>) -> Option<Fix> {
        let levels = self.tree.get("behaviors")?;
        let own = levels.entry("agent_specific")?;
        let source =
            self.spelling(&own.value, *copies.first()?).filter(|s| !s.contains(['\r', '\n']))?;
        let title = format!("Hoist `{}` to the composition level", copies[0].of(self.text));
        let spelled = source.to_owned();
        let mut edits = Vec::new();
        match (levels.get("composition"), replaced) {
            (Some(shared), Some(old)) => {
                let old = self.spelling(shared, old)?;
                let new = if shared.style == Style::Flow { in_brackets(source) } else { spelled };
                edits.push(TextEdit::replace(super::word::range_in(self.text, old).into(), new));
            }
            (Some(_), None) => edits.push(self.append(levels, "composition", &[spelled])?),
            (None, _) if is_emptied(&own.value, copies) && !self.has_comments(own) => {
                let new = format!("composition: [{}]", in_brackets(source));
                return Some(self.fix(title, vec![TextEdit::replace(entry_span(own), new)]));
            }
            (None, _) => {
                let (start, indent) =
                    (own.key.outer_span().start(), self.column(own.key.outer_span()));
                let gap = if levels.style == Style::Flow { ", ".into() } else { self.line(indent) };
                let new = format!("composition: [{}]{gap}", in_brackets(source));
                edits.push(TextEdit::insert(start, new));
                edits.extend(self.removals(&own.value, copies)?);
                return Some(self.fix(title, edits));
            }
        }
        edits.extend(self.removals(levels, copies)?);
        Some(self.fix(title, edits))
    }

    fn fix(&self, title: String, edits: Vec<TextEdit>) -> Fix {
        let change = |edit| Change::Edit { path: self.path.to_owned(), edit };
        Fix::new(title, edits.into_iter().map(change).collect())
    }

    fn has_comments(&self, entry: &Entry) -> bool {
        entry_span(entry).of(self.text).contains('#')
    }

    /// The text of the list entry, somewhere below `node`, that is just this behaviour.
    fn spelling(&self, node: &Node, behavior: Span) -> Option<&'a str> {
        match node.items().iter().find(|item| is_only(item, behavior)) {
            Some(item) => Some(item.outer_span().of(self.text)),
            None => node.entries().iter().find_map(|entry| self.spelling(&entry.value, behavior)),
        }
    }

    fn column(&self, span: Span) -> usize {
        span.start() - line_at(self.text, span.start()).start()
    }

    /// A line break and the indentation of the next line.
    fn line(&self, indent: usize) -> String {
        format!("{}{:indent$}", line_ending(self.text), "")
    }

    /// Adds items to the list under a key of `map`, making the list or the key if need be.
    fn append(&self, map: &Node, key: &str, items: &[String]) -> Option<TextEdit> {
        let inline = items.iter().map(|item| in_brackets(item)).collect::<Vec<_>>().join(", ");
        let block = |indent| -> String {
            items.iter().map(|item| format!("{}- {item}", self.line(indent))).collect()
        };
        let after_line =
            |span: Span, new| TextEdit::insert(line_at(self.text, span.end()).end(), new);
        let Some(entry) = map.entry(key) else {
            let last = map.entries().iter().map(entry_span).max_by_key(|span| span.end())?;
            if map.style == Style::Flow {
                return Some(TextEdit::insert(last.end(), format!(", {key}: [{inline}]")));
            }
            let indent = self.column(last);
            return Some(after_line(
                map.span,
                format!("{}{key}:{}", self.line(indent), block(indent + 2)),
            ));
        };
        let list = &entry.value;
        if !map.span.meets(list.span) || list.span.start() < entry.key.span.end() {
            return None;
        }
        match (list.as_list(), list.style) {
            (Some([]), _) => Some(TextEdit::replace(list.span, format!("[{inline}]"))),
            (Some([.., last]), Style::Flow) => {
                let is_own = list.span.meets(last.span);
                is_own.then(|| TextEdit::insert(last.outer_span().end(), format!(", {inline}")))
            }
            (Some(_), _) => {
                let is_own = list.span.of(self.text).starts_with('-');
                is_own.then(|| after_line(list.span, block(self.column(list.span))))
            }
            (None, _) if list.is_null() && list.span.is_empty() && map.style == Style::Block => {
                Some(after_line(entry.key.span, block(self.column(entry.key.outer_span()) + 2)))
            }
            (None, _) => None,
        }
    }

    /// Removes behaviours from the lists below `node`, with the keys that are left with nothing.
    fn removals(&self, node: &Node, doomed: &[Span]) -> Option<Vec<TextEdit>> {
        let mut edits = Vec::new();
        let is_doomed = |item: &Node| doomed.iter().any(|&span| is_only(item, span));
        let mut members: Vec<_> =
            node.items().iter().map(|i| (i.outer_span(), is_doomed(i))).collect();
        for entry in node.entries() {
            let goes = is_emptied(&entry.value, doomed) && !self.has_comments(entry);
            if !goes && doomed.iter().any(|span| span.meets(entry.value.span)) {
                edits.extend(self.removals(&entry.value, doomed)?);
            }
            members.push((entry_span(entry), goes));
        }
        let is_in_order = members.windows(2).all(|pair| pair[0].0.end() <= pair[1].0.start());
        let last_kept = members.iter().rposition(|(_, goes)| !goes);
        for (at, &(span, _)) in members.iter().enumerate().filter(|(_, (_, goes))| *goes) {
            let removed = match node.style {
                _ if !is_in_order || !node.span.meets(span) => return None,
                Style::Flow if last_kept.is_some_and(|kept| kept < at) => {
                    Span::new(members[at - 1].0.end(), span.end())
                }
                Style::Flow => {
                    let next =
                        members.get(at + 1).map_or(node.span.end() - 1, |next| next.0.start());
                    Span::new(span.start(), next)
                }
                _ => self.block_member(span)?,
            };
            if node.style == Style::Flow && removed.of(self.text).contains('#') {
                return None;
            }
            edits.push(TextEdit::replace(removed, ""));
        }
        Some(edits)
    }

    /// The lines of a block's member. A comment after it stays, on a line of its own.
    fn block_member(&self, member: Span) -> Option<Span> {
        let (first, last) = (line_at(self.text, member.start()), line_at(self.text, member.end()));
        let lead = self.text[first.start()..member.start()].trim_start();
        let tail = self.text[member.end()..last.end()].trim_start();
        if !matches!(lead.trim_end(), "" | "-") {
            return None;
        }
        if !tail.is_empty() {
            return Some(Span::new(member.start() - lead.len(), last.end() - tail.len()));
        }
        let next = lines(&self.text[last.end()..]).nth(1).map_or(0, Span::start);
        Some(Span::new(first.start(), last.end() + next))
    }
}

fn entry_span(entry: &Entry) -> Span {
    let key = entry.key.outer_span();
    Span::new(key.start(), entry.value.outer_span().end().max(key.end()))
}

/// Whether a list entry holds this behaviour and no other.
fn is_only(item: &Node, behavior: Span) -> bool {
    item.entries().len() <= 1 && item.span.meets(behavior)
}

fn is_emptied(node: &Node, doomed: &[Span]) -> bool {
    let (items, entries) = (node.items(), node.entries());
    (!items.is_empty() || !entries.is_empty())
        && items.iter().all(|item| doomed.iter().any(|&span| is_only(item, span)))
        && entries.iter().all(|entry| is_emptied(&entry.value, doomed))
}

/// How an entry of a block list is written inside brackets, where commas and colons separate.
fn in_brackets(item: &str) -> String {
    let read = yaml::parse(item).root;
    match (read.entries(), read.style, read.as_str()) {
        ([pair], Style::Block, _) => {
            let (key, value) = (pair.key.outer_span().of(item), pair.value.outer_span().of(item));
            format!("{{{}: {}}}", in_brackets(key), in_brackets(value))
        }
        (_, Style::Plain, Some(text)) => yaml::quoted_if_needed(text),
        _ => item.to_owned(),
    }
}
