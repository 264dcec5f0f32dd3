//! Editor features for requirement graphs.

mod code;
mod complete;
mod create;
mod definition;
mod fix;
mod hierarchy;
mod hints;
mod hover;
mod nearest;
mod relink;
mod rename;
mod renumber;
mod retarget;
mod stamp;
mod suspect;
#[cfg(test)]
mod tests;

pub(super) use complete::complete;
pub(crate) use complete::ref_at;
pub(super) use definition::definition;
pub(super) use fix::{actions, fixes, safe_fix};
pub(crate) use hierarchy::{
    Node, calls, item_symbols, matching_items, prepare_hierarchy, traced_item,
};
pub(crate) use hints::{incoming_counts, inlay_hints};
pub(super) use hover::hover;
pub(crate) use relink::{NewTarget, Relink, relink};
pub(super) use rename::check_namespace;
pub(crate) use suspect::{DiffStyle, suspect_link};
