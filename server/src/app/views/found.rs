//! The search by words over every project of a workspace, as an editor offers it.

use super::item::ItemView;
use super::source::failed_sources;
use crate::ide::matching_items;
use crate::text::excerpt;
use crate::world::World;

pub(crate) struct SearchResult {
    /// The best first.
    pub(crate) items: Vec<FoundItem>,
    /// More items fit than were asked for.
    pub(crate) is_truncated: bool,
    /// The sources that could not be searched.
    pub(crate) failed_sources: Vec<String>,
}

pub(crate) struct FoundItem {
    pub(crate) item: ItemView,
    pub(crate) is_dead: bool,
    /// The part of its text where the words are.
    pub(crate) excerpt: String,
}

pub(crate) fn search_workspace(world: &World, words: &str, limit: usize) -> SearchResult {
    let found = matching_items(world, words, limit + 1);
    let items = found.iter().take(limit).map(|&(graph, member)| {
        let item = ItemView::new(graph, member);
        FoundItem { excerpt: excerpt(&item.text, words), is_dead: graph.is_dead(member), item }
    });
    SearchResult {
        items: items.collect(),
        is_truncated: found.len() > limit,
        failed_sources: failed_sources(world),
    }
}
