//! What every command starts from: a folder and the settings.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::output;
use crate::app::{self, Needs, Selection};
use crate::load::Disk;
use crate::model::Settings;
use crate::world::World;

pub(super) struct Invocation {
    /// The working directory, resolved.
    pub(super) folder: PathBuf,
    pub(super) settings: Settings,
}

impl Invocation {
    /// Resolves a path from the command line, which must exist.
    pub(super) fn existing(&self, path: &Path) -> Result<PathBuf> {
        let joined = self.folder.join(path);
        joined.metadata().with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Disk::identify(&joined))
    }

    pub(super) fn open(&self, selection: Selection<'_>, needs: Needs) -> app::Result<World> {
        app::open(self.settings.clone(), selection, needs, &output::progress)
    }

    /// Opens the requirements project that is meant here, with its sources.
    pub(super) fn open_project(&self) -> app::Result<World> {
        self.open(Selection::Project(&self.folder), Needs::Sources)
    }

    /// Opens the flows at, below and above the working directory.
    pub(super) fn open_flows(&self) -> app::Result<World> {
        self.open(Selection::Around(&self.folder), Needs::Files)
    }
}
