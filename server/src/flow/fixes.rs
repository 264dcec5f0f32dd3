//! Fixes for the four duty findings. None of them edits an installed template.

use std::sync::LazyLock;

use regex::Regex;

use super::duties::Verdict;
use super::{Artifact, Kind, MarkerSite, Project, codes};
use crate::model::{Change, Finding, Fix, Location};
use crate::syntax::marker::{CLOSE, OPEN, ROLES};
use crate::text::{TextEdit, did_you_mean, has_one_near_name, listed, nearest, with_line_ending};

/// How many duty findings get fixes. Finding a fix compares every duty, so a huge flow gets fewer.
pub(super) fn max_findings_with_fixes(project: &Project) -> usize {
    (100_000 / project.duties.len().max(1)).clamp(1, 200)
}

/// The verdict's finding with all of its fixes, and any suggestion and related places.
///
/// Only a misspelt role has a safe fix. The others decide who owes a duty or what a role is told.
pub(super) fn with_fixes(project: &Project, Verdict { site, finding }: &Verdict) -> Finding {
    let mut finding = finding.clone();
    if finding.rule == codes::DUTY_UNDELIVERED {
        fix_undelivered(project, site, &mut finding);
    } else if finding.rule == codes::DUTY_UNDECLARED {
        fix_undeclared(project, site, &mut finding);
    } else if finding.rule == codes::DUTY_UNKNOWN_ROLE {
        fix_unknown_role(project, site, &mut finding);
    } else {
        fix_malformed(project, site, &mut finding);
    }
    let edits_template = |change: &Change| project.is_installed(change.path());
    finding.fixes.retain(|fix| !fix.changes.iter().any(edits_template));
    finding
}

/// The name that `typed` misspells, extends or abbreviates, as `developer` does `dev`.
pub(super) fn nearest_name<'a>(
    typed: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Option<&'a str> {
    let lowered = typed.to_lowercase();
    let is_extended = |name: &str| lowered.starts_with(name);
    let is_abbreviated = |name: &str| typed.len() > 2 && name.contains(&lowered);
    nearest(typed, names.clone())
        .or_else(|| names.into_iter().find(|name| is_extended(name) || is_abbreviated(name)))
}

/// Adds a paragraph to the end of an artifact's project fragment, creating the file if needed.
/// Returns the change and the text that it adds.
pub(super) fn append(artifact: &Artifact, paragraph: &str) -> (Change, String) {
    let before: String = artifact.layers.iter().map(|layer| layer.text()).collect();
    let breaks = before.len() - before.trim_end_matches('\n').len();
    let own = artifact.project_layer().map(|layer| &layer.fragment);
    let gap = match own.and_then(|own| own.open_fence()) {
        Some(fence) => format!("{}{fence}\n\n", if breaks == 0 { "\n" } else { "" }),
        None => "\n".repeat(2_usize.saturating_sub(breaks)),
    };
    let added = format!("{gap}{}\n", paragraph.trim_end());
    let change = match own {
        Some(own) => {
            let edit = TextEdit::insert(own.text.len(), with_line_ending(&added, &own.text));
            Change::Edit { path: own.path.clone(), edit }
        }
        None => {
            Change::Create { path: artifact.project_fragment_path.clone(), text: added.clone() }
        }
    };
    (change, added)
}

/// Whether the artifact's project fragment is absent or readable. An edit could damage any other.
pub(super) fn is_appendable(artifact: &Artifact) -> bool {
    artifact.project_layer().is_none_or(|layer| layer.fragment.error.is_none())
}

fn fix_undelivered(project: &Project, site: &MarkerSite, finding: &mut Finding) {
    let Some(role) = finding.role.as_ref().and_then(|name| project.role(name)) else { return };
    let id = site.id();
    if let Some(carrier) = mistyped_carrier(project, role, id) {
        let label = format!("`{}` is told `{}` instead", role.name, carrier.id());
        finding.related.push((carrier.location(), label));
    }
    finding.fixes = ways_to_tell(project, site, role);

    let duty = &project.duties[id];
    let is_untold = |role: &&Artifact| {
        duty.owed_by.contains(role.reader()) && !duty.carriers.contains_key(role.reader())
    };
    let (mut told, mut changes) = (Vec::new(), Vec::<Change>::new());
    for role in project.roles().filter(is_untold) {
        let Some(best) = ways_to_tell(project, site, role).into_iter().next() else { continue };
        told.push(&role.name);
        for change in best.changes {
            // A shared template's carrier is corrected once.
            if changes.iter().all(|other| other.path() != change.path()) {
                changes.push(change);
            }
        }
    }
    if told.len() > 1 {
        let title = format!("Tell every role that owes `{id}`: {}", listed(told));
        finding.fixes.push(Fix::new(title, changes));
    }
}

/// The role's carrier of an undeclared duty whose id is nearly `id`.
fn mistyped_carrier<'a>(project: &'a Project, role: &Artifact, id: &str) -> Option<&'a MarkerSite> {
    let undeclared_here = project.duties.iter().filter(|(_, duty)| {
        duty.declarations.is_empty() && duty.carriers.contains_key(role.reader())
    });
    let typed = nearest(id, undeclared_here.map(|(id, _)| id))?;
    project.duties[typed].carriers.get(role.reader())
}

