//! Collects who owes and who is told each duty, and gives beadloom's four duty findings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smol_str::SmolStr;

use super::compose::{Artifact, Kind};
use super::fragment::Fragment;
use super::{Project, codes};
use crate::model::{Finding, Location, Rule};
use crate::syntax::marker::{self, Marker, Verb};
use crate::text::{Span, listed};

/// A marker in a fragment.
#[derive(Clone, Debug)]
pub(crate) struct MarkerSite {
    pub(crate) fragment: Arc<Fragment>,
    index: usize,
}

impl MarkerSite {
    pub(crate) fn all_in(fragment: &Arc<Fragment>) -> impl Iterator<Item = Self> {
        (0..fragment.markers.len()).map(|index| Self { fragment: fragment.clone(), index })
    }

    pub(crate) fn marker(&self) -> &Marker {
        &self.fragment.markers[self.index]
    }

    pub(crate) fn id(&self) -> &str {
        self.marker().id.of(&self.fragment.text)
    }

    /// The location of its id.
    pub(crate) fn location(&self) -> Location {
        self.fragment.location(self.marker().id)
    }

    /// The roles that a declaration lists, sorted, each with the span of its first mention.
    pub(crate) fn roles(&self) -> BTreeMap<&str, Span> {
        let mut roles = BTreeMap::new();
        for span in self.marker().roles(&self.fragment.text) {
            roles.entry(span.of(&self.fragment.text)).or_insert(span);
        }
        roles
    }

    pub(crate) fn prose(&self) -> String {
        self.fragment.prose(self.index)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Duty {
    /// In beadloom's scan order. A declaration in a shared fragment appears once for each role.
    pub(crate) declarations: Vec<MarkerSite>,
    /// The `duty` markers that have no readable list of roles.
    pub(crate) malformed: Vec<MarkerSite>,
    /// Every name that the declarations list, known or not.
    pub(crate) owed_by: BTreeSet<SmolStr>,
    /// The first `carries` marker of each artifact, keyed by [`Artifact::reader`].
    pub(crate) carriers: BTreeMap<SmolStr, MarkerSite>,
}

/// One of beadloom's duty findings, with the marker that it is about.
#[derive(Debug)]
pub(crate) struct Verdict {
    pub(crate) site: MarkerSite,
    pub(crate) finding: Finding,
}

impl Verdict {
    fn new(
        rule: &'static Rule,
        site: &MarkerSite,
        span: Span,
        role: Option<&str>,
        message: String,
    ) -> Self {
        let finding = Finding::new(rule, span, message).about(site.id());
        Self { site: site.clone(), finding: Finding { role: role.map(SmolStr::from), ..finding } }
    }
}

/// The markers of the artifacts that beadloom inspects, in its scan order.
pub(super) fn sites(artifacts: &[Artifact]) -> impl Iterator<Item = (&Artifact, MarkerSite)> {
    artifacts.iter().filter(|artifact| artifact.is_inspected()).flat_map(|artifact| {
        let sites = artifact.layers.iter().flat_map(|layer| MarkerSite::all_in(&layer.fragment));
        sites.map(move |site| (artifact, site))
    })
}

/// The ids of the duties that a text carries.
pub(super) fn carried(text: &str) -> BTreeSet<String> {
    let carriers = marker::scan(text).into_iter().filter(|marker| marker.verb == Verb::Carries);
    carriers.map(|marker| marker.id.of(text).to_owned()).collect()
}

pub(super) fn gather(artifacts: &[Artifact]) -> BTreeMap<SmolStr, Duty> {
    let mut duties = BTreeMap::<SmolStr, Duty>::new();
    for (artifact, site) in sites(artifacts) {
        let duty = duties.entry(site.id().into()).or_default();
        if site.marker().verb == Verb::Carries {
            duty.carriers.entry(artifact.reader().into()).or_insert(site);
        } else if site.marker().declares() {
            duty.owed_by.extend(site.roles().into_keys().map(SmolStr::from));
            duty.declarations.push(site);
        } else {
            duty.malformed.push(site);
        }
    }
    duties
}

/// The duty findings, in beadloom's order and with beadloom's repeats.
pub(super) fn judge(project: &Project) -> Vec<Verdict> {
    let unreadable = UnreadableInputs::new(project);
    let mut verdicts = Vec::new();
    for (_, site) in sites(&project.artifacts) {
        if site.marker().verb == Verb::Duty && !site.marker().declares() {
            verdicts.push(malformed(&site));
        }
        for (name, span) in site.roles() {
            match project.role(name) {
                None => verdicts.push(unknown_role(project, &site, name, span)),
                Some(_) if project.duties[site.id()].carriers.contains_key(name) => {}
                Some(role) if unreadable.may_carry(role, site.id()) => {}
                Some(role) => verdicts.push(undelivered(project, &site, role, span)),
            }
        }
    }
    for (id, duty) in &project.duties {
        if duty.declarations.is_empty() && !unreadable.may_declare(id) {
            verdicts.extend(duty.carriers.iter().map(|(reader, site)| undeclared(site, reader)));
        }
    }
    verdicts.sort_by_cached_key(|Verdict { site, finding }| {
        let source = site.fragment.label.clone();
        (finding.rule.code, finding.subject.clone(), finding.role.clone(), source)
    });
    verdicts
}

/// The markers that a broken file may be hiding.
///
/// A duty finding that such a marker would settle is dropped, because the file is already reported.
struct UnreadableInputs<'a> {
    /// The duty ids in overlays that a valid `flow.yml` might have selected.
    ids_in_unused_overlays: BTreeSet<&'a str>,
    /// A fragment of a command or of CLAUDE.md, where duties are declared, cannot be read.
    may_hide_declarations: bool,
}

impl<'a> UnreadableInputs<'a> {
    fn new(project: &'a Project) -> Self {
        let mut ids_in_unused_overlays = BTreeSet::new();
        if project.config.is_uncertain {
            for overlay in project.uninspected().filter(|fragment| is_overlay(fragment)) {
                let ids = overlay.markers.iter().map(|marker| marker.id.of(&overlay.text));
                ids_in_unused_overlays.extend(ids);
            }
        }
        let may_hide_declarations = project.artifacts.iter().any(|artifact| {
            matches!(artifact.kind, Kind::Commands | Kind::Claude) && may_hide_markers(artifact)
        });
        Self { ids_in_unused_overlays, may_hide_declarations }
    }

