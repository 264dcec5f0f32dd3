//! What a filter sees of an item.

use smol_str::SmolStr;

use super::operand::Operand;
use super::view::View;
use crate::model::Behaviour;
use crate::requirements::built;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::requirements::time::{NoTime, Utc};
use crate::syntax::Value;
use crate::syntax::filter::{Collection, Field};

/// Fails only on a time that is not one, as tl does.
pub(super) fn read<'a>(
    graph: &'a Graph,
    member: &'a Member,
    view: View,
    field: Field,
) -> Result<Operand<'a>, String> {
    let (config, item) = (&graph.config, &member.item);
    let written = |key| Operand::from(item.field(key));
    let signed = || graph.signed(member);
    Ok(match field {
        Field::Uid if view == View::Mangled => Operand::text(graph.name(member.slot).clone()),
        Field::Uid => Operand::text(graph.label(member)),
        Field::Register => Operand::text(register(graph, member, view)),
        Field::Normative => graph.normative(member).into(),
        Field::Attrs if item.attributes().is_empty() => Operand::owned(Value::Map([].into())),
        Field::Attrs => written("attrs"),
        Field::Links => Operand::Links,
        Field::Type => written("type"),
        Field::Status if config.behaviour == Behaviour::V5 => Operand::text(item.status.clone()),
        Field::Status => written("status"),
        Field::Derived => written("derived"),
        Field::Title => written("title"),
        Field::Text => written("text"),
        Field::Rationale => written("rationale"),
        Field::Target => attribute(member, "target"),
        Field::Signed => signed().shortfall().is_none().into(),
        Field::Stale => signed().has_stale_signature().into(),
        Field::Retired => graph.is_retired(member).into(),
        Field::Reviewed => graph.fingerprint(member).matches(item.field("reviewed")).into(),
        Field::Signers => Operand::Many(
            Collection::List,
            signed().signers().into_iter().map(Operand::text).collect(),
        ),
        Field::SignedAt => time(signed().latest_time())?,
        Field::Built => config.built_statuses.contains(&item.status).into(),
        Field::BuiltAt => time(built::last_built(config, item))?,
        Field::Adopted => built::is_adopted(config, item).map_err(|bad| bad.to_string())?.into(),
    })
}

pub(super) fn attribute<'a>(member: &'a Member, name: &str) -> Operand<'a> {
    member.item.attribute(name).map_or(Operand::NULL, |value| Operand::from(&value.value))
}

fn time<'a>(time: Result<Option<Utc>, NoTime>) -> Result<Operand<'a>, String> {
    let time = time.map_err(|bad| bad.to_string())?;
    Ok(time.map_or(Operand::NULL, |time| Operand::text(time.to_string())))
}

fn register(graph: &Graph, member: &Member, view: View) -> SmolStr {
    if member.scope == LOCAL && !member.register.has_prefix() {
        // While a manifest is broken, the UID is the best guess at its prefix.
        member.item.uid.split('-').next().unwrap_or_default().into()
    } else if member.scope == LOCAL || view == View::Mangled {
        graph.register_prefix(member).into()
    } else {
        graph.label(member).rsplit_once('-').unwrap_or_default().0.into()
    }
}
