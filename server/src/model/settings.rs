//! What flags, the environment and the editor have asked for.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub(crate) is_strict: bool,
    pub(crate) is_offline: bool,
    /// The editor does not trust the workspace: nothing may be fetched or run.
    pub(crate) is_untrusted: bool,
    /// An editor is being served, where a few refusals are only warnings.
    pub(crate) is_live: bool,
    /// The git revision that earlier statuses are read from. Empty turns that off.
    pub(crate) base: String,
    /// beadloom's templates, from a flag, the environment or the editor. Beats `flowline.toml`.
    pub(crate) templates: Option<PathBuf>,
    /// From a flag or the editor. Beats `flowline.toml`.
    pub(crate) throughline: Option<Behaviour>,
    /// The folder of fetched sources, shared with throughline.
    pub(crate) cache: PathBuf,
    pub(crate) environment: Environment,
}

/// Which releases of throughline a project's verdicts follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Behaviour {
    /// Release 4.2.0.
    V4,
    /// The releases after it, which added formats 5 and 6.
    V5,
}

impl Behaviour {
    /// How a setting names it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::V4 => "4.2",
            Self::V5 => "5",
        }
    }
}

impl std::str::FromStr for Behaviour {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mut all = [Self::V4, Self::V5].into_iter();
        all.find(|known| known.name() == name).ok_or("the behaviours are \"4.2\" and \"5\"")
    }
}

/// A copy of the process's surroundings, so that domains need not ask the system.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Environment {
    pub(crate) variables: BTreeMap<OsString, OsString>,
    pub(crate) home: Option<PathBuf>,
    /// In local time.
    pub(crate) today: jiff::civil::Date,
}

impl Environment {
    /// A setting's path, with the home folder in place of a leading `~`.
    pub(crate) fn expand_home(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path.to_owned(),
        }
    }

    /// A variable that is set and not empty.
    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        let value = self.variables.get(OsStr::new(name))?;
        (!value.is_empty()).then_some(value)
    }
}
