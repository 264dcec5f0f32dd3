//! The hover on a reference: its file and, in a composition, the behaviours that apply to an agent.

use std::path::Path;

use crate::idd::{AgentIndex, IddFile, ResolvedComposition, SpannedText};
use crate::model::{Hover, slashed};
use crate::text::escape::{code, markdown};
use crate::text::{Span, shortened};

/// On a referenced intent or trigger, or on an agent outside a composition.
pub(super) fn of_reference(document: &IddFile, offset: usize) -> Option<Hover> {
    let hover = |written: &SpannedText, about: Option<&str>, file: &Path| {
        let paragraphs = [vec![code(&written.text)], file_paragraphs(document, about, file)];
        Hover { span: written.span, markdown: paragraphs.concat().join("\n\n") }
    };
    if let Some(agent) = document.agents.iter().find(|agent| agent.written.span.touches(offset)) {
        let profile = agent.profile.as_ref()?;
        return Some(hover(&agent.written, profile.description.as_deref(), &profile.path));
    }
    let referenced = &document.composition_at(offset)?.referenced;
    let file = referenced.iter().find(|file| file.written.span.touches(offset))?;
    Some(hover(&file.written, file.summary.as_deref(), &file.path))
}

fn file_paragraphs(document: &IddFile, about: Option<&str>, file: &Path) -> Vec<String> {
    let place = format!("Defined in {}", code(&slashed(file, &document.project)));
    about.map(|text| markdown(&shortened(text, 300))).into_iter().chain([place]).collect()
}

pub(super) fn in_composition(document: &IddFile, offset: usize) -> Option<Hover> {
    let resolved = document.composition_at(offset)?;
    let (span, index) = agent_at(resolved, offset)?;
    Some(Hover { span, markdown: paragraphs_on(document, resolved, index).join("\n\n") })
}

/// The agent whose reference, id or role is at an offset, and the span of that text.
fn agent_at(resolved: &ResolvedComposition, offset: usize) -> Option<(Span, AgentIndex)> {
    for agent in &resolved.composition.agents {
        let parts = [agent.reference.as_ref(), Some(&agent.id), agent.role.as_ref()];
        if let Some(part) = parts.into_iter().flatten().find(|part| part.span.touches(offset))
            && let Some(index) = resolved.roster.find(&agent.id)
        {
            return Some((part.span, index));
        }
    }
    let (name, index) = resolved.name_uses().find(|(name, _)| name.span.touches(offset))?;
    Some((name.span, index))
}

fn paragraphs_on(
    document: &IddFile,
    resolved: &ResolvedComposition,
    index: AgentIndex,
) -> Vec<String> {
    let (agent, profile) = (resolved.agent(index), &resolved.profiles[index]);
    let role = agent.role.as_ref().map(|role| format!(", role {}", code(&role.text)));
    let mut paragraphs =
        vec![format!("Agent {}{}", code(resolved.roster.id(index)), role.unwrap_or_default())];
    if let Some(profile) = profile {
        paragraphs.extend(file_paragraphs(document, profile.description.as_deref(), &profile.path));
    }
    let behaviors = resolved.effective_behaviors(index).into_iter().map(|effective| {
        let overridden = effective.overrode.iter().rev().map(|(behavior, level)| {
            format!(", overrides {} ({})", code(&behavior.written.text), level.name())
        });
        let (written, level) = (code(&effective.behavior.written.text), effective.level.name());
        format!("{written} ({level}){}", overridden.collect::<String>())
    });
    paragraphs.push(
        titled_list("Behaviours", behaviors).unwrap_or_else(|| "No behaviours apply.".into()),
    );
    let values = resolved.composition.intent.iter().flat_map(|intent| &intent.values);
    paragraphs.extend(titled_list("Values", values.map(|value| markdown(&value.text))));
    paragraphs
}

fn titled_list(title: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let list: String = items.map(|item| format!("\n- {item}")).collect();
    (!list.is_empty()).then(|| format!("**{title}**\n{list}"))
}
