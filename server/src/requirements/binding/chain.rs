//! Forms a project's schema, by way of each project up its chain of schema sources.

use std::path::Path;
use std::sync::Arc;

use super::Source;
use super::binder::{Binder, MAX_LEVELS};
use crate::requirements::config::{Config, SchemaSource, SourceEntry};

impl Binder<'_> {
    /// Gives the formed configuration of the tree at `root`.
    ///
    /// A project that `is_fetched` may not have a `path` source, so it cannot follow one either.
    pub(super) fn form(&mut self, root: &Arc<Path>, mut is_fetched: bool) -> Arc<Config> {
        let mut followers: Vec<Arc<Path>> = Vec::new();
        let mut next = root.clone();
        let mut source = loop {
            let config = self.config_at(&next);
            let Some(declaration) = config.followed() else {
                break SchemaSource::Formed(config);
            };
            if let Some(first) = followers.iter().position(|follower| *follower == next) {
                for on_cycle in followers.drain(first..) {
                    self.store.tree(self.files, &on_cycle).follow(SchemaSource::Cycle);
                }
                break SchemaSource::Formed(self.config_at(&next));
            }
            followers.push(next);
            let is_allowed =
                followers.len() <= MAX_LEVELS && (!is_fetched || declaration.pin().is_some());
            match is_allowed.then(|| self.locate_quietly(&config, declaration)).flatten() {
                Some(found) => (next, is_fetched) = (found, declaration.pin().is_some()),
                None => break SchemaSource::Unavailable,
            }
        };
        for follower in followers.iter().rev() {
            self.store.tree(self.files, follower).follow(source);
            source = SchemaSource::Formed(self.config_at(follower));
        }
        let config = self.config_at(root);
        self.bindings.formed.push(config.clone());
        config
    }

    fn config_at(&mut self, root: &Path) -> Arc<Config> {
        self.store.tree(self.files, root).config.clone()
    }

    /// A schema source is also an ordinary one, whose faults are reported when it is bound.
    fn locate_quietly(&mut self, config: &Config, declaration: &SourceEntry) -> Option<Arc<Path>> {
        let mut quiet = Binder::new(self.files, self.store);
        let root = quiet.locate(&Source::direct(config, declaration));
        self.bindings.pins.append(&mut quiet.bindings.pins);
        self.bindings.consulted.append(&mut quiet.bindings.consulted);
        root
    }
}
