//! The `[code]` table of `flowline.toml`: which items code is expected to build and test.

use smol_str::SmolStr;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CodeSettings {
    /// The item types that are requirements.
    pub(crate) types: Vec<SmolStr>,
    pub(crate) test_type: SmolStr,
    /// The statuses in which a requirement should be built.
    pub(crate) accepted: Vec<SmolStr>,
    /// The statuses that say that an item is built. Nothing leaves it to the project's roles.
    pub(crate) claimed: Option<Vec<SmolStr>>,
}

impl CodeSettings {
    pub(super) const KEYS: [&str; 4] = ["types", "test_type", "accepted", "claimed"];
}

impl Default for CodeSettings {
    fn default() -> Self {
        Self {
            types: vec!["requirement".into()],
            test_type: "test".into(),
            accepted: ["approved", "ratified", "implemented", "verified"].map(Into::into).into(),
            claimed: None,
        }
    }
}
