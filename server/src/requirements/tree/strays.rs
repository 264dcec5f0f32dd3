//! Files that look like items, and that tl passes over for their name or their place.

use std::ffi::OsStr;
use std::path::Path;

use super::Tree;
use super::walk::is_hidden;
use crate::model::{Change, Files, Finding, Fix, slashed};
use crate::requirements::codes::UNLOADED_ITEM;
use crate::requirements::config::CONFIG_FILE;
use crate::requirements::uid::is_uid;
use crate::syntax::yaml;

impl Tree {
    /// Says whether the file is, or was, a stray.
    pub(super) fn note_stray(&mut self, files: &dyn Files, folder: &Path, name: &OsStr) -> bool {
        let extension = Path::new(name).extension().unwrap_or_default();
        let is_yaml = ["yml", "yaml"].iter().any(|known| extension.eq_ignore_ascii_case(known));
        if !is_yaml || is_hidden(name) {
            return false;
        }
        let path = folder.join(name);
        let Some(finding) = self.stray(files, &path) else {
            return self.strays.remove(&path).is_some();
        };
        self.strays.insert(path, finding);
        true
    }

    fn stray(&self, files: &dyn Files, path: &Path) -> Option<Finding> {
        let (folder, stem) = (path.parent()?, path.file_stem()?.to_str()?);
        let home = folder.ancestors().find(|above| self.register_at(above).is_some())?;
        let is_own = || self.folders.contains(folder) && !files.is_file(&folder.join(CONFIG_FILE));
        let why = if home == folder {
            "its name does not end in `.yml`"
        } else if is_uid(stem) && is_own() {
            "it is in a subfolder of its register"
        } else {
            return None;
        };
        let fields = yaml::parse(&files.read(path).ok()?).root;
        let uid = fields.get("uid").filter(|_| fields.get("type").is_some())?;
        let to = home.join(format!("{stem}.yml"));
        let title = format!("Move to `{}`", slashed(&to, &self.root));
        let fix = Fix::new(title, vec![Change::Move { from: path.to_owned(), to }]);
        let message = format!("tl does not load this item: {why}");
        Some(Finding::new(UNLOADED_ITEM, uid.span, message).with_fix(fix).about(uid.text()))
    }
}
