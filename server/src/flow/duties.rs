//! Who owes each duty, who is told it, and beadloom's four findings where the two differ.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smol_str::SmolStr;

use super::compose::{Artifact, Kind};
use super::fragment::Fragment;
use super::{Project, codes};
use crate::model::{Finding, Location, Rule};
use crate::syntax::marker::{Marker, Verb};
use crate::text::{Span, listed};

/// A marker in a fragment.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) fragment: Arc<Fragment>,
    index: usize,
}

impl Site {
    pub(crate) fn all_in(fragment: &Arc<Fragment>) -> impl Iterator<Item = Self> {
        (0..fragment.markers.len()).map(|index| Self { fragment: fragment.clone(), index })
    }

    pub(crate) fn marker(&self) -> &Marker {
        &self.fragment.markers[self.index]
    }

    pub(crate) fn id(&self) -> &str {
        self.marker().id.of(&self.fragment.text)
    }

    /// Where its id stands.
    pub(crate) fn location(&self) -> Location {
        self.fragment.location(self.marker().id)
    }

    /// The roles that a declaration names, sorted, each where it is first written.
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
    /// In scan order. One in a shared fragment is there once for each role.
    pub(crate) declarations: Vec<Site>,
    /// The `duty` markers that declare nothing, for want of a list.
    pub(crate) malformed: Vec<Site>,
    /// Every name that the declarations list, known or not.
    pub(crate) owed_by: BTreeSet<SmolStr>,
    /// The first carrier in each artifact, by the artifact's reader.
    pub(crate) carriers: BTreeMap<SmolStr, Site>,
}

/// One of beadloom's findings, and the marker that it stands on.
#[derive(Debug)]
pub(crate) struct Verdict {
    pub(crate) site: Site,
    pub(crate) finding: Finding,
}

impl Verdict {
    fn new(
        rule: &'static Rule,
        site: &Site,
        span: Span,
        role: Option<&str>,
        message: String,
    ) -> Self {
        let finding = Finding::new(rule, span, message).about(site.id());
        Self { site: site.clone(), finding: Finding { role: role.map(SmolStr::from), ..finding } }
    }
}

/// The markers of the artifacts that beadloom inspects, in its scan order.
pub(super) fn sites(artifacts: &[Artifact]) -> impl Iterator<Item = (&Artifact, Site)> {
    artifacts.iter().filter(|artifact| artifact.is_inspected()).flat_map(|artifact| {
        let sites = artifact.layers.iter().flat_map(|layer| Site::all_in(&layer.fragment));
        sites.map(move |site| (artifact, site))
    })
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

/// Sorted as beadloom sorts them, and repeated where it repeats them.
pub(super) fn judge(project: &Project) -> Vec<Verdict> {
    let doubts = Doubts::new(project);
    let mut verdicts = Vec::new();
    for (_, site) in sites(&project.artifacts) {
        if site.marker().verb == Verb::Duty && !site.marker().declares() {
            verdicts.push(malformed(&site));
        }
        for (name, span) in site.roles() {
            match project.role(name) {
                None => verdicts.push(unknown_role(project, &site, name, span)),
                Some(_) if project.duties[site.id()].carriers.contains_key(name) => {}
                Some(role) if doubts.may_carry(role, site.id()) => {}
                Some(role) => verdicts.push(undelivered(project, &site, role, span)),
            }
        }
    }
    for (id, duty) in &project.duties {
        if duty.declarations.is_empty() && !doubts.may_declare(id) {
            verdicts.extend(duty.carriers.iter().map(|(reader, site)| undeclared(site, reader)));
        }
    }
    verdicts.sort_by_cached_key(|Verdict { site, finding }| {
        let source = site.fragment.label.clone();
        (finding.rule.code, finding.subject.clone(), finding.role.clone(), source)
    });
    verdicts
}

/// What a refused file may have said. Judging that would only echo the refusal.
struct Doubts<'a> {
    /// The duties in templates that a sound `flow.yml` might have chosen.
    unchosen: BTreeSet<&'a str>,
    lacks_declarations: bool,
}

impl<'a> Doubts<'a> {
    fn new(project: &'a Project) -> Self {
        let is_overlay = |fragment: &&Arc<Fragment>| {
            let axis = fragment.path.ancestors().nth(2);
            axis.is_some_and(|axis| axis.ends_with("stack") || axis.ends_with("architecture"))
        };
        let unchosen = project.uninspected().filter(|_| project.config.is_uncertain);
        let ids = |fragment: &'a Arc<Fragment>| {
            fragment.markers.iter().map(|marker| marker.id.of(&fragment.text))
        };
        let declares =
            |artifact: &&Artifact| matches!(artifact.kind, Kind::Commands | Kind::Claude);
        Self {
            unchosen: unchosen.filter(is_overlay).flat_map(ids).collect(),
            lacks_declarations: project.artifacts.iter().filter(declares).any(is_partly_opaque),
        }
    }

    fn may_carry(&self, role: &Artifact, id: &str) -> bool {
        is_partly_opaque(role) || self.unchosen.contains(id)
    }

    fn may_declare(&self, id: &str) -> bool {
        self.lacks_declarations || self.unchosen.contains(id)
    }
}

fn is_partly_opaque(artifact: &Artifact) -> bool {
    artifact.layers.iter().any(|layer| layer.fragment.is_opaque())
}

fn malformed(site: &Site) -> Verdict {
    let message = format!(
        "duty `{}` has no `roles=` list that beadloom can read, so it declares nothing",
        site.id()
    );
    Verdict::new(codes::DUTY_MALFORMED, site, site.marker().id, None, message)
}

fn unknown_role(project: &Project, site: &Site, name: &str, span: Span) -> Verdict {
    let roles = listed(project.roles().map(|role| &role.name));
    let message =
        format!("there is no role `{name}` to owe `{}`; the roles are {roles}", site.id());
    Verdict::new(codes::DUTY_UNKNOWN_ROLE, site, span, Some(name), message)
}

fn undelivered(project: &Project, site: &Site, role: &Artifact, span: Span) -> Verdict {
    let (name, id) = (&role.name, site.id());
    let message = format!(
        "`{name}` owes `{id}` but is never told: add `<!-- beadloom:carries={id} -->` and the \
         duty's text to {}",
        project.relative(&role.own_path)
    );
    Verdict::new(codes::DUTY_UNDELIVERED, site, span, Some(name), message)
}

fn undeclared(site: &Site, reader: &str) -> Verdict {
    let message = format!("`{reader}` is told `{}`, but nothing declares that duty", site.id());
    Verdict::new(codes::DUTY_UNDECLARED, site, site.marker().id, Some(reader), message)
}
