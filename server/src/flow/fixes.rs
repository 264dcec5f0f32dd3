//! Ways to mend the four duty findings. None of them edits an installed template.

use super::duties::Verdict;
use super::{Artifact, Kind, Project, Site, codes};
use crate::model::{Change, Finding, Fix};
use crate::syntax::marker::{CLOSE, OPEN, ROLES};
use crate::text::{TextEdit, did_you_mean, nearest, with_line_ending};

/// How many findings get help. Each is compared with every duty, so a huge flow gets fewer.
pub(super) fn allowance(project: &Project) -> usize {
    (100_000 / project.duties.len().max(1)).clamp(1, 200)
}

/// The finding with its suggestion, related places and fixes.
pub(super) fn helped(project: &Project, Verdict { site, finding }: &Verdict) -> Finding {
    let mut finding = finding.clone();
    match finding.rule {
        rule if rule == codes::DUTY_UNDELIVERED => deliver(project, site, &mut finding),
        rule if rule == codes::DUTY_UNDECLARED => declare(project, site, &mut finding),
        rule if rule == codes::DUTY_UNKNOWN_ROLE => correct_role(project, site, &mut finding),
        _ => add_list(project, site, &mut finding),
    }
    finding.fixes.retain(|fix| fix.changes.iter().all(|c| !project.is_installed(c.path())));
    finding
}

/// The name that `typed` is a slip for, or that it lengthens or cuts short: `developer` for `dev`.
pub(super) fn nearest_name<'a>(
    typed: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Option<&'a str> {
    let lowered = typed.to_lowercase();
    let is_akin =
        |name: &&str| lowered.starts_with(name) || typed.len() > 2 && name.contains(&lowered);
    nearest(typed, names.clone()).or_else(|| names.into_iter().find(is_akin))
}

fn nearest_role<'a>(project: &'a Project, typed: &str) -> Option<&'a str> {
    let names: Vec<_> = project.roles().map(|role| role.name.as_str()).collect();
    nearest_name(typed, names.into_iter())
}

/// Adds a paragraph to the end of an artifact's project fragment, which it creates if need be.
pub(super) fn append(artifact: &Artifact, paragraph: &str) -> (Change, String) {
    let before: String = artifact.layers.iter().map(|layer| layer.text()).collect();
    let breaks = before.len() - before.trim_end_matches('\n').len();
    let added =
        format!("{}{}\n", "\n".repeat(2_usize.saturating_sub(breaks)), paragraph.trim_end());
    let change = match artifact.own_layer().map(|layer| &layer.fragment) {
        Some(own) => {
            let edit = TextEdit::insert(own.text.len(), with_line_ending(&added, &own.text));
            Change::Edit { path: own.path.clone(), edit }
        }
        None => Change::Create { path: artifact.own_path.clone(), text: added.clone() },
    };
    (change, added)
}

/// Whether text can be added to the artifact's project fragment without harm to what is there.
pub(super) fn is_appendable(artifact: &Artifact) -> bool {
    artifact.own_layer().is_none_or(|layer| layer.fragment.error.is_none())
}

fn deliver(project: &Project, site: &Site, finding: &mut Finding) {
    let Some(role) = finding.role.as_ref().and_then(|name| project.role(name)) else { return };
    let id = site.id();
    let strays = project.duties.iter().filter(|(_, duty)| {
        duty.declarations.is_empty() && duty.carriers.contains_key(role.reader())
    });
    if let Some(typed) = nearest(id, strays.map(|(id, _)| id)) {
        let carrier = project.duties[typed].carriers[role.reader()].location();
        let edit = TextEdit::replace(carrier.span, id);
        let title = format!("Change `{typed}` to `{id}` in {}", project.relative(&carrier.path));
        finding.fixes.push(Fix::edit(title, &carrier.path, edit));
        finding.related.push((carrier, format!("`{}` is told `{typed}` instead", role.name)));
    }
    if is_appendable(role) {
        // The declaration's own words fit any role; another role's may not.
        let sources = std::iter::once(site).chain(project.duties[id].carriers.values());
        let prose = sources.map(Site::prose).find(|prose| !prose.is_empty()).unwrap_or_default();
        let first_paragraph = prose.split("\n\n").next().filter(|text| !text.starts_with('#'));
        let prose = first_paragraph.filter(|text| !text.contains("```")).unwrap_or(&prose);
        let (change, _) = append(role, &format!("{OPEN} beadloom:carries={id} {CLOSE}\n{prose}"));
        let title =
            format!("Tell `{}` this duty in {}", role.name, project.relative(&role.own_path));
        finding.fixes.push(Fix::new(title, vec![change]));
    }
}

fn declare(project: &Project, site: &Site, finding: &mut Finding) {
    let id = site.id();
    let declared = project.duties.iter().filter(|(_, duty)| !duty.declarations.is_empty());
    *finding = finding.clone().suggesting(&site.fragment.path, id, declared.map(|(id, _)| id));
    if let Some(broken) = project.duties[id].malformed.first() {
        let label = "this marker would declare it, but has no readable list";
        return finding.related.push((broken.location(), label.to_owned()));
    }
    // The rules for all roles belong in CLAUDE.md.
    let home = project.artifacts.iter().find(|artifact| artifact.kind == Kind::Claude);
    if let Some(home) = home.filter(|home| is_appendable(home))
        && let Some(roles) = told_roles(project, id)
    {
        let (change, _) =
            append(home, &format!("{OPEN} beadloom:duty={id} {ROLES}{roles} {CLOSE}"));
        let title = format!("Declare `{id}` for {roles} in {}", project.relative(&home.own_path));
        finding.fixes.push(Fix::new(title, vec![change]));
    }
}

fn correct_role(project: &Project, site: &Site, finding: &mut Finding) {
    if let Some(name) = nearest_role(project, finding.span.of(&site.fragment.text)) {
        finding.message += &did_you_mean(Some(name));
        finding.fixes.push(Fix::change_to(&site.fragment.path, finding.span, name));
    }
}

fn add_list(project: &Project, site: &Site, finding: &mut Finding) {
    let (marker, text) = (site.marker(), &*site.fragment.text);
    // A list that was attempted is mended by the advice on it.
    if !text[marker.id.end()..marker.span.end()].to_lowercase().contains("role")
        && text[marker.id.end()..].starts_with(|c: char| c.is_whitespace() || c == '-')
    {
        let everyone = || project.roles().map(Artifact::reader).collect::<Vec<_>>().join(",");
        let list = format!("{ROLES}{}", told_roles(project, site.id()).unwrap_or_else(everyone));
        let edit = TextEdit::insert(marker.id.end(), format!(" {list}"));
        finding.fixes.push(Fix::edit(format!("Add `{list}`"), &site.fragment.path, edit));
    }
}

/// The roles that carry a duty, as a marker lists them.
fn told_roles(project: &Project, id: &str) -> Option<String> {
    let carriers = &project.duties.get(id)?.carriers;
    let told = project.roles().map(Artifact::reader).filter(|role| carriers.contains_key(*role));
    Some(told.collect::<Vec<_>>().join(",")).filter(|list| !list.is_empty())
}
