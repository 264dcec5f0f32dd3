//! What `flow.yml` may say to no effect.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::Advice;
use crate::flow::compose::Layer;
use crate::flow::config::{Field, KEYS};
use crate::flow::{Project, codes};
use crate::model::Finding;
use crate::model::codes::IGNORED_KEY;
use crate::syntax::Entry;
use crate::syntax::marker::is_word;
use crate::text::{listed, nearest, shortened};

/// Keys that other parts of beadloom read from the same file.
const FOREIGN_KEYS: [&str; 3] = ["guards", "waves", "mutation"];

pub(super) fn advise(project: &Project, today: Date, advice: &mut Advice) {
    let (path, config) = (project.config_path(), &project.config);
    let mut found: Vec<_> =
        config.document.repeats.iter().map(|repeat| Finding::repeated_key(&path, repeat)).collect();
    found.extend(config.document.root.entries().iter().filter_map(|entry| ignored(project, entry)));
    found.extend(config.suppressions.iter().filter_map(|entry| expired(&entry.until, today)));
    found.extend(fallback(project));
    if !config.suppressions.is_empty() && project.templates.is_ok() && !config.is_uncertain {
        let headings =
            project.headings(true).iter().map(|heading| words(heading)).collect::<Vec<_>>();
        let headings = format!(" {} ", headings.join(" / "));
        found.extend(config.suppressions.iter().filter_map(|s| unmatched(&s.rule, &headings)));
    }
    found.into_iter().for_each(|finding| advice.give(&path, finding));
}

/// Other keys may belong to a later beadloom, so only what looks like a slip is marked.
fn ignored(project: &Project, entry: &Entry) -> Option<Finding> {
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
        Some(ignoring("").suggesting(&project.config_path(), key, known))
    } else {
        let whole = known.find(|known| key.len() > 2 && known.starts_with(key))?;
        Some(ignoring(&format!("; did you mean `{whole}`?")))
    }
}

fn expired(until: &Field, today: Date) -> Option<Finding> {
    let (date, rest) = until.text.split_at_checked("2000-01-01".len())?;
    let is_shaped = date.bytes().enumerate().all(|(at, byte)| match at {
        4 | 7 => byte == b'-',
        _ => byte.is_ascii_digit(),
    });
    let date: Date = date.parse().ok().filter(|_| is_shaped && !rest.starts_with(is_word))?;
    let message = format!("this suppression expired on {date}, and every role is still told it");
    (date < today && date.year() > 0)
        .then(|| Finding::new(codes::SUPPRESSION_EXPIRED, until.span, message))
}

/// `headings` holds the words of each heading, between spaces and parted by slashes.
fn unmatched(rule: &Field, headings: &str) -> Option<Finding> {
    let parts: Vec<_> = rule.text.split('/').map(words).filter(|part| !part.is_empty()).collect();
    let absent =
        |wrap: &str| parts.iter().find(|part| !headings.contains(&format!("{wrap}{part}")));
    let is_fragmentary =
        |part: &&String| part.len() < 3 && !headings.contains(&format!(" {part} "));
    let (code, message) = if parts.is_empty() {
        let why =
            "beadloom compares only ASCII letters and digits, so this rule matches no heading";
        (codes::SUPPRESSION_UNMATCHED, why.to_owned())
    } else if let Some(part) = absent("") {
        let part = shortened(part, 60);
        (
            codes::SUPPRESSION_UNMATCHED,
            format!("no composed heading holds `{part}`, so this suppresses nothing"),
        )
    } else {
        let part = shortened(absent(" ").or(parts.iter().find(is_fragmentary))?, 60);
        let why = "which beadloom accepts, but which names no rule to an agent";
        (
            codes::SUPPRESSION_VAGUE,
            format!("`{part}` matches only a piece of a word in a heading, {why}"),
        )
    };
    Some(Finding::new(code, rule.span, message))
}

/// Lower-case ASCII words with one space between them.
fn words(text: &str) -> String {
    let lowered = text.to_lowercase();
    let words = lowered.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

fn fallback(project: &Project) -> Option<Finding> {
    let span = project.config.document.root.get("language")?.span;
    let inspected = project.artifacts.iter().filter(|artifact| artifact.is_inspected());
    let layers = inspected.flat_map(|artifact| &artifact.layers).filter(|layer| !layer.is_own());
    let (english, translated): (Vec<_>, Vec<_>) = layers.partition(|layer| layer.fell_back);
    let labels = |layers: Vec<&Layer>| {
        layers.iter().map(|layer| layer.label.clone()).collect::<BTreeSet<_>>()
    };
    let language = &project.config.language;
    let mut message = format!(
        "these layers have no `{language}` template and are composed in English: {}",
        listed(labels(Some(english).filter(|layers| !layers.is_empty())?))
    );
    if !translated.is_empty() {
        message += &format!("; translated are {}", listed(labels(translated)));
    }
    Some(Finding::new(codes::LANGUAGE_FALLBACK, span, message))
}

impl Project {
    /// What a suppression's `rule` can name: the headings of what agents read, in order. beadloom
    /// takes a `#` comment in a code fence for one too.
    pub(crate) fn headings(&self, with_fenced: bool) -> Vec<String> {
        let (mut headings, mut seen) = (Vec::new(), BTreeSet::new());
        for artifact in self.artifacts.iter().filter(|artifact| artifact.is_inspected()) {
            let mut is_fenced = false;
            for line in self.drift.named(artifact, artifact.text()).split('\n') {
                is_fenced ^= line.trim_start().starts_with("```");
                let title = line.trim_start_matches('#');
                if (1..=6).contains(&(line.len() - title.len()))
                    && title.starts_with([' ', '\t'])
                    && (with_fenced || !is_fenced)
                    && seen.insert(title.trim().to_owned())
                {
                    headings.push(title.trim().to_owned());
                }
            }
        }
        headings
    }
}
