//! When an item was built, going by its status and its `implementations`.

use super::config::Config;
use super::item::Item;
use super::time::{NoTime, Utc};
use crate::syntax::Node;

fn implementations(item: &Item) -> impl DoubleEndedIterator<Item = &Node> {
    item.field("implementations").items().iter().filter(|entry| entry.as_map().is_some())
}

/// The time of an entry that records a build. One that is withdrawn records the end of one.
fn build_time(entry: &Node) -> Option<&Node> {
    let is_withdrawn = entry.get("withdrawn").is_some_and(|flag| flag.is_truthy());
    entry.get("at").filter(|at| at.is_truthy() && !is_withdrawn)
}

/// When an item that is in a built status last entered one.
pub(super) fn last_built(config: &Config, item: &Item) -> Result<Option<Utc>, NoTime> {
    if !config.built_statuses.contains(&item.status) {
        return Ok(None);
    }
    implementations(item).next_back().and_then(build_time).map_or(Ok(None), Utc::read)
}

/// Whether an item is built, and was so before the graph was laid over the existing work.
pub(super) fn is_adopted(config: &Config, item: &Item) -> Result<bool, NoTime> {
    let Some(adopted) = config.adopted.filter(|_| config.built_statuses.contains(&item.status))
    else {
        return Ok(false);
    };
    let first = implementations(item).find_map(build_time).map_or(Ok(None), Utc::read)?;
    Ok(first.is_some_and(|first| first <= adopted))
}
