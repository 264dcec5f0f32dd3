//! An item's status, attributes and type, against the project's schema.

use std::cell::LazyCell;

use super::Report;
use crate::model::codes::IGNORED_KEY;
use crate::model::{Behaviour, Finding, Fix};
use crate::requirements::Project;
use crate::requirements::codes::{
    ATTRIBUTE_KIND, BAD_STATUS, BAD_TRANSITION, NORMATIVE_MISMATCH, REGISTER_TYPE_MISMATCH, SCHEMA,
};
use crate::requirements::config::{Attribute, AttributeKind, Config, lookup, standard};
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::requirements::item::{Item, TOOL_ATTRIBUTES};
use crate::requirements::signatures::is_retired;
use crate::syntax::python::Repr;
use crate::syntax::{Entry, Node, Style, Value, yaml};
use crate::text::{has_one_near_name, listed, nearest};

pub(super) fn status(project: &Project, member: &Member, report: &mut Report<'_>) {
    let (config, item) = (&project.graph.config, &member.item);
    let span = item.span_of("status");
    if !config.statuses.allows(&item.status) {
        let message = format!(
            "`{}` is not among this project's statuses, {}",
            item.status,
            listed(config.statuses.iter())
        );
        let written = item.fields.get("status").and_then(|status| status.as_str());
        let known = config.statuses.iter().filter(|_| written.is_some());
        report.add(Finding::new(BAD_STATUS, span, message).suggesting_value(
            &item.path,
            &item.status,
            item.style_of("status"),
            known,
        ));
    }
    let Some(earlier) = project.committed(member) else { return };
    let is_restored = config.status_for("tombstone") == Some(&earlier.status)
        && config.is_tombstone(&earlier.status)
        && !is_retired(&earlier.item, config, config);
    let is_withdrawn =
        config.behaviour == Behaviour::V5 && !config.statuses.allows(&earlier.status);
    if !is_restored && !is_withdrawn && !config.allows_transition(&earlier.status, &item.status) {
        let allowed = listed(
            lookup(&config.transitions, &earlier.status).into_iter().flat_map(|next| next.iter()),
        );
        let message = format!(
            "the committed status is `{}`, which cannot move to `{}`; it may move to {allowed}",
            earlier.status, item.status
        );
        report.say(BAD_TRANSITION, span, message);
    }
}

pub(super) fn attributes(graph: &Graph, item: &Item, report: &mut Report<'_>) {
    if report.wants(SCHEMA) {
        for attribute in graph.config.attributes(&item.kind) {
            declared_attribute(item, attribute, report);
        }
    }
    if graph.config.behaviour == Behaviour::V5 && report.wants(ATTRIBUTE_KIND) {
        attribute_kinds(&graph.config, item, report);
    }
    if report.wants(IGNORED_KEY) {
        misspelt_attributes(&graph.config, item, report);
    }
}

fn declared_attribute(item: &Item, attribute: &Attribute, report: &mut Report<'_>) {
    let (name, choices) = (&attribute.name, &attribute.choices);
    let entry = item.field("attrs").entry(name);
    match entry.filter(|entry| !entry.value.is_null() && entry.value.as_str() != Some("")) {
        None if attribute.is_required => {
            let span = entry.map_or(item.key_span("attrs"), |entry| entry.key.span);
            let value = if entry.is_some() { "a value for " } else { "" };
            let message = format!("the type `{}` needs {value}the attribute `{name}`", item.kind);
            report.say(SCHEMA, span, message);
        }
        Some(entry) if !choices.is_empty() && !choices.contains(&entry.value) => {
            let (value, allowed) = (&entry.value, listed(choices.iter().map(Repr)));
            let message = format!("`{name}` is `{}`, and must be one of {allowed}", Repr(value));
            let mut finding = Finding::new(SCHEMA, entry.value_span(), message);
            finding.fixes.extend(nearest_choice(item, value, choices));
            report.add(finding);
        }
        _ => {}
    }
}

fn attribute_kinds(config: &Config, item: &Item, report: &mut Report<'_>) {
    for entry in item.attributes().iter().filter(|entry| !entry.value.is_null()) {
        let mut declared = config.attributes(&item.kind).iter();
        let kind = match declared.find(|attribute| attribute.name == entry.name()) {
            Some(attribute) => attribute.kind.filter(|_| entry.value.as_str() != Some("")),
            None => (entry.name() == "ambiguous").then_some(AttributeKind::Bool),
        };
        if let Some(kind) = kind.filter(|kind| !kind.accepts(&entry.value)) {
            report.add(wrong_kind(entry, kind));
        }
    }
}

