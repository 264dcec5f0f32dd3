//! The registers that a standard declares `exactly_one`, whose item any condition may read.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::config::Config;
use super::config::standard::prefix_of;
use super::graph::{Graph, LOCAL, Member};
use super::tree::ItemChange;
use crate::syntax::Value;

/// By prefix: how many live items there are, and the attributes of the item if there is one only.
#[derive(Default, PartialEq)]
pub(super) struct Singles(FxHashMap<SmolStr, (usize, Value)>);

impl Singles {
    pub(super) fn new(graph: &Graph) -> Self {
        let registers = graph.config.standard.in_force.registers.iter();
        let single = registers.filter(|register| register.has_exactly_one);
        let mut by_prefix: FxHashMap<_, _> =
            single.map(|register| (register.prefix.clone(), (0, Value::Null))).collect();
        if !by_prefix.is_empty() {
            for member in graph.items().filter(|member| is_live_and_own(&graph.config, member)) {
                let Some((count, attrs)) = by_prefix.get_mut(prefix_of(&member.item.uid)) else {
                    continue;
                };
                *count += 1;
                *attrs = if *count == 1 { member.item.field("attrs").clone() } else { Value::Null };
            }
        }
        Self(by_prefix)
    }

    pub(super) fn is_changed_by(&self, change: &ItemChange) -> bool {
        change.old.iter().chain(&change.new).any(|item| self.0.contains_key(prefix_of(&item.uid)))
    }

    pub(super) fn count(&self, prefix: &str) -> Option<usize> {
        self.0.get(prefix).map(|(count, _)| *count)
    }

    pub(super) fn attributes(&self, prefix: &str) -> Option<&Value> {
        self.0.get(prefix).map(|(_, attributes)| attributes)
    }
}

/// Whether declarations apply to an item.
pub(super) fn is_live_and_own(config: &Config, member: &Member) -> bool {
    let item = &member.item;
    member.scope == LOCAL && !config.is_dead(&item.status) && item.field("deleted").is_null()
}
