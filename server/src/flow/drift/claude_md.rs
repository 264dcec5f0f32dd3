//! The parts of CLAUDE.md that composition does not decide: the project's name and the
//! auto-regions.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::model::Files;
use crate::text::{Span, TextEdit};

pub(super) const NAME_PLACEHOLDER: &str = "__BEADLOOM_PROJECT_NAME__";
/// A comment that shows that beadloom wrote the file, even without a manifest.
pub(super) const STAMP: &str = "<!-- beadloom:composed";

pub(super) const PROJECT_INFO: &str = "project-info";
pub(super) const DOC_LANGUAGE: &str = "doc-language";

static START: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<!--\s*beadloom:auto-start\s+([\w-]+)\s*-->").unwrap());

/// An auto-region: whole lines that beadloom fills from facts about the project.
pub(crate) struct Region<'a> {
    pub(super) name: &'a str,
    pub(crate) span: Span,
    /// What lies between the two markers.
    pub(super) body: Span,
}

impl Region<'_> {
    pub(crate) fn is_regenerated(&self) -> bool {
        matches!(self.name, PROJECT_INFO | DOC_LANGUAGE)
    }
}

pub(crate) fn regions(text: &str) -> Vec<Region<'_>> {
    static END: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<!--\s*beadloom:auto-end\s*-->\n?").unwrap());
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(start) = START.captures_at(text, from)
        && let (opening, Some(name)) = (start.get_match(), start.get(1))
        && let Some(end) = END.find_at(text, opening.end())
    {
        let line = from + text[from..opening.start()].rfind('\n').map_or(0, |at| at + 1);
        let (span, body) = (Span::new(line, end.end()), Span::new(opening.end(), end.start()));
        found.push(Region { name: name.as_str(), span, body });
        from = end.end();
    }
    found
}

pub(super) fn has_start_marker(text: &str) -> bool {
    START.is_match(text)
}

/// The text with each region replaced by a placeholder. CLAUDE.md is compared and hashed in this
/// form.
pub(super) fn with_blank_regions(text: &str) -> String {
    let blank = |region: &Region| {
        TextEdit::replace(region.span, format!("<!-- beadloom:auto-region {} -->\n", region.name))
    };
    TextEdit::apply(&regions(text).iter().map(blank).collect::<Vec<_>>(), text)
}

/// `new`, with each region's text taken from `old`.
pub(super) fn with_regions_of(old: &str, new: &str) -> String {
    let mut kept = FxHashMap::<&str, Vec<&str>>::default();
    for region in regions(old).iter().rev() {
        kept.entry(region.name).or_default().push(region.span.of(old));
    }
    let keep = |region: &Region| {
        let body = kept.get_mut(region.name)?.pop()?.trim_end_matches('\n');
        let ending = if region.span.of(new).ends_with('\n') { "\n" } else { "" };
        Some(TextEdit::replace(region.span, format!("{body}{ending}")))
    };
    TextEdit::apply(&regions(new).iter().filter_map(keep).collect::<Vec<_>>(), new)
}

pub(super) fn project_name(files: &dyn Files, root: &Path) -> String {
    static ASSIGNED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?m)^\s*name\s*=\s*["']([^"']+)["']"#).unwrap());
    static MODULE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^module\s+(\S+)").unwrap());
    let read = |name: &str| {
        files.read(&root.join(name)).unwrap_or_else(|error| error.salvage()).as_python_reads_it()
    };
    let find = |name: &str, pattern: &Regex| Some(pattern.captures(&read(name))?[1].to_owned());
    let last_part = |name: &str| name.rsplit('/').next().map(str::to_owned);
    let in_package = || {
        let package: serde_json::Value = serde_json::from_str(&read("package.json")).ok()?;
        last_part(package["name"].as_str().filter(|name| !name.is_empty())?)
    };
    find("pyproject.toml", &ASSIGNED)
        .or_else(in_package)
        .or_else(|| last_part(&find("go.mod", &MODULE)?))
        .or_else(|| find("Cargo.toml", &ASSIGNED))
        .unwrap_or_else(|| {
            files.resolve(root).file_name().unwrap_or_default().to_string_lossy().into()
        })
}
