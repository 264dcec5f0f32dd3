//! Completion in a composition. It works on the text before the cursor, because a half-typed file
//! rarely parses.

use std::collections::BTreeSet;

use super::keys::describe;
use super::{recipe, skeleton};
use crate::idd::{
    AgentProfile, CONFIRMATIONS, Form, IddFile, Kind, ResolvedComposition, Section, keys_under,
    name_key, sections_at,
};
use crate::ide::slot::{Role, Scalar, Syntax, Word, YamlPlace};
use crate::model::{Completion, CompletionKind, Completions, Files, slashed};
use crate::syntax::yaml::quoted_if_needed;
use crate::text::{escape, line_at, shortened};

/// How many of the offered agents' files are read for their descriptions.
const MAX_DESCRIPTIONS: usize = 50;

pub(super) fn complete(
    files: &dyn Files,
    document: &IddFile,
    offset: usize,
) -> Option<Completions> {
    let mut completions = match document.kind {
        Kind::Composition => {
            skeleton::completion(document, offset).or_else(|| in_composition(document, offset))?
        }
        Kind::Recipe | Kind::AgentList => recipe::complete(document, offset)?,
    };
    for item in completions.items.iter_mut().take(MAX_DESCRIPTIONS) {
        let mut agents = document.known_agents.iter();
        let label = Some(&item.label);
        if let Some(known) =
            agents.find(|it| Some(&it.reference) == label || it.qualified.as_ref() == label)
        {
            let description =
                AgentProfile::read(files, &known.path).description.unwrap_or_default();
            item.documentation = escape::markdown(&shortened(&description, 300));
        }
    }
    Some(completions).filter(|completions| !completions.items.is_empty())
}

fn in_composition(document: &IddFile, offset: usize) -> Option<Completions> {
    let text: &str = &document.text;
    let line = line_at(text, offset);
    let is_word_char = |c: char| c.is_alphanumeric() || "-_@/:.".contains(c);
    let before = text.get(line.start()..offset)?;
    let typed =
        before[before.trim_end_matches(is_word_char).len()..].trim_start_matches([':', '-']);
    let resolved = document.composition_at(offset)?;
    let cursor = Cursor { document, resolved, start: offset - typed.len(), typed };
    let word = Word::new(text, offset, typed);
    match document.form {
        Form::Markdown => Some(word.offer(cursor.in_markdown())),
        Form::Yaml => cursor.in_yaml_or_json(word, &YamlPlace::new(Syntax::Yaml, text, offset)),
        Form::Json => cursor.in_yaml_or_json(word, &YamlPlace::new(Syntax::Json, text, offset)),
    }
}

struct Cursor<'a> {
    document: &'a IddFile,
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
            [Section::Context | Section::Sequence] => self.ids(),
            _ => Vec::new(),
        }
    }

    fn in_yaml_or_json(&self, word: Word<'_>, place: &YamlPlace<'_>) -> Option<Completions> {
        let scalar = place.scalar()?;
        let (keys, written) = (place.keys(), scalar.text());
        let candidates = self.candidates(place);
        let names_several = matches!(keys.last(), Some(&("after" | "context_flows")))
            && written.contains([' ', ',', '[', '>', '→']);
        Some(match names_several {
            true if scalar.typed().is_empty() && scalar.quote().is_none() => return None,
            true if !scalar.typed().ends_with(self.typed) || self.is_within_arrow() => return None,
            true => word
                .offer(candidates.into_iter().filter_map(|name| within(&scalar, name)).collect()),
            false => scalar.offer(candidates),
        })
    }

    fn is_within_arrow(&self) -> bool {
        let (before, after) = self.document.text.split_at(self.start + self.typed.len());
        before.ends_with('-') && after.starts_with('>')
    }

    fn candidates(&self, place: &YamlPlace<'_>) -> Vec<Completion> {
        let (form, before) = (self.document.form, self.line_before_word());
        let is_value = place.role == Role::Value;
        let is_after_arrow = before.contains("->") || before.contains('→');
        let may_be_key =
            place.role == Role::Key || place.role == Role::Item && !place.is_in_brackets();
        let keys = |names: Vec<Completion>| {
            let key = |name| Completion { kind: CompletionKind::Key, ..name };
            names.into_iter().filter(|_| may_be_key).map(key).collect::<Vec<_>>()
        };
        let fields = |parent| {
            let field = |name: &&str| Completion {
                documentation: describe(Kind::Composition, parent, name).unwrap_or_default().into(),
                ..Completion::new(CompletionKind::Key, *name)
            };
            keys(keys_under(parent, form).iter().map(field).collect())
        };
        match (&place.keys()[..], form) {
            ([.., "agents", "ref"], _) | ([.., "agents", "name"], Form::Json) => self.references(),
            ([.., "agents"], Form::Yaml) if place.role == Role::Item => {
                [self.references(), fields("agents")].concat()
            }
            ([.., "sequence", "parallel" | "after"], _) => self.ids(),
            ([.., "agent_specific"], _) => keys(self.ids()),
            ([.., "context_flows", "from"], _) => self.ends("output"),
            ([.., "context_flows", "to"], _) => self.ends("input"),
            ([.., "context_flows"], _) if place.role != Role::Item => fields("context_flows"),
            ([.., "context_flows"], _) if is_after_arrow => self.ends("input"),
            ([.., "context_flows"], _) => [self.ends("output"), fields("context_flows")].concat(),
            ([.., "role_specific"], _) => {
                let roles =
                    self.resolved.agents().filter_map(|agent| Some(&agent.role.as_ref()?.text));
                keys(completions_of(CompletionKind::Key, roles.collect::<BTreeSet<_>>()))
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
        let known = self.document.known_agents.iter().map(|known| {
            let item = Completion::new(CompletionKind::Reference, &known.reference)
                .with_detail(slashed(&known.path, &self.document.project));
            match &known.qualified {
                Some(qualified) if self.typed.contains(':') => {
                    Completion { label: qualified.clone(), ..item }
                }
                _ => item,
            }
        });
        known.chain([Completion::new(CompletionKind::Reference, "self")]).collect()
    }

    fn ids(&self) -> Vec<Completion> {
        let ids = self.resolved.agents().map(|agent| {
            let role = agent.role.as_ref().map(|role| role.text.as_str()).unwrap_or_default();
            Completion::new(CompletionKind::Reference, agent.id.text.as_str()).with_detail(role)
        });
        ids.collect()
    }

    /// An agent's id, and once that is typed, its ports on one side.
    fn ends(&self, direction: &str) -> Vec<Completion> {
        let Some((id, _)) = self.typed.split_once('.') else { return self.ids() };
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

/// A name as it is written inside a longer string, unless that string would need other quotes.
fn within(string: &Scalar, name: Completion) -> Option<Completion> {
    let text = match string.quote() {
        Some(quote) => quote.escape(&name.label)?,
        None => Some(quoted_if_needed(&name.label)).filter(|text| *text == name.label)?,
    };
    (name.kind != CompletionKind::Key).then(|| name.inserting(text))
}

fn completions_of(
    kind: CompletionKind,
    labels: impl IntoIterator<Item = impl AsRef<str>>,
) -> Vec<Completion> {
    labels.into_iter().map(|label| Completion::new(kind, label.as_ref())).collect()
}
