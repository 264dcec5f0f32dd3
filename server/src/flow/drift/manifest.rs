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
    /// `None` if there is no such file.
    pub(super) read: Option<Result<Text, ReadError>>,
    pub(super) is_usable: bool,
    /// The digest of each generated file, by its path from the project's root.
    pub(super) written: BTreeMap<String, String>,
}

impl Manifest {
    pub(super) fn read(files: &dyn Files, root: &Path) -> Self {
        let path = root.join(MANIFEST_FILE);
        let read = files.is_file(&path).then(|| files.read(&path));
        let written = read.as_ref().and_then(|read| entries(read.as_ref().ok()?));
        Self { path, read, is_usable: written.is_some(), written: written.unwrap_or_default() }
    }

    /// The manifest's text with these digests added, laid out as beadloom writes it.
    pub(super) fn text_with(&self, digests: impl IntoIterator<Item = (String, String)>) -> String {
        let mut written = self.written.clone();
        written.extend(digests);
        format!("{:#}\n", serde_json::json!({ "version": 1, "written": written }))
    }
}

fn entries(text: &Text) -> Option<BTreeMap<String, String>> {
    // Python's JSON parser rejects a byte order mark.
    if text.has_bom {
        return None;
    }
    let json: serde_json::Value = serde_json::from_str(text).ok()?;
    let as_text =
        |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let written = json["written"].as_object()?;
    Some(written.iter().map(|(path, digest)| (path.clone(), as_text(digest))).collect())
}

pub(super) fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
