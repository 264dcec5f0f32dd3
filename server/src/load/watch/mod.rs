//! Tells of changes in the folders that have been looked into. Not all editors can, and none
//! watches outside its root.

mod system;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use dashmap::DashSet;
use notify::event::ModifyKind;
use notify::{ErrorKind, Event, EventKind};

use self::system::{Reach, SystemWatches};

pub(crate) enum DiskEvent {
    Changed(Vec<PathBuf>),
    /// The system dropped events, so that anything may have changed.
    Overflowed,
    /// Some folders cannot be watched, for this reason. It is sent once.
    Degraded(String),
}

pub(crate) struct Watcher {
    system: Mutex<Option<SystemWatches>>,
    shared: Arc<Shared>,
    has_reported_failure: AtomicBool,
}

/// What the reading threads and the watching thread both use.
struct Shared {
    /// The folders whose entries are of interest. It is asked for every file that is read.
    watched: DashSet<OsString>,
    /// Those folders and all above them. When one of these goes, watches end.
    above_watched: DashSet<PathBuf>,
    /// The folders that the system watches with all that is below them.
    trees: DashSet<PathBuf>,
    /// What could not be read. Elsewhere, a change of permissions or times is only noise.
    unreadable: DashSet<PathBuf>,
    sink: Box<dyn Fn(DiskEvent) + Send + Sync>,
}

impl Watcher {
    pub(crate) fn new(sink: impl Fn(DiskEvent) + Send + Sync + 'static) -> Self {
        Self::with_reach(Reach::NATIVE, sink)
    }

    fn with_reach(reach: Reach, sink: impl Fn(DiskEvent) + Send + Sync + 'static) -> Self {
        let (watched, above_watched, trees, unreadable) = Default::default();
        let sink = Box::new(sink);
        let shared = Arc::new(Shared { watched, above_watched, trees, unreadable, sink });
        let listener = shared.clone();
        let system = SystemWatches::new(reach, move |event| match event {
            Ok(event) => listener.take(event),
            Err(error) => tracing::warn!("watching failed: {error}"),
        });
        let this = Self { system: Mutex::default(), shared, has_reported_failure: false.into() };
        Self {
            system: Mutex::new(system.map_err(|error| this.report_failure(&error)).ok()),
            ..this
        }
    }

    /// Names a folder below which many others will be watched, as a workspace's root is.
    pub(crate) fn expect_tree(&self, root: &Path) {
        if let Ok(Some(system)) = self.system.lock().as_deref_mut() {
            system.expected.insert(root.to_owned());
        }
    }

    pub(super) fn is_watching(&self, folder: &Path) -> bool {
        self.shared.is_watching(folder)
    }

    /// Watches a folder. While it does not exist, the nearest one above it tells when it appears.
    pub(crate) fn watch(&self, folder: &Path) {
        if self.is_watching(folder) {
            return;
        }
        let Ok(mut system) = self.system.lock() else { return };
        let Some(system) = system.as_mut() else { return };
        for folder in folder.ancestors().take_while(|folder| !self.is_watching(folder)) {
            // One folder has one watch, whose events would come under whichever name was given last.
            let Ok(real) = dunce::canonicalize(folder) else { continue };
            if !real.is_dir() {
                continue;
            }
            match system.cover(&real, &self.shared.trees) {
                Err(error) if matches!(error.kind, ErrorKind::PathNotFound) => continue,
                Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => {
                    self.report_failure(&error)
                }
                Err(error) => tracing::debug!("cannot watch {}: {error}", folder.display()),
                Ok(()) => {}
            }
            for above in real.ancestors() {
                if !self.shared.above_watched.insert(above.to_owned()) {
                    break;
                }
            }
            self.shared.watched.insert(real.into());
            return;
        }
    }

    /// Reports the next change of permissions at a path that could not be read, or at its folder.
    pub(super) fn watch_permissions(&self, path: &Path) {
        for path in path.ancestors().take(2) {
            self.shared.unreadable.insert(path.to_owned());
            path.parent().into_iter().for_each(|folder| self.watch(folder));
        }
    }

    fn report_failure(&self, error: &notify::Error) {
        if !self.has_reported_failure.swap(true, Ordering::Relaxed) {
            (self.shared.sink)(DiskEvent::Degraded(error.to_string()));
        }
    }
}

impl Shared {
    fn is_watching(&self, folder: &Path) -> bool {
        self.watched.contains(folder.as_os_str())
    }

    fn take(&self, event: Event) {
        if event.need_rescan() {
            self.watched.clear();
            self.trees.clear();
            return (self.sink)(DiskEvent::Overflowed);
        }
        let Event { kind, mut paths, .. } = event;
        paths.retain(|path| self.is_of_interest(kind, path));
        if !paths.is_empty() {
            (self.sink)(DiskEvent::Changed(paths));
        }
    }

    /// It also forgets the watches that the event has ended.
    fn is_of_interest(&self, kind: EventKind, path: &Path) -> bool {
        let is_listed = path.parent().is_some_and(|folder| self.is_watching(folder));
        let is_only_metadata = match kind {
            EventKind::Modify(ModifyKind::Metadata(_)) => true,
            // Windows says this of a folder whenever a file in it changes.
            EventKind::Modify(ModifyKind::Any) => is_listed && path.is_dir(),
            _ => false,
        };
        let is_gone = matches!(kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        let has_ended = match is_only_metadata {
            true => self.unreadable.remove(path).is_some(),
            false => is_gone && self.above_watched.contains(path),
        };
        if has_ended {
            self.watched.retain(|folder| !Path::new(folder).starts_with(path));
            self.above_watched.retain(|folder| !folder.starts_with(path));
            self.trees.retain(|root| !root.starts_with(path));
        }
        has_ended || !is_only_metadata && (is_listed || self.is_watching(path))
    }
}