/// The fixes that tell one role a duty, the likeliest first.
fn ways_to_tell(project: &Project, declaration: &MarkerSite, role: &Artifact) -> Vec<Fix> {
    let (id, mut fixes) = (declaration.id(), Vec::new());
    if let Some(carrier) = mistyped_carrier(project, role, id)
        && !project.is_installed(&carrier.fragment.path)
    {
        let Location { path, span } = carrier.location();
        let title = format!("Change `{}` to `{id}` in {}", carrier.id(), project.relative(&path));
        fixes.push(Fix::edit(title, &path, TextEdit::replace(span, id)));
    }
    if is_appendable(role) {
        let prose = text_to_copy(project, declaration);
        let (change, _) = append(role, &format!("{OPEN} beadloom:carries={id} {CLOSE}\n{prose}"));
        let title = format!(
            "Tell `{}` this duty in {}",
            role.name,
            project.relative(&role.project_fragment_path)
        );
        fixes.push(Fix::new(title, vec![change]));
    }
    fixes
}

/// The duty's text for a new carrier: its first paragraph, or all of it if that cannot stand alone.
fn text_to_copy(project: &Project, declaration: &MarkerSite) -> String {
    // Prefer the declaration's text, which suits any role. Another role's may not.
    let carriers = project.duties[declaration.id()].carriers.values();
    let mut texts = std::iter::once(declaration).chain(carriers).map(MarkerSite::prose);
    let text = texts.find(|text| !text.is_empty()).unwrap_or_default();
    match text.split_once("\n\n") {
        Some((first, rest)) if stands_alone(first, rest) => first.to_owned(),
        _ => text,
    }
}

/// Whether a paragraph is neither a heading nor code, and introduces no list, table or code.
fn stands_alone(paragraph: &str, rest: &str) -> bool {
    static BLOCK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\n*(?:[ \t|>]|```|~~~|[-*+] |\d+[.)] )").unwrap());
    let is_prose = !paragraph.starts_with('#') && !paragraph.contains("```");
    is_prose && !paragraph.trim_end().ends_with([':', '：']) && !BLOCK.is_match(rest)
}

fn fix_undeclared(project: &Project, site: &MarkerSite, finding: &mut Finding) {
    let id = site.id();
    let declared = project.duties.iter().filter(|(_, duty)| !duty.declarations.is_empty());
    *finding = finding.clone().guessing(&site.fragment.path, id, declared.map(|(id, _)| id));
    if let Some(broken) = project.duties[id].malformed.first() {
        let label = "this marker would declare it, but has no readable list";
        finding.related.push((broken.location(), label.to_owned()));
        return;
    }
    // The rules for all roles belong in CLAUDE.md.
    let claude_md = project.artifacts.iter().find(|artifact| artifact.kind == Kind::Claude);
    if let Some(claude_md) = claude_md.filter(|claude_md| is_appendable(claude_md))
        && let Some(roles) = told_roles(project, id)
    {
        let (change, _) =
            append(claude_md, &format!("{OPEN} beadloom:duty={id} {ROLES}{roles} {CLOSE}"));
        let title = format!(
            "Declare `{id}` for {roles} in {}",
            project.relative(&claude_md.project_fragment_path)
        );
        finding.fixes.push(Fix::new(title, vec![change]));
    }
}

fn fix_unknown_role(project: &Project, site: &MarkerSite, finding: &mut Finding) {
    let Some(typed) = &finding.role else { return };
    let roles: Vec<_> = project.roles().map(|role| role.name.as_str()).collect();
    let Some(name) = nearest_name(typed, roles.iter().copied()) else { return };
    finding.message += &did_you_mean(Some(name));
    let fix = Fix::change_to(&site.fragment.path, finding.span, name);
    finding.fixes.push(fix.safe_if(has_one_near_name(typed, roles)));
}

fn fix_malformed(project: &Project, site: &MarkerSite, finding: &mut Finding) {
    let (marker, text) = (site.marker(), &*site.fragment.text);
    // If a list was attempted, the advice on the marker has the fix.
    let attempts_list = text[marker.id.end()..marker.span.end()].to_lowercase().contains("role");
    let is_id_whole = text[marker.id.end()..].starts_with(|c: char| c.is_whitespace() || c == '-');
    if is_id_whole && !attempts_list {
        let everyone = || project.roles().map(Artifact::reader).collect::<Vec<_>>().join(",");
        let list = format!("{ROLES}{}", told_roles(project, site.id()).unwrap_or_else(everyone));
        let edit = TextEdit::insert(marker.id.end(), format!(" {list}"));
        finding.fixes.push(Fix::edit(format!("Add `{list}`"), &site.fragment.path, edit));
    }
}

/// The roles that carry a duty, joined by commas. `None` if no role does.
fn told_roles(project: &Project, id: &str) -> Option<String> {
    let carriers = &project.duties.get(id)?.carriers;
    let told = project.roles().map(Artifact::reader).filter(|role| carriers.contains_key(*role));
    Some(told.collect::<Vec<_>>().join(",")).filter(|list| !list.is_empty())
}
