//! Gives a new item another UID, when the base has taken its own.

use crate::model::{Change, Fix};
use crate::requirements::Project;
use crate::requirements::graph::{LOCAL, Member};
use crate::text::{Span, TextEdit};
use crate::world::World;

/// Every reference on this branch is to this item, since the base's has not been merged yet.
pub(super) fn fix(world: &World, project: &Project, member: &Member) -> Option<Fix> {
    let (graph, item) = (&project.graph, &member.item);
    let own = graph.members().filter(|other| other.scope == LOCAL);
    let used = own.map(|other| &other.item.uid).chain(project.baseline()?.fork.items()?.keys());
    let uid = member.register.next_uid(used.map(|uid| uid.as_str()));
    let mut changes = Vec::new();
    for (path, place) in world.places(&graph.symbol(member)?) {
        // A project that borrows this one has its namespace in front.
        let span = Span::new(place.span.end().checked_sub(item.uid.len())?, place.span.end());
        (span.of(&world.text(&path)) == item.uid).then_some(())?;
        changes.push(Change::Edit { path, edit: TextEdit::replace(span, &uid) });
    }
    let to = item.path.with_file_name(format!("{uid}.yml"));
    changes.push(Change::Move { from: item.path.to_path_buf(), to });
    let warning =
        if item.ratifications.is_empty() { "" } else { "; it must then be ratified again" };
    Some(Fix::new(
        format!("Change this item's UID to `{uid}`, wherever it is cited{warning}"),
        changes,
    ))
}
