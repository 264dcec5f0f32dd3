//! Advice on settings in `flow.yml` that have no effect.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::{Advice, guards};
use crate::flow::compose::Layer;
use crate::flow::config::{Field, KEYS};
use crate::flow::{Project, codes};
use crate::model::Finding;
use crate::model::codes::IGNORED_KEY;
use crate::syntax::Entry;
use crate::syntax::marker::is_word;
use crate::text::{listed, nearest, shortened};

/// Keys that other parts of beadloom read from the same file.
const FOREIGN_KEYS: [&str; 2] = ["waves", "mutation"];

pub(super) fn advise(project: &Project, today: Date, advice: &mut Advice) {
    let (path, config) = (project.config_path(), &project.config);
    let mut found: Vec<_> =
        config.document.repeats.iter().map(|repeat| Finding::repeated_key(&path, repeat)).collect();
    found.extend(
        config.document.root.entries().iter().filter_map(|entry| ignored_key(project, entry)),
    );
    found.extend(config.suppressions.iter().filter_map(|entry| expired(&entry.until, today)));
    found.extend(language_fallback(project));
    found.extend(guards::advise(project, today));
    if !config.suppressions.is_empty() && project.templates.is_ok() && !config.is_uncertain {
        let headings =
            project.headings().iter().map(|heading| words(&heading.title)).collect::<Vec<_>>();
        let headings = format!(" {} ", headings.join(" / "));
        found.extend(config.suppressions.iter().filter_map(|s| unmatched(&s.rule, &headings)));
    }
    for finding in found {
        advice.add(&path, finding);
    }
}

/// An unknown key may belong to a later beadloom, so only one that resembles a known key is marked.
fn ignored_key(project: &Project, entry: &Entry) -> Option<Finding> {
    let key = entry.name();
    let mut known = KEYS.into_iter().chain(FOREIGN_KEYS);
    let ignoring = |why: &str| {
        Finding::new(IGNORED_KEY, entry.key.span, format!("beadloom ignores `{key}`{why}"))
    };
    if known.clone().any(|known| known == key) {
        None
    } else if key.starts_with("suppress") {
        Some(ignoring(" here; suppressions go under `overlays:`, as `suppress:`"))
    } else if nearest(key, known.clone()).is_some() {
        let written = project.config.document.root.keys();
        Some(ignoring("").suggesting_key(&project.config_path(), key, known, written))
    } else {
        let whole = known.find(|known| key.len() > 2 && known.starts_with(key))?;
        Some(ignoring(&format!("; did you mean `{whole}`?")))
    }
}

fn expired(until: &Field, today: Date) -> Option<Finding> {
    let date = passed_deadline(&until.text, today)?;
    let message = format!("this suppression expired on {date}, but every role's text still has it");
    Some(Finding::new(codes::SUPPRESSION_EXPIRED, until.span, message))
}

/// The date that an `until` starts with, if that day is over.
pub(super) fn passed_deadline(until: &str, today: Date) -> Option<Date> {
    let (date, rest) = until.split_at_checked("2000-01-01".len())?;
    let is_iso_date = date.bytes().enumerate().all(|(at, byte)| match at {
        4 | 7 => byte == b'-',
        _ => byte.is_ascii_digit(),
    });
    if !is_iso_date || rest.starts_with(is_word) {
        return None;
    }
    let date: Date = date.parse().ok()?;
    // Python has no year 0.
    (date < today && date.year() > 0).then_some(date)
}

/// Reports a rule that matches no heading, or only part of a word in one.
///
/// `headings` has the [`words`] of every heading, in the form ` dev / plain words `.
fn unmatched(rule: &Field, headings: &str) -> Option<Finding> {
    let parts: Vec<_> = rule.text.split('/').map(words).filter(|part| !part.is_empty()).collect();
    if parts.is_empty() {
        let message =
            "beadloom compares only ASCII letters and digits, so this rule matches no heading";
        return Some(Finding::new(codes::SUPPRESSION_UNMATCHED, rule.span, message));
    }
    if let Some(part) = parts.iter().find(|part| !headings.contains(*part)) {
        let part = shortened(part, 60);
        let message = format!("no composed heading contains `{part}`, so this suppresses nothing");
        return Some(Finding::new(codes::SUPPRESSION_UNMATCHED, rule.span, message));
    }
    let starts_mid_word = |part: &&String| !headings.contains(&format!(" {part}"));
    let is_short_prefix =
        |part: &&String| part.len() < 3 && !headings.contains(&format!(" {part} "));
    let vague = parts.iter().find(starts_mid_word).or(parts.iter().find(is_short_prefix))?;
    let message = format!(
        "`{}` matches only part of a word in a heading, so an agent cannot tell which rule is off",
        shortened(vague, 60)
    );
    Some(Finding::new(codes::SUPPRESSION_VAGUE, rule.span, message))
}

/// Lower-case ASCII words with one space between them.
fn words(text: &str) -> String {
    let lowered = text.to_lowercase();
    let words = lowered.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

fn language_fallback(project: &Project) -> Option<Finding> {
    let span = project.config.document.root.get("language")?.span;
    let inspected = project.artifacts.iter().filter(|artifact| artifact.is_inspected());
    let layers =
        inspected.flat_map(|artifact| &artifact.layers).filter(|layer| !layer.is_project_layer());
    let (english, translated): (Vec<_>, Vec<_>) = layers.partition(|layer| layer.fell_back);
    if english.is_empty() {
        return None;
    }
    let labels = |layers: Vec<&Layer>| {
        layers.iter().map(|layer| layer.label.clone()).collect::<BTreeSet<_>>()
    };
    let language = &project.config.language;
    let mut message = format!(
        "these layers have no `{language}` template and are composed in English: {}",
        listed(labels(english))
    );
    if !translated.is_empty() {
        message += &format!("; these are translated: {}", listed(labels(translated)));
    }
    Some(Finding::new(codes::LANGUAGE_FALLBACK, span, message))
}
