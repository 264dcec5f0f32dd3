//! Folders that have nothing to do with the graph, such as a build's. tl walks them all the same, so
//! they are kept track of, but without reading the project again when one comes or goes.

use std::path::Path;

use super::Tree;
use super::walk::{is_hidden, is_manifest_or_config, passed_over, walk};
use crate::model::{Audit, FileKind, Files};
use crate::requirements::config::CONFIG_FILE;

impl Tree {
    /// Takes in a change to a plain folder. Says `false`, and does nothing, for any other path.
    pub(super) fn take_plain_folder(&mut self, files: &dyn Files, path: &Path) -> bool {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return false };
        let meets_register = |folder: &Path| folder.starts_with(path) || path.starts_with(folder);
        if !self.folders.contains(parent)
            || is_hidden(name)
            || is_manifest_or_config(name)
            || self.registers.iter().any(|loaded| meets_register(loaded.register.folder()))
            || !self.unreadable.is_empty()
            || parent != &*self.root && files.is_file(&parent.join(CONFIG_FILE))
        {
            return false;
        }
        let found = match files.kind(path) {
            None if self.folders.contains(path) => Default::default(),
            Some(FileKind::Folder) if files.resolve(path) == path => {
                let audit = Audit::new(files);
                let (listings, folders) = walk(&audit, &self.root, path);
                let mut entries = listings.iter().flat_map(|(_, entries)| entries);
                if entries.any(|entry| is_manifest_or_config(&entry.name))
                    || !passed_over(&audit, files, &listings, &folders).is_empty()
                    || !audit.failures().is_empty()
                {
                    return false;
                }
                folders
            }
            _ => return false,
        };
        let below = self.folders.range(path.to_owned()..).take_while(|it| it.starts_with(path));
        for gone in below.cloned().collect::<Vec<_>>() {
            self.folders.remove(&gone);
        }
        self.folders.extend(found);
        true
    }
}
