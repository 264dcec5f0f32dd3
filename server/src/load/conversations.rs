//! What the hook remembers of each conversation with an agent, in the user's cache folder.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::model::Environment;

/// A record that nothing has written for this long is removed.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A conversation's record. It is locked until dropped, since an agent runs tools side by side.
pub(crate) struct RecordFile(File);

impl RecordFile {
    /// A conversation has one record for each repository that it works in.
    pub(crate) fn open(
        environment: &Environment,
        conversation: &str,
        scope: &Path,
    ) -> io::Result<Self> {
        let (folder, path) = locate(environment, conversation, scope);
        if !path.exists() {
            fs::create_dir_all(&folder)?;
            remove_old_records(&folder);
        }
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        Ok(Self(file))
    }

    pub(crate) fn exists(environment: &Environment, conversation: &str, scope: &Path) -> bool {
        locate(environment, conversation, scope).1.exists()
    }

    /// Empty if the conversation is new.
    pub(crate) fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0.read_to_end(&mut bytes).map(|_| bytes)
    }

    pub(crate) fn write(mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.rewind()?;
        self.0.write_all(bytes)?;
        self.0.set_len(bytes.len() as u64)
    }
}

/// The folder of all records, and the file of one.
fn locate(environment: &Environment, conversation: &str, scope: &Path) -> (PathBuf, PathBuf) {
    let folder = super::environment::user_cache(environment).join("flowline").join("conversations");
    let key = Sha256::new().chain_update(conversation).chain_update([0]);
    let key = key.chain_update(scope.as_os_str().as_encoded_bytes()).finalize();
    let path = folder.join(hex::encode(&key[..16]) + ".json");
    (folder, path)
}

fn remove_old_records(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|metadata| metadata.modified());
        if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            _ = fs::remove_file(entry.path());
        }
    }
}
