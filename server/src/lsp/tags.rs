//! The tags that origins have listed. Clients ask for completions at every letter, so the answer is
//! kept for a while, and so is a failure.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

/// How long it may take until a new tag is offered.
const LIFETIME: Duration = Duration::from_secs(300);

/// The first request fills it, and those that come meanwhile wait for that.
pub(super) type Tags = Arc<OnceLock<Vec<String>>>;

#[derive(Default)]
pub(super) struct TagCache(FxHashMap<String, (Instant, Tags)>);

impl TagCache {
    pub(super) fn of(&mut self, url: &str) -> Tags {
        self.0.retain(|_, (asked, _)| asked.elapsed() < LIFETIME);
        let (_, tags) =
            self.0.entry(url.to_owned()).or_insert_with(|| (Instant::now(), Tags::default()));
        tags.clone()
    }
}
