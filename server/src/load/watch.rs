//! Watches single folders for changes. Not all editors can, and none watches outside its root.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use dashmap::DashSet;
use notify::event::ModifyKind;
use notify::{
    ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};

pub(crate) enum DiskEvent {
    Changed(Vec<PathBuf>),
    /// The system dropped events, so that anything may have changed.
    Overflowed,
    /// Some folders cannot be watched, for this reason. It is sent once.
    Degraded(String),
}

type Sink = Arc<dyn Fn(DiskEvent) + Send + Sync>;

pub(crate) struct Watcher {
    inner: Mutex<Option<RecommendedWatcher>>,
    /// Asked by every reading thread for every file, and pruned by the watching thread.
    watched: Arc<DashSet<OsString>>,
    /// What could not be read. Elsewhere, a change of permissions or times is only noise.
    unreadable: Arc<DashSet<PathBuf>>,
    sink: Sink,
    has_reported_failure: AtomicBool,
}

impl Watcher {
    pub(crate) fn new(sink: impl Fn(DiskEvent) + Send + Sync + 'static) -> Self {
        let sink: Sink = Arc::new(sink);
        let watched = Arc::<DashSet<OsString>>::default();
        let unreadable = Arc::<DashSet<PathBuf>>::default();
        let on_event = {
            let (sink, watched, unreadable) = (sink.clone(), watched.clone(), unreadable.clone());
            move |event: notify::Result<Event>| match event {
                Ok(event) if event.need_rescan() => {
                    watched.clear();
                    sink(DiskEvent::Overflowed);
                }
                Ok(Event {
                    kind: EventKind::Modify(ModifyKind::Metadata(_)), mut paths, ..
                }) => {
                    paths.retain(|path| unreadable.remove(path).is_some());
                    if !paths.is_empty() {
                        watched.retain(|folder| {
                            !paths.iter().any(|path| Path::new(folder).starts_with(path))
                        });
                        sink(DiskEvent::Changed(paths));
                    }
                }
                Ok(Event { kind, paths, .. }) => {
                    if matches!(kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)))
                    {
                        for gone in paths.iter().filter(|path| watched.contains(path.as_os_str())) {
                            watched.retain(|folder| !Path::new(folder).starts_with(gone));
                        }
                    }
                    sink(DiskEvent::Changed(paths));
                }
                Err(error) => tracing::warn!("watching failed: {error}"),
            }
        };
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let inner = RecommendedWatcher::new(on_event, config);
        let this = Self {
            inner: Mutex::default(),
            watched,
            unreadable,
            sink,
            has_reported_failure: AtomicBool::new(false),
        };
        Self { inner: Mutex::new(inner.map_err(|error| this.report_failure(&error)).ok()), ..this }
    }

    pub(super) fn is_watching(&self, folder: &Path) -> bool {
        self.watched.contains(folder.as_os_str())
    }

    /// Watches a folder. While it does not exist, the nearest one above it tells when it appears.
    pub(crate) fn watch(&self, folder: &Path) {
        if self.is_watching(folder) {
            return;
        }
        let Ok(mut inner) = self.inner.lock() else { return };
        let Some(inner) = inner.as_mut() else { return };
        for folder in folder.ancestors().take_while(|folder| !self.is_watching(folder)) {
            // One folder has one watch, whose events would come under whichever name was given last.
            let Ok(real) = dunce::canonicalize(folder) else { continue };
            if !real.is_dir() {
                continue;
            }
            match inner.watch(&real, RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, ErrorKind::PathNotFound) => continue,
                Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => {
                    self.report_failure(&error)
                }
                Err(error) => tracing::debug!("cannot watch {}: {error}", folder.display()),
                Ok(()) => {}
            }
            self.watched.insert(real.into());
            return;
        }
    }

    /// Reports the next change of permissions at a path that could not be read, or at its folder.
    pub(super) fn watch_permissions(&self, path: &Path) {
        for path in path.ancestors().take(2) {
            self.unreadable.insert(path.to_owned());
            path.parent().into_iter().for_each(|folder| self.watch(folder));
        }
    }

    fn report_failure(&self, error: &notify::Error) {
        if !self.has_reported_failure.swap(true, Ordering::Relaxed) {
            (self.sink)(DiskEvent::Degraded(error.to_string()));
        }
    }
}