    fn may_carry(&self, role: &Artifact, id: &str) -> bool {
        may_hide_markers(role) || self.ids_in_unused_overlays.contains(id)
    }

    fn may_declare(&self, id: &str) -> bool {
        self.may_hide_declarations || self.ids_in_unused_overlays.contains(id)
    }
}

/// Whether a template is for one stack or architecture, as `stack/python/dev.md.txt` is.
fn is_overlay(template: &Fragment) -> bool {
    let axis = template.path.ancestors().nth(2);
    axis.is_some_and(|axis| axis.ends_with("stack") || axis.ends_with("architecture"))
}

fn may_hide_markers(artifact: &Artifact) -> bool {
    artifact.layers.iter().any(|layer| layer.fragment.may_hide_markers())
}

fn malformed(site: &MarkerSite) -> Verdict {
    let message = format!(
        "duty `{}` has no `roles=` list that beadloom can read, so it declares nothing",
        site.id()
    );
    Verdict::new(codes::DUTY_MALFORMED, site, site.marker().id, None, message)
}

fn unknown_role(project: &Project, site: &MarkerSite, name: &str, span: Span) -> Verdict {
    let roles = listed(project.roles().map(|role| &role.name));
    let message =
        format!("duty `{}` lists the unknown role `{name}`; the roles are {roles}", site.id());
    Verdict::new(codes::DUTY_UNKNOWN_ROLE, site, span, Some(name), message)
}

fn undelivered(project: &Project, site: &MarkerSite, role: &Artifact, span: Span) -> Verdict {
    let (name, id) = (&role.name, site.id());
    let message = format!(
        "role `{name}` owes duty `{id}` but is not told it; add `<!-- beadloom:carries={id} -->` and the \
         duty's text to {}",
        project.relative(&role.project_fragment_path)
    );
    Verdict::new(codes::DUTY_UNDELIVERED, site, span, Some(name), message)
}

fn undeclared(site: &MarkerSite, reader: &str) -> Verdict {
    let message = format!("`{reader}` is told duty `{}`, but no marker declares it", site.id());
    Verdict::new(codes::DUTY_UNDECLARED, site, site.marker().id, Some(reader), message)
}
