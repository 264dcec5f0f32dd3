//! `.beadloom/flow-manifest.json`: a digest of each file as beadloom last wrote it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::model::{Files, ReadError};
use crate::text::Text;

pub(super) const MANIFEST_FILE: &str = ".beadloom/flow-manifest.json";

#[derive(Debug, Default)]
pub(super) struct Manifest {
    pub(super) path: PathBuf,
    /// Nothing if there is no such file.
    pub(super) read: Option<Result<Text, ReadError>>,
    pub(super) is_usable: bool,
    pub(super) written: BTreeMap<String, String>,
}

impl Manifest {
    pub(super) fn read(files: &dyn Files, root: &Path) -> Self {
        let path = root.join(MANIFEST_FILE);
        let read = files.is_file(&path).then(|| files.read(&path));
        let written = read.as_ref().and_then(|read| entries(read.as_ref().ok()?));
        Self { path, read, is_usable: written.is_some(), written: written.unwrap_or_default() }
    }

    /// Its text with these digests merged in, as beadloom would write it.
    pub(super) fn with(&self, digests: impl IntoIterator<Item = (String, String)>) -> String {
        let mut written = self.written.clone();
        written.extend(digests);
        format!("{:#}\n", serde_json::json!({ "version": 1, "written": written }))
    }
}

fn entries(text: &Text) -> Option<BTreeMap<String, String>> {
    let json: serde_json::Value = serde_json::from_str(text).ok().filter(|_| !text.has_bom)?;
    let shown =
        |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Some(
        json["written"]
            .as_object()?
            .iter()
            .map(|(path, value)| (path.clone(), shown(value)))
            .collect(),
    )
}

pub(super) fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
