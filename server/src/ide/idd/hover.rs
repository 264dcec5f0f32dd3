//! What an agent is, and how it behaves in this composition.

use crate::idd::{Checked, CompositionFile};
use crate::model::{Hover, slashed};
use crate::text::escape::{code, markdown};
use crate::text::shortened;

pub(super) fn hover(document: &CompositionFile, offset: usize) -> Option<Hover> {
    let checked = document.composition_at(offset)?;
    let entries =
        checked.composition.agents.iter().filter_map(|a| Some((a, checked.roster.find(&a.id)?)));
    let declared = entries.flat_map(|(agent, seat)| {
        let words = [agent.reference.as_ref(), Some(&agent.id), agent.role.as_ref()];
        words.into_iter().flatten().map(move |word| (word.span, seat))
    });
    let named = checked.names().map(|(name, seat)| (name.span, seat));
    let (span, seat) = declared.chain(named).find(|(span, _)| span.touches(offset))?;
    Some(Hover { span, markdown: described(document, checked, seat).join("\n\n") })
}

fn described(document: &CompositionFile, checked: &Checked, seat: usize) -> Vec<String> {
    let (agent, profile) = (checked.agent(seat), &checked.profiles[seat]);
    let role = agent.role.as_ref().map(|role| format!(", role {}", code(&role.text)));
    let mut paragraphs =
        vec![format!("Agent {}{}", code(checked.roster.id(seat)), role.unwrap_or_default())];
    if let Some(profile) = profile {
        paragraphs.extend(profile.description.iter().map(|text| markdown(&shortened(text, 300))));
        paragraphs.push(format!("Defined in {}", code(&slashed(&profile.path, &document.project))));
    }
    let behaviors = checked.stacked(seat).into_iter().map(|stacked| {
        let lost = stacked.overrode.iter().rev().map(|(behavior, level)| {
            format!(", overrides {} ({})", code(&behavior.written.text), level.name())
        });
        let (written, level) = (code(&stacked.behavior.written.text), stacked.level.name());
        format!("{written} ({level}){}", lost.collect::<String>())
    });
    paragraphs.push(
        titled_list("Behaviours", behaviors).unwrap_or_else(|| "No behaviours apply.".into()),
    );
    let values = checked.composition.intent.iter().flat_map(|intent| &intent.values);
    paragraphs.extend(titled_list("Values", values.map(|value| markdown(&value.text))));
    paragraphs
}

fn titled_list(title: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let list: String = items.map(|item| format!("\n- {item}")).collect();
    (!list.is_empty()).then(|| format!("**{title}**\n{list}"))
}
