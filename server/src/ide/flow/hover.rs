//! The hover on a marker: its duty's text, who owes the duty, and who is told it.

use std::collections::BTreeMap;
use std::path::Path;

use crate::flow::{Duty, MarkerSite, Project};
use crate::model::Hover;
use crate::text::escape::{code, fenced};

const MAX_PROSE_CHARS: usize = 700;
/// How many places, names or texts of one kind are shown.
const MAX_SHOWN: usize = 8;

pub(crate) fn on_marker(project: &Project, path: &Path, offset: usize) -> Option<Hover> {
    let site = project.site_at(path, offset)?;
    let marker = site.marker();
    let mut tokens = marker.roles(&site.fragment.text).chain([marker.id]);
    let span = tokens.find(|span| span.touches(offset)).unwrap_or(marker.span);
    let unknown = Duty::default();
    let duty = project.duties.get(site.id()).unwrap_or(&unknown);
    let mut parts = vec![format!("**Duty** {}, {}", code(site.id()), declared(duty))];
    if !project.inspects(path) {
        parts.push(
            "beadloom ignores this marker: no role, command or CLAUDE.md includes this file."
                .into(),
        );
    }
    parts.push(delivery(project, duty));
    parts.extend(texts(project, duty, &site));
    parts.retain(|part| !part.is_empty());
    Some(Hover { span, markdown: parts.join("\n\n") })
}

fn place(site: &MarkerSite) -> String {
    let line = site.fragment.line_number(site.marker().id.start());
    code(&format!("{}:{line}", site.fragment.label))
}

fn names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter().map(|name| code(name.as_ref()));
    let shown = names.by_ref().take(MAX_SHOWN).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn declared(duty: &Duty) -> String {
    let mut places: Vec<_> = duty.declarations.iter().take(MAX_SHOWN).map(place).collect();
    places.dedup();
    match places.is_empty() {
        true => "**declared nowhere**".to_owned(),
        false => format!("declared in {}", places.join(", ")),
    }
}

fn delivery(project: &Project, duty: &Duty) -> String {
    let mut told = BTreeMap::<String, Vec<&str>>::new();
    for (reader, carrier) in &duty.carriers {
        told.entry(place(carrier)).or_default().push(reader);
    }
    let (known, unknown): (Vec<_>, Vec<_>) =
        duty.owed_by.iter().partition(|name| project.role(name).is_some());
    let untold = known.iter().filter(|name| !duty.carriers.contains_key(**name));
    let mut lines = vec![("Owed by".to_owned(), names(&known))];
    lines.extend(told.iter().map(|(place, readers)| (format!("Told by {place}"), names(readers))));
    lines.push(("**Not told**".to_owned(), names(untold)));
    lines.push(("**No such role**".to_owned(), names(unknown)));
    lines.retain(|(_, names)| !names.is_empty());
    lines.iter().map(|(label, names)| format!("- {label}: {names}")).collect::<Vec<_>>().join("\n")
}

/// Each distinct wording of the duty, starting with that of the marker itself.
fn texts(project: &Project, duty: &Duty, here: &MarkerSite) -> Vec<String> {
    // In beadloom's templates a declaration comes after its text, so what follows is unrelated.
    let has_own_text = |site: &&MarkerSite| {
        !site.marker().declares() || !project.is_installed(&site.fragment.path)
    };
    let sites =
        std::iter::once(here).chain(duty.declarations.first()).chain(duty.carriers.values());
    let (mut seen, mut shown) = (Vec::new(), Vec::new());
    for site in sites.filter(has_own_text).take(MAX_SHOWN) {
        let mut prose = site.prose();
        if let Some((cut, _)) = prose.char_indices().nth(MAX_PROSE_CHARS) {
            prose.replace_range(cut.., "…");
        }
        if !prose.is_empty() && !seen.contains(&prose) {
            shown.push(format!("{}\n{}", place(site), fenced("markdown", &prose)));
            seen.push(prose);
        }
    }
    shown
}
