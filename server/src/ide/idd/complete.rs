//! Completion in a composition. It works on the text before the cursor, because a half-typed file
//! rarely parses.

use std::collections::BTreeSet;

use super::keys::enclosing_keys;
use crate::idd::{
    AgentProfile, CONFIRMATIONS, CompositionFile, Form, ResolvedComposition, Section, keys_under,
    name_key, sections_at,
};
use crate::model::{Completion, CompletionKind, Completions, Files, slashed};
use crate::text::{Span, escape, line_at, shortened};

/// How many of the offered agents' files are read for their descriptions.
const MAX_DESCRIPTIONS: usize = 50;

pub(super) fn complete(
    files: &dyn Files,
    document: &CompositionFile,
    offset: usize,
) -> Option<Completions> {
    let text: &str = &document.text;
    let line = line_at(text, offset);
    let is_word_char = |c: char| c.is_alphanumeric() || "-_@/:.".contains(c);
    let before = text.get(line.start()..offset)?;
    let typed =
        before[before.trim_end_matches(is_word_char).len()..].trim_start_matches([':', '-']);
    let after = &text[offset..line.end()];
    let rest =
        after.find(|c: char| !(c.is_alphanumeric() || "-_".contains(c))).unwrap_or(after.len());
    let span = Span::new(offset - typed.len(), offset + rest);
    let cursor =
        Cursor { document, resolved: document.composition_at(offset)?, start: span.start(), typed };
    let candidates = match document.form {
        Form::Markdown => cursor.in_markdown(),
        Form::Yaml | Form::Json => cursor.in_yaml_or_json(),
    };
    let mut completions = Completions::matching(span, typed, candidates);
    for item in completions.items.iter_mut().take(MAX_DESCRIPTIONS) {
        let known = document.known_agents.iter().find(|known| known.reference == item.label);
        let description =
            known.and_then(|known| AgentProfile::read(files, &known.path).description);
        item.documentation = escape::markdown(&shortened(&description.unwrap_or_default(), 300));
    }
    Some(completions).filter(|completions| !completions.items.is_empty())
}

struct Cursor<'a> {
    document: &'a CompositionFile,
    resolved: &'a ResolvedComposition,
    /// Where the typed word starts.
    start: usize,
    typed: &'a str,
}

impl Cursor<'_> {
    fn line_before_word(&self) -> &str {
        let text = &self.document.text;
        &text[line_at(text, self.start).start()..self.start]
    }

    fn in_markdown(&self) -> Vec<Completion> {
        let starts_item = !self.line_before_word().contains(char::is_alphabetic);
        match sections_at(&self.document.text, self.start) {
            [Section::Agents, ..] if starts_item => self.references(),
            [Section::Context | Section::Sequence] => self.ids(""),
            _ => Vec::new(),
        }
    }

    fn in_yaml_or_json(&self) -> Vec<Completion> {
        let form = self.document.form;
        let keys = enclosing_keys(&self.document.text[..self.start], form);
        let before = self.line_before_word();
        let is_value = before.trim_end_matches([' ', '"', '\'']).ends_with(':');
        let starts_entry = before.contains(['-', '[']) && !before.contains('{');
        let is_after_arrow = before.contains("->") || before.contains('→');
        let fields = |parent| completions_of(CompletionKind::Key, keys_under(parent, form));
        match (&keys[..], form) {
            ([.., "agents", "ref"], _) | ([.., "agents", "name"], Form::Json) => self.references(),
            ([.., "agents"], Form::Yaml) if starts_entry => {
                [self.references(), fields("agents")].concat()
            }
            ([.., "sequence", "parallel" | "after"] | [.., "agent_specific"], _) => self.ids(""),
            ([.., "context_flows", "from"], _) => self.ends("output"),
            ([.., "context_flows", "to"], _) => self.ends("input"),
            ([.., "context_flows"], _) if is_after_arrow => self.ends("input"),
            ([.., "context_flows"], _) => [self.ends("output"), fields("context_flows")].concat(),
            ([.., "role_specific"], _) => {
                let roles =
                    self.resolved.agents().filter_map(|agent| Some(&agent.role.as_ref()?.text));
                completions_of(CompletionKind::Value, roles.collect::<BTreeSet<_>>())
            }
            ([.., "confirmation"], _) => completions_of(CompletionKind::Value, CONFIRMATIONS),
            _ if is_value => Vec::new(),
            ([.., "behaviors", _], _) => Vec::new(),
            ([] | ["decomposition"], Form::Json) => fields("composition"),
            ([.., parent], _) => fields(parent),
            ([], _) => Vec::new(),
        }
    }

    fn references(&self) -> Vec<Completion> {
        // YAML cannot start a value with `@`.
        let needs_quotes =
            self.document.form == Form::Yaml && !self.line_before_word().ends_with(['"', '\'']);
        let known = self.document.known_agents.iter().map(|known| {
            let item = Completion::new(CompletionKind::Reference, &known.reference)
                .with_detail(slashed(&known.path, &self.document.project));
            match &known.qualified {
                Some(qualified) if self.typed.contains(':') => {
                    Completion { label: qualified.clone(), ..item }
                }
                _ if needs_quotes && known.reference.starts_with('@') => {
                    item.inserting(format!("\"{}\"", known.reference))
                }
                _ => item,
            }
        });
        known.chain([Completion::new(CompletionKind::Reference, "self")]).collect()
    }

    fn ids(&self, suffix: &str) -> Vec<Completion> {
        let ids = self.resolved.agents().map(|agent| {
            let role = agent.role.as_ref().map(|role| role.text.as_str()).unwrap_or_default();
            Completion::new(CompletionKind::Reference, format!("{}{suffix}", agent.id.text))
                .with_detail(role)
        });
        ids.collect()
    }

    /// An agent's id, and once that is typed, its ports on one side.
    fn ends(&self, direction: &str) -> Vec<Completion> {
        let Some((id, _)) = self.typed.split_once('.') else { return self.ids("") };
        let Some(index) = self.resolved.roster.find_key(&name_key(id)) else { return Vec::new() };
        let agent = self.resolved.agent(index);
        let ports = if direction == "output" { &agent.outputs } else { &agent.inputs };
        let names: Vec<_> = ports.iter().flatten().map(|port| port.text.as_str()).collect();
        let names = if names.is_empty() { vec![""] } else { names };
        completions_of(
            CompletionKind::Value,
            names.iter().map(|port| format!("{id}.{direction}.{port}")),
        )
    }
}

fn completions_of(
    kind: CompletionKind,
    labels: impl IntoIterator<Item = impl AsRef<str>>,
) -> Vec<Completion> {
    labels.into_iter().map(|label| Completion::new(kind, label.as_ref())).collect()
}
