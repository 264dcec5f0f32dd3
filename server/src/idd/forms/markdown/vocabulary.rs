//! The headings and labels of the Markdown form, and the inline marks around them.

use crate::idd::names::name_key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Intent,
    Trigger,
    Agents,
    Context,
    Behaviors,
    Sequence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    Goal,
    SuccessCriteria,
    ScopeIn,
    ScopeOut,
    Values,
    Activation,
    PreConditions,
    Confirmation,
    DataFlow,
    Sequence,
    Confidence,
    /// A known label whose text no rule reads.
    Other,
}

/// The sections that a heading opens: usually one or none.
pub(super) fn sections(heading: &str) -> &'static [Section] {
    if heading.len() > 120 {
        return &[];
    }
    let suffixes = [" (", " [", " - ", " -- ", " – ", " — "];
    let end = suffixes.iter().filter_map(|start| heading.find(start)).min();
    let name = name_key(&heading[..end.unwrap_or(heading.len())]);
    let name = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    let questions = ["-why", "-when", "-who", "-what", "-how"];
    match questions.iter().find_map(|word| name.strip_suffix(word)).unwrap_or(name) {
        "intent" | "why" => &[Section::Intent],
        "trigger" | "triggers" | "when" => &[Section::Trigger],
        "agent" | "agents" | "who" => &[Section::Agents],
        "context" | "what" => &[Section::Context],
        "behavior" | "behaviors" | "behaviour" | "behaviours" | "how" => &[Section::Behaviors],
        "sequence" => &[Section::Sequence],
        "agents-sequence" | "agents-and-sequence" | "agent-sequence" => {
            &[Section::Agents, Section::Sequence]
        }
        _ => &[],
    }
}

pub(super) fn label(name: &str) -> Option<Label> {
    if name.len() > 40 {
        return None;
    }
    Some(match name_key(name).as_str() {
        "goal" => Label::Goal,
        "success-criteria" => Label::SuccessCriteria,
        "scope" | "scope-in" | "in-scope" => Label::ScopeIn,
        "scope-out" | "out-of-scope" | "out-scope" => Label::ScopeOut,
        "values" => Label::Values,
        "activation" => Label::Activation,
        "pre-conditions" | "preconditions" => Label::PreConditions,
        "confirmation" => Label::Confirmation,
        "data-flow" => Label::DataFlow,
        "sequence" => Label::Sequence,
        "confidence" => Label::Confidence,
        "auto-detected" | "provided" | "to-discover" | "instruction" | "rationale" => Label::Other,
        _ => return None,
    })
}

/// Takes `Label: value` apart into the label, its text and the value.
pub(super) fn labelled(text: &str) -> Option<(Label, &str, &str)> {
    let (name, value) = text.split_once(':')?;
    Some((label(name)?, without_markup(name), value.trim_start_matches(['*', '_']).trim()))
}

/// Splits at the first colon that ends a word. The colon in `bundle:agent` does not count.
pub(super) fn split_at_colon(text: &str) -> Option<(&str, &str)> {
    text.match_indices(':').find_map(|(at, _)| {
        let rest = text[at + 1..].trim_start_matches(['*', '_']);
        (rest.is_empty() || rest.starts_with(char::is_whitespace))
            .then(|| (&text[..at], rest.trim()))
    })
}

/// The text without the emphasis or code marks around it.
pub(super) fn without_markup(text: &str) -> &str {
    let inner = text.trim().trim_matches(['*', '_', '`']).trim();
    // The marks may belong to the first or last word alone.
    if inner.contains(['*', '`']) { text.trim() } else { inner }
}

/// Whether a value is blank or `(none)`.
pub(super) fn says_none(value: &str) -> bool {
    let value = without_markup(value);
    value.is_empty() || value.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("(none)"))
}

/// The entries of a comma list. Commas inside brackets do not separate.
pub(super) fn comma_list(value: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let entries = value.trim_end_matches('.').split(move |c| {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    });
    entries.map(without_markup).filter(|entry| !entry.is_empty())
}
