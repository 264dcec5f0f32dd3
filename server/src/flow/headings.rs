//! The headings of a flow's composed text, which a suppression's `rule` can name.

use std::collections::BTreeSet;

use super::Project;

pub(crate) struct Heading {
    pub(crate) title: String,
    /// It is a `#` comment in a code fence, which beadloom also treats as a heading.
    pub(crate) is_in_code: bool,
}

impl Project {
    /// The distinct headings of the artifacts that agents read, in order.
    pub(crate) fn headings(&self) -> Vec<Heading> {
        let (mut headings, mut seen) = (Vec::new(), BTreeSet::new());
        for artifact in self.artifacts.iter().filter(|artifact| artifact.is_inspected()) {
            let mut is_in_code = false;
            for line in self.drift.with_project_name(artifact, artifact.text()).split('\n') {
                if line.trim_start().starts_with("```") {
                    is_in_code = !is_in_code;
                } else if let Some(title) = title_of(line)
                    && seen.insert((title.to_owned(), is_in_code))
                {
                    headings.push(Heading { title: title.to_owned(), is_in_code });
                }
            }
        }
        headings
    }
}

fn title_of(line: &str) -> Option<&str> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    ((1..=6).contains(&level) && title.starts_with([' ', '\t'])).then(|| title.trim())
}
