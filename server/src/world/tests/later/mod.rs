//! The behaviour of the releases after throughline 4.2.0.
//!
//! None of them can be run, so the expected verdicts come from reading their source and tests.

mod choice;
mod filters;
mod inheritance;
mod rules;
mod standard;

use super::{Client, check};

/// A configuration at format 6, under which nobody has to sign.
const CONFIG: &str = r#"[project]
format_version = 6
[grounding]
root_types = ["intent"]
delivery_roots = ["intent"]
ground_link_types = ["implements"]
[links]
types = ["implements", "refines", "relates"]
[status]
values = ["draft", "approved", "shipped", "rejected", "gone"]
[status.roles]
initial = "draft"
invalidated = "rejected"
tombstone = "gone"
built = ["shipped"]
[rules]
unratified = "off"
"#;

/// A sound project in `folder` with this configuration, whose `SR-1` implements `INT-1`.
fn project(folder: &str, config: &str) -> String {
    super::project(folder, "", &[]).replace(super::CONFIG, config)
}

/// A client of the project `app`, with `more` at the end of its configuration.
fn open(more: &str) -> Client {
    check(&[project("app", &format!("{CONFIG}{more}"))], &[])
}

impl Client {
    /// Types whole lines after the first of a file.
    fn insert(&mut self, name: &str, lines: &str) {
        self.edit(name, "\n", &format!("\n{lines}\n"));
    }

    /// Types `new` over `old`, requires these findings, and takes the edit back.
    #[track_caller]
    fn expect_after(&mut self, name: &str, old: &str, new: &str, expected: &[&str]) {
        let (file, before) =
            (crate::testing::path(name), self.world.text(&crate::testing::path(name)));
        self.edit(name, old, new);
        self.expect(expected);
        self.world.set_buffer(&file, Some(before.to_string().into()));
    }
}
