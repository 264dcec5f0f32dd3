//! A configuration while its schema is being formed, as a TOML tree that grows.

use super::file::ConfigFile;
use crate::model::Finding;
use crate::syntax::{Entry, Node, Value};
use crate::text::Span;

pub(super) struct Draft {
    pub(super) document: Node,
    /// Where findings on added values are placed: at `schema = true`, else at the top of the file.
    pub(super) anchor: Span,
    pub(super) findings: Vec<Finding>,
    /// The top-level tables that may lack something.
    pub(super) damaged: Vec<&'static str>,
}

impl Draft {
    pub(super) fn new(file: &ConfigFile, anchor: Span) -> Self {
        let (document, damaged) = (file.root.clone(), file.damaged.clone());
        Self { document, anchor, findings: Vec::new(), damaged }
    }

    /// A value that the file does not hold.
    pub(super) fn node(&self, value: &Value) -> Node {
        let value = match value {
            Value::List(items) => Value::List(items.iter().map(|item| self.node(item)).collect()),
            Value::Map(entries) => {
                let place = |Entry { key, value }: &Entry| Entry {
                    key: self.node(key),
                    value: self.node(value),
                };
                Value::Map(entries.iter().map(place).collect())
            }
            scalar => scalar.clone(),
        };
        Node::new(value, self.anchor)
    }

    /// Sets the value at these keys, and makes the tables on the way.
    ///
    /// If the file has something else where one of those tables belongs, that stays, to be refused.
    pub(super) fn set(&mut self, keys: &[&str], value: Node) {
        let mut node = &mut self.document;
        for &key in keys {
            let Value::Map(entries) = &mut node.value else { return };
            let index = entries.iter().position(|entry| entry.name() == key).unwrap_or_else(|| {
                let key = Node::new(Value::string(key), self.anchor);
                let entry = Entry { key, value: Node::new(Value::Map([].into()), self.anchor) };
                *entries = std::mem::take(entries).into_iter().chain([entry]).collect();
                entries.len() - 1
            });
            node = &mut entries[index].value;
        }
        *node = value;
    }

    /// Adds the names that a list lacks, and makes the list if there is none.
    pub(super) fn append<'a>(&mut self, keys: &[&str], names: impl Iterator<Item = &'a str>) {
        self.edit_list(keys, |draft, list| {
            for name in names.map(|name| draft.node(&Value::string(name))) {
                if !list.contains(&name) {
                    list.push(name);
                }
            }
        });
    }

    /// Puts members at the head of a list. The file's own follow, unless they repeat one.
    pub(super) fn prepend(&mut self, keys: &[&str], members: &[Node]) {
        self.edit_list(keys, |draft, list| {
            list.retain(|own| !members.contains(own));
            list.splice(..0, members.iter().map(|member| draft.node(member)));
        });
    }

    /// A value that is not a list stays as it is, to be refused.
    fn edit_list(&mut self, keys: &[&str], edit: impl FnOnce(&Self, &mut Vec<Node>)) {
        let written = self.document.at(keys).cloned();
        let mut node = written.unwrap_or_else(|| self.node(&Value::List([].into())));
        let Some(mut list) = node.as_list().map(<[Node]>::to_vec) else { return };
        edit(self, &mut list);
        node.value = Value::List(list.into());
        self.set(keys, node);
    }
}
