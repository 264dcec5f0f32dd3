//! The settings that an editor gives, at start-up or later. Flags and the environment beat them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::load::{Disk, offline_variable};
use crate::model::{Behaviour, Settings};

#[derive(Clone, Debug, Default)]
pub(super) struct EditorOptions {
    templates: Option<PathBuf>,
    throughline: Option<Behaviour>,
    is_offline: bool,
    is_strict: bool,
    base: Option<String>,
    is_untrusted: bool,
    pub(super) wants_status: bool,
}

const KEYS: [&str; 7] =
    ["templates", "throughline", "offline", "strict", "base", "trusted", "statusNotifications"];

impl EditorOptions {
    /// Whether any of our settings is given. A client that gives none wants to be asked.
    pub(super) fn are_in(given: &Value) -> bool {
        let given = given.get("flowline").unwrap_or(given);
        KEYS.iter().any(|key| given.get(key).is_some())
    }

    /// The given keys whose values have no meaning, and so are ignored.
    pub(super) fn invalid_keys(given: &Value) -> Vec<&'static str> {
        let given = given.get("flowline").unwrap_or(given);
        let is_valid = |key: &str| match (key, &given[key]) {
            (_, Value::Null) => true,
            ("throughline", Value::String(name)) => {
                name.is_empty() || name.parse::<Behaviour>().is_ok()
            }
            ("throughline" | "templates" | "base", value) => value.is_string(),
            (_, value) => value.is_boolean(),
        };
        KEYS.into_iter().filter(|key| !is_valid(key)).collect()
    }

    /// Forgets all that came after `initial`, except that trust was withheld.
    pub(super) fn reset_to(&mut self, initial: &Self) {
        *self = Self { is_untrusted: self.is_untrusted, ..initial.clone() };
    }

    /// Takes the keys that are given, bare or under `flowline`, and keeps the others as they are.
    pub(super) fn merge(&mut self, given: &Value) {
        let given = given.get("flowline").unwrap_or(given);
        let flag = |key: &str, current: bool| given[key].as_bool().unwrap_or(current);
        self.is_offline = flag("offline", self.is_offline);
        self.is_strict = flag("strict", self.is_strict);
        self.wants_status = flag("statusNotifications", self.wants_status);
        // Trust can be withheld at any time, but a workspace's own settings must not grant it.
        self.is_untrusted |= !flag("trusted", true);
        if let Some(templates) = given.get("templates") {
            self.templates = templates.as_str().filter(|path| !path.is_empty()).map(PathBuf::from);
        }
        if let Some(name) = given.get("throughline") {
            self.throughline = name.as_str().and_then(|name| name.parse().ok());
        }
        if let Some(base) = given["base"].as_str() {
            self.base = Some(base.to_owned());
        }
    }

    /// `launched` holds the flags and the environment. A relative path starts at `folder`.
    pub(super) fn applied_to(&self, launched: &Settings, folder: Option<&Path>) -> Settings {
        let folder = folder.unwrap_or(Path::new(""));
        let resolve = |path| Disk::identify(&folder.join(launched.environment.expand_home(path)));
        let templates = self.templates.as_deref().map(resolve);
        let environment_decides = offline_variable(&launched.environment).is_some();
        Settings {
            is_offline: launched.is_offline || (self.is_offline && !environment_decides),
            is_strict: self.is_strict,
            is_untrusted: self.is_untrusted,
            is_live: true,
            base: self.base.clone().unwrap_or_else(|| launched.base.clone()),
            templates: launched.templates.clone().or(templates),
            throughline: launched.throughline.or(self.throughline),
            ..launched.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_of_the_wrong_kind_is_named() {
        let sound = json!({"throughline": "", "base": "main", "offline": true, "strict": null});
        assert!(EditorOptions::invalid_keys(&sound).is_empty());
        let wrong = json!({"flowline": {"throughline": "6", "base": 1, "trusted": "false"}});
        assert_eq!(EditorOptions::invalid_keys(&wrong), ["throughline", "base", "trusted"]);
    }
}
