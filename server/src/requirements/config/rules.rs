//! `[rules]`, `[[rules.coverage]]`, `[docs]` and `[seam]`.

use std::path::Path;

use super::reader::{Reader, find};
use super::{Config, Coverage, Override};
use crate::model::codes::{IGNORED_KEY, INVALID_CONFIG, TOO_LARGE};
use crate::model::{Behaviour, Finding, Severity};
use crate::requirements::behaviour::LATER_RELEASES_ADVICE;
use crate::requirements::codes::{MISREAD_VALUE, throughline_names};
use crate::syntax::filter::Expr;
use crate::syntax::{Entry, Node, Value};
use crate::text::Span;

pub(crate) const SEVERITIES: [&str; 3] = ["error", "warning", "off"];

pub(super) fn read(reader: &mut Reader<'_>, config: &mut Config) {
    for entry in reader.section("rules") {
        match (entry.name(), &entry.value.value) {
            ("coverage", Value::List(rules)) => {
                let read: Vec<_> =
                    rules.iter().filter_map(|rule| coverage(reader, rule, config)).collect();
                config.coverage = read;
            }
            ("coverage", other) if other.is_truthy() || config.behaviour == Behaviour::V5 => {
                let message = "write coverage rules as `[[rules.coverage]]` tables, each with its \
                               own `severity`";
                reader.refuse(entry.value_span(), message.to_owned());
            }
            ("coverage", _) => {}
            (code, _) => {
                config.overrides.extend(severity(reader, entry).map(|to| (code.into(), to)))
            }
        }
    }
}

fn named(severity: &str) -> Override {
    match severity {
        "off" => Override::Off,
        "error" => Override::To(Severity::Error),
        "warning" => Override::To(Severity::Warning),
        _ => Override::Unknown,
    }
}

fn severity(reader: &mut Reader<'_>, entry: &Entry) -> Option<Override> {
    let (code, behaviour) = (entry.name(), reader.behaviour);
    let is_severity = entry.value.as_str().is_some_and(|word| SEVERITIES.contains(&word));
    let is_known_to = |behaviour| throughline_names(behaviour).any(|known| known == code);
    let (advice, to) = match entry.value.as_str() {
        word if behaviour == Behaviour::V5 && !is_severity => {
            let message = format!("`{code}` must be \"error\", \"warning\" or \"off\"");
            let finding = Finding::new(INVALID_CONFIG, entry.value_span(), message);
            (suggesting_severity(finding, reader.path, word.unwrap_or_default()), None)
        }
        _ if !is_known_to(behaviour) && is_known_to(Behaviour::V5) => {
            let message = format!("tl 4.2.0 has no rule `{code}`{LATER_RELEASES_ADVICE}");
            (Finding::new(IGNORED_KEY, entry.key.span, message), None)
        }
        _ if !is_known_to(behaviour) => {
            let message = format!("tl has no rule `{code}`, and ignores this line");
            let finding = Finding::new(IGNORED_KEY, entry.key.span, message);
            (finding.guessing(reader.path, code, throughline_names(behaviour)), None)
        }
        Some(word) if named(word) != Override::Unknown => return Some(named(word)),
        Some(word) => {
            let message = format!(
                "`{word}` is not `error`, `warning` or `off`, so `{code}` never fails a check"
            );
            let finding = Finding::new(MISREAD_VALUE, entry.value.span, message);
            (suggesting_severity(finding, reader.path, word), Some(Override::Unknown))
        }
        None => {
            let message = format!(
                "tl ignores a severity that is not text; write `{code} = \"off\"`, for one"
            );
            (Finding::new(MISREAD_VALUE, entry.value_span(), message), None)
        }
    };
    reader.findings.push(advice);
    to
}

fn suggesting_severity(finding: Finding, path: &Path, word: &str) -> Finding {
    // `warn` is too many letters short to be taken for a slip of `warning`.
    finding.suggesting(path, if word.starts_with("warn") { "warnin" } else { word }, SEVERITIES)
}

