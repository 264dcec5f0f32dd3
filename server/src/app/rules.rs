//! Looks up rules and their pages.

use include_dir::{Dir, include_dir};
use regex::{Captures, Regex};

use super::error::{Error, Result};
use crate::model::Rule;
use crate::text::{did_you_mean, nearest};

/// The projects that the rules' examples start from.
static EXAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/docs/rules/examples");

/// Every rule, sorted by code.
pub(crate) fn all() -> Vec<&'static Rule> {
    let mut rules = crate::world::rules();
    rules.sort_by_key(|rule| rule.code);
    rules
}

pub(crate) fn find(code: &str) -> Result<&'static Rule> {
    let rules = all();
    rules.iter().copied().find(|rule| rule.code == code).ok_or_else(|| {
        let codes = rules.iter().map(|rule| rule.code);
        let likely =
            nearest(code, codes.clone()).or_else(|| codes.clone().find(|one| one.contains(code)));
        let hint =
            likely.map_or("; `flowline explain` lists them".into(), |it| did_you_mean(Some(it)));
        Error::Usage(format!("there is no rule `{code}`{hint}"))
    })
}

/// The page of a rule or of `examples/NAME`, for a reader who cannot follow links.
pub(crate) fn page(name: &str) -> Result<String> {
    let Some(example) = name.strip_prefix("examples/") else {
        return Ok(without_links(find(name)?.page, ""));
    };
    let page = EXAMPLES.get_file(format!("{example}.md")).and_then(|file| file.contents_utf8());
    page.map(|page| without_links(page, "examples/")).ok_or_else(|| {
        let known = EXAMPLES.files().filter_map(|file| file.path().file_stem()?.to_str());
        let hint = did_you_mean(nearest(example, known));
        Error::Usage(format!("there is no example `{example}`{hint}"))
    })
}

/// Replaces each link of a page in `folder` with the command that prints its target, else its path.
pub(crate) fn without_links(page: &str, folder: &str) -> String {
    let link = Regex::new(r"\[([^\]]+)\]\(([\w./-]+)\.md[^)]*\)").expect("the pattern is valid");
    let spell_out = |parts: &Captures<'_>| {
        let (_, [text, target]) = parts.extract();
        match target.strip_prefix("../") {
            Some(manual) => format!("{text} (docs/{manual}.md in flowline's repository)"),
            None => format!("{text} (`flowline explain {folder}{target}`)"),
        }
    };
    link.replace_all(page, spell_out).into_owned()
}
