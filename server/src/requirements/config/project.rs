//! `[project]`: the format, the filter language, and when the graph was adopted.

use super::reader::{Reader, find};
use super::{CURRENT_FORMAT, Config};
use crate::model::{Behaviour, Finding, Fix, codes::INVALID_CONFIG};
use crate::requirements::behaviour::LATER_RELEASES_ADVICE;
use crate::requirements::time::Utc;
use crate::requirements::uid::is_namespace;
use crate::syntax::Entry;
use crate::syntax::filter::Dialect;

const GQL_FORMAT: i64 = 5;
/// Also the newest format.
const BUILT_FORMAT: i64 = 6;

pub(crate) const FILTER_LANGUAGES: [&str; 2] = ["python", "gql"];

/// `implied` is what the folder's manifests suggest, for a file that names no format.
pub(super) fn read_format(reader: &mut Reader<'_>, implied: i64) -> i64 {
    let Some(entry) = find(reader.section("project"), "format_version") else {
        return if reader.damaged.contains(&"project") { CURRENT_FORMAT } else { implied };
    };
    let newest = if reader.behaviour == Behaviour::V5 { BUILT_FORMAT } else { CURRENT_FORMAT };
    match entry.value.as_int() {
        Some(format) if format <= newest => return format,
        Some(format) if format <= BUILT_FORMAT => {
            let message = format!("tl 4.2.0 cannot read format {format}{LATER_RELEASES_ADVICE}");
            reader.refuse(entry.value.span, message);
        }
        Some(format) => {
            let message = format!(
                "format {format} is newer than {BUILT_FORMAT}, the last that flowline reads"
            );
            reader.refuse(entry.value.span, message);
        }
        None => reader.expected(entry, "a whole number"),
    }
    newest
}

/// Reads the keys that came after 4.2.0.
pub(super) fn read_later_keys(reader: &mut Reader<'_>, config: &mut Config) {
    let project = config.document.get("project").map_or(&[][..], |table| table.entries());
    if let Some(name) = find(project, "name").filter(|name| name.value.is_collection()) {
        reader.refuse(name.value_span(), "`name` must be text".to_owned());
    }
    config.dialect = Dialect::Python5;
    if let Some(Entry { value: language, .. }) = find(project, "filter_language") {
        if !reader.one_of(language, "a filter language", FILTER_LANGUAGES.into_iter()) {
            reader.damaged.extend(["rules", "docs"]);
        } else if language.as_str() == Some("gql") {
            config.dialect = Dialect::Gql;
        }
    }
    match find(project, "adopted").map(|adopted| Utc::read(&adopted.value)) {
        Some(Ok(time)) => config.adopted = time,
        Some(Err(fault)) => reader.refuse(fault.span, fault.to_string()),
        None => {}
    }
    if let Some(entry) = find(project, "suggested_namespace")
        && !entry.value.as_str().is_some_and(is_namespace)
    {
        let message = super::sources::not_a_namespace(&entry.value);
        reader.refuse(entry.value_span(), message);
    }
    check_format_is_high_enough(reader, config);
}

/// The format number keeps older releases away from keys that they would misread.
fn check_format_is_high_enough(reader: &mut Reader<'_>, config: &Config) {
    let built = config.file.root.at(&["status", "roles", "built"]);
    let (needed, key) = if built.is_some_and(|built| built.is_truthy()) && !config.is_outdated() {
        (BUILT_FORMAT, "the `built` role")
    } else if config.dialect == Dialect::Gql {
        (GQL_FORMAT, "`filter_language = \"gql\"`")
    } else {
        return;
    };
    if config.format < needed && !config.file.is_salvaged {
        let written = config.file.root.at(&["project", "format_version"]);
        let span = written.map_or(config.span_of(&["project"]), |format| format.span);
        let message = format!("{key} needs format {needed}, and this is format {}", config.format);
        let mut finding = Finding::new(INVALID_CONFIG, span, message);
        if !config.is_outdated() {
            let fix = |_| Fix::change_to(reader.path, span, &needed.to_string());
            finding.fixes.extend(written.map(fix));
        }
        reader.findings.push(finding);
    }
}