fn wrong_kind(entry: &Entry, kind: AttributeKind) -> Finding {
    let (name, value) = (entry.name(), &entry.value);
    let wants_text = matches!(kind, AttributeKind::String | AttributeKind::Text);
    let hint = if wants_text && !value.is_collection() { "; put it in quotes" } else { "" };
    let message =
        format!("`{name}` must be {}, and this is {}{hint}", kind.description(), value.kind());
    Finding::new(ATTRIBUTE_KIND, entry.value_span(), message)
}

/// Advice on each undeclared attribute that resembles one which the item lacks.
fn misspelt_attributes(config: &Config, item: &Item, report: &mut Report<'_>) {
    let of_declaration = match config.behaviour {
        Behaviour::V4 => &[],
        Behaviour::V5 => standard::attribute_names(&item.kind),
    };
    let is_known = |name: &str| {
        let mut declared = config.types.iter().flat_map(|kind| &kind.attributes);
        TOOL_ATTRIBUTES.contains(&name)
            || of_declaration.contains(&name)
            || declared.any(|known| known.name == name)
    };
    let lacking = LazyCell::new(|| {
        let own = config.attributes(&item.kind).iter().map(|attribute| attribute.name.as_str());
        let all = own.chain(TOOL_ATTRIBUTES).chain(of_declaration.iter().copied());
        // Short names resemble too much.
        all.filter(|name| item.attribute(name).is_none() && name.len() > 3).collect::<Vec<_>>()
    });
    for entry in item.attributes().iter().filter(|entry| !is_known(entry.name())) {
        let message = format!("nothing reads the attribute `{}`", entry.key.value);
        let finding = Finding::new(IGNORED_KEY, entry.key.span, message);
        let finding = finding.guessing(&item.path, entry.name(), lacking.iter());
        if !finding.fixes.is_empty() {
            report.add(finding);
        }
    }
}

/// The fix to the member of an enum that a value was meant to be.
fn nearest_choice(item: &Item, value: &Node, choices: &[Value]) -> Option<Fix> {
    let typed = Some(value.text()).filter(|_| !value.is_collection())?;
    let texts = choices.iter().filter_map(Value::as_str);
    let meant = match choices.iter().find(|choice| choice.text() == typed) {
        Some(Value::Str(text)) => text.as_str(),
        // The quotes have made text of a number.
        Some(other) => {
            return Some(Fix::change_to(&item.path, value.outer_span(), &other.text()).safe());
        }
        None => nearest(&typed, texts)?,
    };
    let is_safe =
        meant == typed || has_one_near_name(&typed, choices.iter().filter_map(Value::as_str));
    let fix = if value.style == Style::Plain || meant.contains(['"', '\'', '\\']) {
        Fix::change_to(&item.path, value.outer_span(), &yaml::quoted_if_needed(meant))
    } else {
        Fix::change_to(&item.path, value.span, meant)
    };
    Some(fix.safe_if(is_safe))
}

/// What the item's type and register say that it should be.
pub(super) fn type_defaults(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    let item = &member.item;
    let declared = graph.config.item_type(&item.kind).and_then(|kind| kind.normative);
    if let Some(wanted) = declared.filter(|&wanted| *graph.normative(member) != Value::Bool(wanted))
    {
        let written = item.fields.get("normative");
        let span = item.span_of(if written.is_some() { "normative" } else { "type" });
        let mut finding = Finding::new(
            NORMATIVE_MISMATCH,
            span,
            format!("an item of type `{}` must have `normative: {wanted}`", item.kind),
        );
        let flag = written.filter(|flag| flag.as_bool().is_some());
        finding.fixes.extend(
            flag.map(|flag| Fix::change_to(&item.path, flag.span, &wanted.to_string()).safe()),
        );
        report.add(finding);
    }
    // Where two registers hold one UID, tl judges both copies by the first.
    let register = &graph.target(member.slot).unwrap_or(member).register;
    let held = register.item_type(graph.migrates(member)).filter(|_| member.scope == LOCAL);
    if let Some(held) = held.filter(|held| item.kind != **held) {
        let message = format!("the register `{}` holds items of type `{held}`", register.prefix);
        let finding = Finding::new(REGISTER_TYPE_MISMATCH, item.span_of("type"), message);
        report.add(finding.suggesting_value(&item.path, &item.kind, item.style_of("type"), [held]));
    }
}
