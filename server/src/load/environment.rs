//! The settings that the process's environment gives.

use std::ffi::OsString;
use std::path::PathBuf;

use super::disk::resolved;
use crate::model::{Environment, Settings};

/// In local time.
pub(crate) fn today() -> jiff::civil::Date {
    jiff::ZonedDateTime::now().date()
}

pub(super) fn user_cache(environment: &Environment) -> PathBuf {
    let home = || environment.home.clone().unwrap_or_else(std::env::temp_dir);
    environment.variable("XDG_CACHE_HOME").map_or_else(|| home().join(".cache"), PathBuf::from)
}

pub(crate) fn settings_from_environment() -> Settings {
    // Windows ignores the case of a name, and spells `PATH` as `Path`.
    let usual = |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
    let environment = Environment {
        variables: std::env::vars_os().map(|(name, value)| (usual(name), value)).collect(),
        home: std::env::home_dir(),
        today: today(),
    };
    let path = |name| environment.variable(name).map(PathBuf::from);
    let absolute = |path: PathBuf| resolved(&std::path::absolute(&path).unwrap_or(path));
    let cache = path("TL_CACHE").or_else(|| path("TL_COMPOSE_CACHE"));
    let cache =
        cache.unwrap_or_else(|| user_cache(&environment).join("throughline").join("sources"));
    Settings {
        is_offline: offline_variable(&environment).unwrap_or(false),
        base: "HEAD".to_owned(),
        templates: path("FLOWLINE_TEMPLATES").map(absolute),
        cache: absolute(cache),
        environment,
        ..Settings::default()
    }
}

/// What the first of tl's two variables that is not blank says.
pub(crate) fn offline_variable(environment: &Environment) -> Option<bool> {
    let word = |name| Some(environment.variable(name)?.to_string_lossy().trim().to_lowercase());
    let word = ["TL_OFFLINE", "TL_COMPOSE_OFFLINE"]
        .into_iter()
        .filter_map(word)
        .find(|word| !word.is_empty())?;
    Some(matches!(word.as_str(), "1" | "true" | "yes" | "on"))
}
