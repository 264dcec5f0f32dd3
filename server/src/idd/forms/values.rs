//! Turns YAML values into text and behaviours, for compositions and agents' files alike.

use crate::idd::composition::Behavior;
use crate::idd::names::SpannedText;
use crate::syntax::{Entry, Node};
use crate::text::Span;

/// A scalar as its author wrote it: `1.10` and `off` are not turned into `1.1` and `False`.
pub(crate) fn as_written(node: &Node, source: &str) -> SpannedText {
    let text = node.as_str().unwrap_or(node.span.of(source)).trim();
    SpannedText { text: text.into(), span: node.span.trimmed(source) }
}

/// The behaviours in one item of a list: a sentence, or each `topic: value` of a mapping.
pub(crate) fn behaviors_in(item: &Node, source: &str) -> Vec<Behavior> {
    if item.is_collection() {
        let pairs = item.entries().iter().filter(|entry| !entry.value.is_collection());
        return pairs.map(|pair| behavior_of_pair(pair, source)).collect();
    }
    let sentence = as_written(item, source);
    if item.is_null() || sentence.text.is_empty() {
        return Vec::new();
    }
    vec![Behavior::from_text(sentence)]
}

fn behavior_of_pair(pair: &Entry, source: &str) -> Behavior {
    let (topic, value) = (as_written(&pair.key, source), as_written(&pair.value, source));
    if value.text.is_empty() {
        return Behavior::from_text(topic);
    }
    let span = Span::new(pair.key.outer_span().start(), pair.value.outer_span().end());
    Behavior::from_pair(&topic, &value, &pair.value, span.cover(topic.span))
}

/// The items of a list, or else the value itself.
pub(crate) fn one_or_more(node: &Node) -> &[Node] {
    node.as_list().unwrap_or(std::slice::from_ref(node))
}

/// The texts in a list, or the one that stands for a list of one.
pub(crate) fn texts_in(node: &Node, source: &str) -> Vec<SpannedText> {
    let scalars = one_or_more(node).iter().filter(|item| !item.is_collection() && !item.is_null());
    scalars.map(|item| as_written(item, source)).filter(|item| !item.text.is_empty()).collect()
}