/// Gives nothing for a rule that is off or refused.
fn coverage(reader: &mut Reader<'_>, rule: &Node, config: &Config) -> Option<Coverage> {
    if config.behaviour == Behaviour::V5 {
        let mut texts = ["filter", "name"].iter().filter_map(|key| rule.entry(key));
        if let Some(entry) = texts.find(|entry| entry.value.as_str().is_none()) {
            reader.expected(entry, "text in quotes");
            return None;
        }
    }
    let written = rule.get("filter").filter(|filter| filter.is_truthy());
    let filter = coverage_filter(reader, written, config);
    let severity = match rule.get("severity") {
        Some(word) => {
            reader.one_of(word, "a severity", SEVERITIES.into_iter());
            named(&word.text())
        }
        None => Override::To(Severity::Warning),
    };
    let is_word =
        |kind: &str| !kind.is_empty() && kind.chars().all(|c| c.is_alphanumeric() || c == '_');
    let needs = rule.get("needs");
    let parts = needs.and_then(|needs| needs.as_str()?.trim().split_once(':'));
    let (Some(needs), Some((direction @ ("incoming" | "outgoing"), link_type))) =
        (needs, parts.filter(|(_, link_type)| is_word(link_type)))
    else {
        let message = "a coverage rule `needs` \"incoming:\" or \"outgoing:\", then a link type \
                       without hyphens";
        reader.refuse(
            needs.map_or(super::sources::head(rule), |needs| needs.span),
            message.to_owned(),
        );
        return None;
    };
    let span = needs.span_of(Span::at(needs.text().find(':')? + 1, link_type.len()));
    reader.declared(&Node::new(Value::string(link_type), span), "links", &config.link_types);
    let Override::To(severity) = severity else { return None };
    config.link_types.allows(link_type).then_some(Coverage {
        filter: filter?,
        written: written.unwrap_or(needs).clone(),
        is_inherited: false,
        is_incoming: direction == "incoming",
        link_type: link_type.into(),
        severity,
    })
}

fn coverage_filter(
    reader: &mut Reader<'_>,
    written: Option<&Node>,
    config: &Config,
) -> Option<Expr> {
    let Some(written) = written else { return config.parse_filter("").ok() };
    let Some(text) = written.as_str() else {
        reader.refuse(written.span, format!("a filter is text, not {}", written.kind()));
        return None;
    };
    let refuse = |error: crate::syntax::SyntaxError| {
        let rule = if error.is_limit { TOO_LARGE } else { INVALID_CONFIG };
        reader.findings.push(Finding::new(rule, written.span_of(error.span), error.message));
    };
    config.parse_filter(text).and_then(Expr::checked).map_err(refuse).ok()
}

/// Gives `paths` of `[docs]`. Even in a source, tl must be able to iterate over it.
pub(super) fn document_paths<'a>(reader: &mut Reader<'a>) -> Option<&'a Entry> {
    let paths = find(reader.section("docs"), "paths")?;
    if reader.behaviour == Behaviour::V5 {
        return are_globs_relative(reader, paths).then_some(paths);
    }
    if !paths.value.is_truthy() {
        return None;
    }
    let is_iterable = paths.value.is_collection() || paths.value.as_str().is_some();
    if !is_iterable {
        reader.expected(paths, "a list of globs");
    }
    is_iterable.then_some(paths)
}

/// Refuses a glob that starts at a root or a drive on any system.
fn are_globs_relative<'a>(reader: &mut Reader<'a>, paths: &'a Entry) -> bool {
    let before = reader.findings.len();
    for glob in reader.strings(paths, "a list of globs") {
        let text = glob.text();
        if text.starts_with(['/', '\\']) || text.chars().nth(1) == Some(':') {
            reader.refuse(glob.span, "a glob must be relative to the project".to_owned());
            reader.damaged.push("docs");
        }
    }
    reader.findings.len() == before
}

/// The tables that tl uses only in the project that it checks.
pub(super) fn read_consumer_tables<'a>(
    reader: &mut Reader<'a>,
    paths: Option<&'a Entry>,
    config: &mut Config,
) {
    if let Some(paths) = paths {
        let globs = reader.strings(paths, "a list of globs");
        for glob in globs {
            let text = glob.text();
            if Path::new(&*text).has_root()
                || text.split('/').any(|part| part.contains("**") && part != "**")
            {
                let message =
                    "a glob must be relative to the project, with any `**` alone between slashes";
                reader.refuse(glob.span, message.to_owned());
                reader.damaged.push("docs");
            }
        }
        config.document_globs = globs.iter().map(|glob| glob.text()).collect();
    }
    if config.sources.is_empty() {
        return;
    }
    for entry in reader.strict_section("seam") {
        if reader.one_of(&entry.key, "a key of `[seam]`", ["report_on_borrowed"].into_iter()) {
            let codes = reader.strings(entry, "a list of rule names");
            let trimmed = |code: &Node| Node::new(Value::string(code.text().trim()), code.span);
            for code in codes {
                reader.one_of(&trimmed(code), "a rule of tl", throughline_names(config.behaviour));
            }
            config.report_on_borrowed =
                codes.iter().map(|code| code.text().trim().to_owned()).collect();
        }
    }
}
