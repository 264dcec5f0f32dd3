//! Multi-file fixtures for unit tests, held in memory.

mod memory;

use std::path::{Path, PathBuf};

pub(crate) use memory::Memory;

use crate::text::{Span, line_at};

/// The folder that contains a fixture's files.
pub(crate) const ROOT: &str = if cfg!(windows) { r"C:\ws" } else { "/ws" };

pub(crate) fn path(relative: &str) -> PathBuf {
    Path::new(ROOT).join(relative.replace('/', std::path::MAIN_SEPARATOR_STR))
}

/// How many cases a property test tries: `usual`, or as many as `FLOWLINE_TEST_SEEDS` says.
pub(crate) fn seed_count(usual: u32) -> u32 {
    std::env::var("FLOWLINE_TEST_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// Runs a property test from each of the first seeds.
pub(crate) fn for_each_seed(count: u32, test: impl Fn(fastrand::Rng)) {
    for seed in 0..u64::from(seed_count(count)) {
        let run = std::panic::AssertUnwindSafe(|| test(fastrand::Rng::with_seed(seed)));
        assert!(std::panic::catch_unwind(run).is_ok(), "seed {seed} fails");
    }
}

/// Files written in one string.
///
/// `//- a/b.yml` starts a file and `$0` marks the cursor. A line of `^^^` after a `#` is not part
/// of the file: it marks a span in the line above.
#[derive(Default)]
pub(crate) struct Fixture {
    pub(crate) files: Memory,
    pub(crate) cursor: Option<(PathBuf, usize)>,
    pub(crate) marks: Vec<(PathBuf, Span)>,
}

impl Fixture {
    pub(crate) fn new(text: &str) -> Self {
        let mut fixture = Self::default();
        for file in text.split("//- ").skip(1) {
            let (name, body) = file.split_once('\n').unwrap_or((file, ""));
            fixture.add(path(name.trim()), body);
        }
        fixture
    }

    /// The file and offset of `$0`.
    pub(crate) fn cursor(&self) -> (&Path, usize) {
        let (path, offset) = self.cursor.as_ref().expect("the fixture has a cursor");
        (path, *offset)
    }

    fn add(&mut self, path: PathBuf, body: &str) {
        let mut text = String::new();
        for line in body.split_inclusive('\n') {
            let carets = line.strip_prefix('#').map_or("", str::trim);
            if !carets.is_empty() && carets.chars().all(|c| c == '^') {
                let above = line_at(&text, text.trim_end().len());
                let span = Span::at(above.start() + line.find('^').unwrap(), carets.len());
                self.marks.push((path.clone(), span));
                continue;
            }
            if let Some(column) = line.find("$0") {
                self.cursor = Some((path.clone(), text.len() + column));
            }
            text += &line.replace("$0", "");
        }
        self.files.write(&path, text);
    }
}
