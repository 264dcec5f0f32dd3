//! Which releases of throughline a project is judged as.
//!
//! Later releases give other verdicts on an untouched format 4 project. So a project gets those of
//! 4.2.0 unless something says that it is kept with a later one. An installed `tl` is never asked,
//! since verdicts would then differ between machines.

use super::config::{CURRENT_FORMAT, ConfigFile};
use crate::model::Behaviour;

/// Ends the message of a finding that a later release would not have.
pub(super) const LATER_RELEASES_ADVICE: &str = "; for the verdicts of later releases, which read it, set `throughline = \"5\"` in flowline.toml";

const LATER_PROJECT_KEYS: [&str; 4] =
    ["filter_language", "suggested_namespace", "meta_standard", "adopted"];

/// A project's behaviour, and why it has that one. It governs the project's sources too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Format(i64),
    Setting(Behaviour),
    /// A key that only later releases read.
    Key(&'static str),
    Default,
}

impl Choice {
    pub(super) fn new(file: &ConfigFile, setting: Option<Behaviour>) -> Self {
        let format = file.root.at(&["project", "format_version"]).and_then(|n| n.as_int());
        let may_be_current = format.map_or(file.is_salvaged, |format| format == CURRENT_FORMAT);
        let by_format = format.filter(|&format| format > CURRENT_FORMAT).map(Self::Format);
        by_format
            .or(setting.map(Self::Setting))
            .or_else(|| later_key(file).filter(|_| may_be_current).map(Self::Key))
            .unwrap_or(Self::Default)
    }

    pub(crate) fn behaviour(self) -> Behaviour {
        match self {
            Self::Format(_) | Self::Key(_) => Behaviour::V5,
            Self::Setting(behaviour) => behaviour,
            Self::Default => Behaviour::V4,
        }
    }
}

fn later_key(file: &ConfigFile) -> Option<&'static str> {
    let mut sources = file.root.get("sources").into_iter().flat_map(|sources| sources.items());
    let is_follower =
        sources.any(|source| source.get("schema").is_some_and(|flag| flag.as_bool() == Some(true)));
    let in_project = |key: &&str| file.root.at(&["project", key]).is_some();
    is_follower
        .then_some("schema = true")
        .or_else(|| LATER_PROJECT_KEYS.into_iter().find(in_project))
        .or_else(|| file.root.at(&["status", "roles", "built"]).map(|_| "built"))
}

impl std::fmt::Display for Choice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self.behaviour() {
            Behaviour::V4 => "judged as throughline 4.2.0, because ",
            Behaviour::V5 => "judged as throughline 5 and later, because ",
        })?;
        match self {
            Self::Format(format) => write!(f, "the project is at format {format}"),
            Self::Setting(set) => write!(f, "the `throughline` setting is \"{}\"", set.name()),
            Self::Key(key) => write!(f, "throughline.toml has `{key}`"),
            Self::Default => f.write_str("nothing asks for a later release"),
        }
    }
}
