//! What a project's files said at an earlier git revision.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::config::{CONFIG_FILE, Config};
use super::item::Item;
use super::register::{MANIFEST, OLD_MANIFEST};
use crate::model::Behaviour;
use crate::syntax::yaml;
use crate::text::Text;

const DATA_ENDINGS: [&str; 5] = ["yml", "yaml", "json", "md", "txt"];

/// A committed file that had a status.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(super) uid: Option<SmolStr>,
    pub(super) status: SmolStr,
    /// For a file that has not changed, this is the current item, and costs nothing to keep.
    pub(super) item: Arc<Item>,
}

impl Record {
    /// tl tries every committed file as YAML. One that its name marks as code or as binary is never
    /// an item, and there may be far more of those than of items.
    pub(crate) fn may_be_in(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut endings = name.split('.').skip(1).peekable();
        endings.peek().is_none() || endings.any(|ending| DATA_ENDINGS.contains(&ending))
    }

    pub(crate) fn read(path: &Path, bytes: &[u8]) -> Option<Self> {
        memchr::memmem::find(bytes, b"status")?;
        let text = Text::new(&String::from_utf8_lossy(bytes));
        let document = yaml::parse(&text);
        document.root.get("status").filter(|_| document.error.is_none())?;
        // What a record is asked for reads the same under each behaviour.
        Self::of(&Arc::new(Item::read(path.into(), Ok(text), Behaviour::V4)))
    }

    pub(super) fn of(item: &Arc<Item>) -> Option<Self> {
        Some(Self {
            status: item.fields.get("status")?.as_str()?.into(),
            uid: item.field("uid").as_str().map(SmolStr::from),
            item: item.clone(),
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Baseline {
    /// In git's order.
    records: Vec<(Arc<Path>, Record)>,
    by_path: FxHashMap<Arc<Path>, usize>,
    by_uid: FxHashMap<SmolStr, Vec<usize>>,
    /// Only those with a UID.
    by_status: FxHashMap<SmolStr, Vec<usize>>,
    /// The committed files whose objects git lacks, as in a damaged or a partial clone.
    pub(crate) lost: Vec<PathBuf>,
    /// The committed `throughline.toml`.
    pub(crate) config: Option<Text>,
    pub(crate) fork: Fork,
}

/// What the revision has gained since the checked-out branch left it.
#[derive(Debug, Default)]
pub(crate) enum Fork {
    /// The branch holds all of the revision's history.
    #[default]
    None,
    /// The items that came, by UID.
    Gained(FxHashMap<SmolStr, Item>),
    /// git knows no commit that the two share, as in a shallow clone.
    Unknown,
}

impl Fork {
    pub(crate) fn gained<'a>(files: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Self {
        let read = |(path, bytes): (&Path, &[u8])| {
            let text = Text::new(&String::from_utf8_lossy(bytes));
            let item = Item::read(path.into(), Ok(text), Behaviour::V4);
            (item.uid.clone(), item)
        };
        Self::Gained(files.map(read).collect())
    }

    /// By UID.
    pub(crate) fn items(&self) -> Option<&FxHashMap<SmolStr, Item>> {
        if let Self::Gained(items) = self { Some(items) } else { None }
    }

    pub(super) fn note(&self) -> Option<String> {
        let note = "new UIDs were not compared with the base's: git has no commit here that it \
                    shares with this branch";
        matches!(self, Self::Unknown).then(|| note.to_owned())
    }
}

impl Baseline {
    pub(crate) fn new(records: Vec<(Arc<Path>, Record)>, config: Option<Text>) -> Self {
        let mut baseline = Self { config, ..Self::default() };
        baseline.by_path.reserve(records.len());
        baseline.by_uid.reserve(records.len());
        for (index, (path, record)) in records.iter().enumerate() {
            baseline.by_path.insert(path.clone(), index);
            if let Some(uid) = &record.uid {
                baseline.by_uid.entry(uid.clone()).or_default().push(index);
                baseline.by_status.entry(record.status.clone()).or_default().push(index);
            }
        }
        Self { records, ..baseline }
    }

    /// Keeps the committed paths that tl reads: none in dot-folders or nested projects, no manifest.
    pub(crate) fn retain_own<T>(entries: &mut Vec<(PathBuf, T)>) {
        let is_config = |path: &&PathBuf| {
            path.as_os_str().len() > CONFIG_FILE.len() && path.ends_with(CONFIG_FILE)
        };
        let configs = entries.iter().map(|(path, _)| path).filter(is_config);
        let nested: FxHashSet<PathBuf> =
            configs.filter_map(|config| config.parent().map(Path::to_owned)).collect();
        entries.retain(|(path, _)| {
            let mut parts = path.iter();
            let is_manifest =
                parts.next_back().is_some_and(|name| name == MANIFEST || name == OLD_MANIFEST);
            let is_hidden = parts.any(|part| part.as_encoded_bytes().starts_with(b"."));
            let is_nested =
                !nested.is_empty() && path.ancestors().any(|above| nested.contains(above));
            !is_manifest && !is_hidden && !is_nested
        });
    }

    pub(super) fn at(&self, path: &Path) -> Option<&Record> {
        self.by_path.get(path).map(|&index| &self.records[index].1)
    }

    /// The first file with this UID whose path no item has now.
    pub(super) fn vacated(
        &self,
        uid: &str,
        is_occupied: impl Fn(&Path) -> bool,
    ) -> Option<(&Path, &Record)> {
        let records = self.by_uid.get(uid)?.iter().map(|&index| &self.records[index]);
        records.map(|(path, record)| (&**path, record)).find(|(path, _)| !is_occupied(path))
    }

    pub(super) fn tombstones(&self, config: &Config) -> impl Iterator<Item = (&Path, &str)> {
        let deleted = self.by_status.iter().find(|(status, _)| config.is_tombstone(status));
        let records =
            deleted.into_iter().flat_map(|(_, indices)| indices).map(|&index| &self.records[index]);
        records.filter_map(|(path, record)| Some((&**path, record.uid.as_deref()?)))
    }
}
