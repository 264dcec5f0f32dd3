//! Fixes that change the structure of a YAML composition. They follow the file's own layout, and
//! keep its comments. Where the layout is too unusual to edit safely, there is no fix.

use std::path::Path;

use super::composition::Behavior;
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

/// An item of a list, or an entry of a mapping.
struct Child {
    span: Span,
    is_removed: bool,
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
        let span = entry_span(old);
        let mut edits = vec![TextEdit::replace(span, items.first()?)];
        if items.len() > 1 {
            edits.push(self.append(self.tree, "sequence", &items[1..])?);
        }
        let title = format!("Add `{}` in place of running them in parallel", items.last()?);
        (!span.of(self.text).contains('#')).then(|| self.fix(title, edits))
    }

    pub(super) fn remove_behavior(&self, behavior: &Behavior) -> Option<Fix> {
        let edits = self.removals(self.tree.get("behaviors")?, &[behavior.list_item?])?;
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
                (TextEdit::replace(old.list_item?, new), self.removals(levels, &items)?)
            }
            (Some(_), None) => {
                let addition = self.append(levels, "composition", &[source.to_owned()])?;
                (addition, self.removals(levels, &items)?)
            }
            (None, _) if self.can_remove_whole(agent_level, &items) => {
                let new = format!("composition: [{inline}]");
                (TextEdit::replace(entry_span(agent_level), new), Vec::new())
            }
            (None, _) => {
                let key = agent_level.key.outer_span();
                let separator = if levels.style == Style::Flow {
                    ", ".into()
                } else {
                    self.new_line(self.column(key))
                };
                let new = format!("composition: [{inline}]{separator}");
                (TextEdit::insert(key.start(), new), self.removals(&agent_level.value, &items)?)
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

    /// Whether an entry has no comment, and nothing in it but the list items `removed`.
    fn can_remove_whole(&self, entry: &Entry, removed: &[Span]) -> bool {
        has_only(&entry.value, removed) && !entry_span(entry).of(self.text).contains('#')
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
            let last = map.entries().iter().map(entry_span).max_by_key(|span| span.end())?;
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

    /// Removes list items anywhere below `node`, and the keys that would be left empty.
    fn removals(&self, node: &Node, items: &[Span]) -> Option<Vec<TextEdit>> {
        let (mut edits, mut children) = (Vec::new(), Vec::new());
        for span in node.items().iter().map(Node::outer_span) {
            children.push(Child { span, is_removed: items.contains(&span) });
        }
        for entry in node.entries() {
            let is_removed = self.can_remove_whole(entry, items);
            if !is_removed && items.iter().any(|item| item.meets(entry.value.span)) {
                edits.extend(self.removals(&entry.value, items)?);
            }
            children.push(Child { span: entry_span(entry), is_removed });
        }
        // Children that come from an alias are out of order, or outside their parent.
        let is_in_order =
            children.windows(2).all(|pair| pair[0].span.end() <= pair[1].span.start());
        let last_kept = children.iter().rposition(|child| !child.is_removed);
        for (at, &Child { span, .. }) in children.iter().enumerate().filter(|(_, c)| c.is_removed) {
            let removed = match node.style {
                _ if !is_in_order || !node.span.meets(span) => return None,
                // At the end of the brackets it takes the comma before it, and elsewhere the one after.
                Style::Flow if last_kept.is_some_and(|kept| kept < at) => {
                    Span::new(children[at - 1].span.end(), span.end())
                }
                Style::Flow => {
                    let closing_bracket = node.span.end() - 1;
                    let next = children.get(at + 1).map(|next| next.span.start());
                    Span::new(span.start(), next.unwrap_or(closing_bracket))
                }
                _ => self.lines_to_remove(span)?,
            };
            if node.style == Style::Flow && removed.of(self.text).contains('#') {
                return None;
            }
            edits.push(TextEdit::replace(removed, ""));
        }
        Some(edits)
    }

    /// What to delete to remove a member of a block. A comment after it stays, on a line of its own.
    fn lines_to_remove(&self, member: Span) -> Option<Span> {
        let (first, last) = (line_at(self.text, member.start()), line_at(self.text, member.end()));
        let before = self.text[first.start()..member.start()].trim_start();
        let after = self.text[member.end()..last.end()].trim_start();
        if !matches!(before.trim_end(), "" | "-") {
            return None;
        }
        if !after.is_empty() {
            return Some(Span::new(member.start() - before.len(), last.end() - after.len()));
        }
        let next = lines(&self.text[last.end()..]).nth(1).map_or(0, Span::start);
        Some(Span::new(first.start(), last.end() + next))
    }
}

fn entry_span(entry: &Entry) -> Span {
    let key = entry.key.outer_span();
    Span::new(key.start(), entry.value.outer_span().end().max(key.end()))
}

/// Whether `node` has some of the list items `wanted` below it, and nothing else.
fn has_only(node: &Node, wanted: &[Span]) -> bool {
    let (items, entries) = (node.items(), node.entries());
    (!items.is_empty() || !entries.is_empty())
        && items.iter().all(|item| wanted.contains(&item.outer_span()))
        && entries.iter().all(|entry| has_only(&entry.value, wanted))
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
