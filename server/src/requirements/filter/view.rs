//! The names under which filters see borrowed items.

/// tl shows borrowed items to filters under different names in different commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// In `check`: `ASVSSR-0003`.
    Mangled,
    /// In `query`: `asvs:SR-0003`.
    Qualified,
    /// In `docs`, where only the project's own items are seen, with their links as written.
    Local,
}
