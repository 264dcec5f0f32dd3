//! Fixes that change the structure of a YAML composition. They follow the file's own layout, and
//! keep its comments. Where the layout is too unusual to edit safely, there is no fix.

use std::path::Path;

use super::composition::Behavior;
use crate::model::{Change, Fix};
use crate::syntax::{Entry, Node, Style, yaml};
use crate::text::{Span, TextEdit, line_at, line_ending};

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

    /// Replaces one item of `sequence` by the first of `entries`, and appends the rest.
    pub(super) fn replace_in_sequence(
        &self,
        list_index: usize,
        entries: &[SequenceEntry],
    ) -> Option<Fix> {
        let list = self.tree.get("sequence")?;
        let [old] = list.items().get(list_index)?.entries() else {
            return None;
        };
        let items: Vec<_> = entries.iter().map(ToString::to_string).collect();
        let span = old.span();
        let mut edits = vec![TextEdit::replace(span, items.first()?)];
        if items.len() > 1 {
            edits.push(self.append(self.tree, "sequence", &items[1..])?);
        }
        let title = format!("Add `{}` in place of running them in parallel", items.last()?);
        (!span.of(self.text).contains('#')).then(|| self.fix(title, edits))
    }

    pub(super) fn remove_behavior(&self, behavior: &Behavior) -> Option<Fix> {
        let edits = yaml::removals(self.text, self.tree.get("behaviors")?, &[behavior.list_item?])?;
        (!edits.is_empty()).then(|| self.fix("Remove the repeat".to_owned(), edits))
    }

    pub(super) fn may_have_anchors_in_behaviors(&self) -> bool {
        self.tree.get("behaviors").is_some_and(|node| node.span.of(self.text).contains('&'))
    }

    /// Moves the agents' copies of a behaviour to the composition level, in place of `replaced`.
    pub(super) fn hoist(&self, copies: &[&Behavior], replaced: Option<&Behavior>) -> Option<Fix> {
        let levels = self.tree.get("behaviors")?;
        let agent_level = levels.entry("agent_specific")?;
        let first = copies.first()?;
        let source = first.list_item?.of(self.text);
        if source.contains(['\r', '\n']) {
            return None;
        }
        let items: Vec<_> = copies.iter().filter_map(|copy| copy.list_item).collect();
        let inline = in_brackets(source);
        let (addition, removals) = match (levels.get("composition"), replaced) {
            (Some(list), Some(old)) => {
                let new = if list.style == Style::Flow { &inline } else { source };
                (TextEdit::replace(old.list_item?, new), yaml::removals(self.text, levels, &items)?)
            }
            (Some(_), None) => {
                let addition = self.append(levels, "composition", &[source.to_owned()])?;
                (addition, yaml::removals(self.text, levels, &items)?)
            }
            (None, _) if yaml::can_remove_whole(self.text, agent_level, &items) => {
                let new = format!("composition: [{inline}]");
                (TextEdit::replace(agent_level.span(), new), Vec::new())
            }
            (None, _) => {
                let key = agent_level.key.outer_span();
                let separator = if levels.style == Style::Flow {
                    ", ".into()
                } else {
                    self.new_line(self.column(key))
                };
                let new = format!("composition: [{inline}]{separator}");
                (
                    TextEdit::insert(key.start(), new),
                    yaml::removals(self.text, &agent_level.value, &items)?,
                )
            }
        };
        let title =
            format!("Hoist `{}` to the composition level", first.written.span.of(self.text));
        Some(self.fix(title, std::iter::once(addition).chain(removals).collect()))
    }

    fn fix(&self, title: String, edits: Vec<TextEdit>) -> Fix {
        let change = |edit| Change::Edit { path: self.path.to_owned(), edit };
        Fix::new(title, edits.into_iter().map(change).collect())
    }

    fn column(&self, span: Span) -> usize {
        span.start() - line_at(self.text, span.start()).start()
    }

    /// A line break and the indentation of the next line.
    fn new_line(&self, indent: usize) -> String {
        format!("{}{:indent$}", line_ending(self.text), "")
    }

    /// Adds items to the list under a key of `map`, creating the list or the key if needed.
    fn append(&self, map: &Node, key: &str, items: &[String]) -> Option<TextEdit> {
        let inline = items.iter().map(|item| in_brackets(item)).collect::<Vec<_>>().join(", ");
        let block = |indent| -> String {
            items.iter().map(|item| format!("{}- {item}", self.new_line(indent))).collect()
        };
        let after_line =
            |span: Span, new| TextEdit::insert(line_at(self.text, span.end()).end(), new);
        let Some(entry) = map.entry(key) else {
            let last = map.entries().iter().map(Entry::span).max_by_key(|span| span.end())?;
            if map.style == Style::Flow {
                return Some(TextEdit::insert(last.end(), format!(", {key}: [{inline}]")));
            }
            let indent = self.column(last);
            return Some(after_line(
                map.span,
                format!("{}{key}:{}", self.new_line(indent), block(indent + 2)),
            ));
        };
        let list = &entry.value;
        // A list that is written elsewhere comes from an alias, so others may share it.
        if !map.span.meets(list.span) || list.span.start() < entry.key.span.end() {
            return None;
        }
        match (list.as_list(), list.style) {
            (Some([]), _) => Some(TextEdit::replace(list.span, format!("[{inline}]"))),
            (Some([.., last]), Style::Flow) => {
                let is_written_here = list.span.meets(last.span);
                is_written_here
                    .then(|| TextEdit::insert(last.outer_span().end(), format!(", {inline}")))
            }
            (Some(_), _) => {
                let is_written_here = list.span.of(self.text).starts_with('-');
                is_written_here.then(|| after_line(list.span, block(self.column(list.span))))
            }
            (None, _) if list.is_null() && list.span.is_empty() && map.style == Style::Block => {
                Some(after_line(entry.key.span, block(self.column(entry.key.outer_span()) + 2)))
            }
            (None, _) => None,
        }
    }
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
