//! The pages in `docs/rules` are the rule reference, and their examples are tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::support::{Sandbox, pages};

fn pages_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_file()).collect()
}

fn name_of(page: &Path) -> String {
    page.file_stem().unwrap().to_string_lossy().into_owned()
}

/// Requires that `fault` finds nothing wrong with any page, and lists all that it does find.
fn check_each(folder: &Path, fault: impl Fn(&Path) -> Option<String> + Sync) {
    let describe = |page: &PathBuf| Some(format!("{}: {}", name_of(page), fault(page)?));
    let faults: Vec<_> = pages_in(folder).par_iter().filter_map(describe).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_code_has_a_page_and_every_page_a_code() {
    let listing = Sandbox::new("").run(&["explain"]).stdout;
    let first_word = |line: &str| line.split(' ').next().unwrap().to_owned();
    let codes: BTreeSet<_> = listing.lines().map(first_word).collect();
    assert_eq!(codes, pages_in(&pages::folder()).iter().map(|page| name_of(page)).collect());
}

#[test]
fn every_example_has_exactly_the_findings_that_its_page_lists() {
    check_each(&pages::folder(), |page| {
        let sandbox = Sandbox::new("");
        let expected = pages::lay_out(page, &sandbox)?;
        let found = sandbox.check(".", &pages::flags(&std::fs::read_to_string(page).unwrap()));
        let is_own = |line: &String| line.split(' ').nth(2) == Some(&name_of(page));
        if found != expected {
            return Some(format!("the page lists {expected:#?}, and flowline finds {found:#?}"));
        }
        (!found.iter().any(is_own)).then(|| "the example does not show its own code".to_owned())
    });
}

#[test]
fn the_projects_that_examples_start_from_have_no_findings() {
    check_each(&pages::folder().join("examples"), |page| {
        let sandbox = Sandbox::new("");
        pages::lay_out(page, &sandbox);
        let found = sandbox.check(".", &[]);
        (!found.is_empty()).then(|| format!("{found:#?}"))
    });
}

#[test]
fn every_page_has_its_code_as_title_then_an_example_and_a_remedy() {
    check_each(&pages::folder(), |page| {
        let text = std::fs::read_to_string(page).unwrap();
        let title = format!("# {}", name_of(page));
        let mut lines = text.lines();
        let mut parts = [&*title, "## Example", "Findings:", "## Remedy"].into_iter();
        let missing = parts.find(|part| !lines.any(|line| line == *part))?;
        Some(format!("`{missing}` is missing or out of order"))
    });
}
