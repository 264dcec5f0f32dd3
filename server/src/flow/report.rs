//! The duty report as data: beadloom's fields in beadloom's order, with places added.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::duties::{self, Verdict};
use super::{Artifact, Duty, Fragment, Kind, MarkerSite, Project};
use crate::syntax::marker::{self, Verb};
use crate::text::Text;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct DutyReport {
    pub(crate) root: PathBuf,
    pub(crate) version: Option<String>,
    pub(crate) templates: PathBuf,
    pub(crate) roles: Vec<String>,
    pub(crate) matrix: Vec<Row>,
    pub(crate) declarations: Vec<Declaration>,
    /// Pairs of an artifact's label and a duty.
    pub(crate) carried: Vec<(String, String)>,
    pub(crate) findings: Vec<DutyFinding>,
    /// Files that beadloom would stop at.
    pub(crate) refusals: Vec<String>,
    pub(crate) inspected: Vec<String>,
    pub(crate) role_files: Vec<String>,
    pub(crate) not_inspected: Vec<NotInspected>,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "FlowPlace"))]
pub(crate) struct Place {
    /// beadloom's label for the file.
    pub(crate) source: String,
    pub(crate) path: PathBuf,
    /// Counted from one.
    pub(crate) line: u32,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Row {
    pub(crate) duty: String,
    pub(crate) declared: Vec<Place>,
    /// One for each role, then one for each other artifact that carries the duty.
    pub(crate) cells: Vec<Cell>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Cell {
    pub(crate) role: String,
    pub(crate) owes: bool,
    pub(crate) told: Option<Place>,
    /// The generated files that lack the duty although their composition has it. Agents read those.
    pub(crate) unwritten: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Declaration {
    duty: String,
    roles: Vec<String>,
    #[serde(flatten)]
    place: Place,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct DutyFinding {
    kind: &'static str,
    pub(crate) code: &'static str,
    duty: String,
    role: Option<String>,
    #[serde(flatten)]
    pub(crate) place: Place,
    pub(crate) message: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct NotInspected {
    pub(crate) source: String,
    pub(crate) why: &'static str,
}

impl Project {
    /// The report, or the reason why the templates were not found.
    pub(crate) fn duty_report(&self) -> Result<DutyReport, String> {
        let inspected = self.artifacts.iter().filter(|artifact| artifact.is_inspected());
        let sites = || duties::sites(&self.artifacts);
        let carriers = sites().filter(|(_, site)| site.marker().verb == Verb::Carries);
        let carried: BTreeSet<_> =
            carriers.map(|(artifact, site)| (artifact.label.clone(), site.id().into())).collect();
        Ok(DutyReport {
            root: self.root.to_path_buf(),
            version: self.package.version.clone(),
            templates: self.templates.clone()?,
            roles: self.roles().map(|role| role.name.clone()).collect(),
            matrix: self.duties.iter().map(|(id, duty)| self.row(id, duty)).collect(),
            declarations: sites().filter_map(|(_, site)| declaration(&site)).collect(),
            carried: carried.into_iter().collect(),
            findings: self.verdicts.iter().map(duty_finding).collect(),
            refusals: self.obstacles(&self.artifacts),
            inspected: inspected.map(|artifact| artifact.label.clone()).collect(),
            role_files: self.drift.role_files.clone(),
            not_inspected: self.not_inspected(),
        })
    }

    fn row(&self, id: &str, duty: &Duty) -> Row {
        let mut seen = BTreeSet::new();
        let declared = duty.declarations.iter().filter(|site| seen.insert(site.location()));
        let cell = |artifact: &Artifact| {
            let role = artifact.reader();
            let told = duty.carriers.get(role).map(place);
            (artifact.kind == Kind::Roles || told.is_some()).then(|| Cell {
                role: role.to_owned(),
                owes: duty.owed_by.contains(role),
                unwritten: told.iter().flat_map(|_| self.files_lacking(artifact, id)).collect(),
                told,
            })
        };
        let cells = self.artifacts.iter().filter_map(cell).collect();
        Row { duty: id.to_owned(), declared: declared.map(place).collect(), cells }
    }

    fn files_lacking(&self, artifact: &Artifact, duty: &str) -> Vec<String> {
        let carries = |text: &Text| {
            let mut markers = marker::scan(text).into_iter();
            markers.any(|marker| marker.verb == Verb::Carries && marker.id.of(text) == duty)
        };
        let files = self.drift.generated.iter().filter(|file| {
            file.is_for_declared_tool && file.artifact(self).label == artifact.label
        });
        let lacking = files.filter(|file| !file.read.as_ref().is_ok_and(carries));
        lacking.map(|file| file.name.clone()).collect()
    }

    fn not_inspected(&self) -> Vec<NotInspected> {
        let prompt = NotInspected {
            source: "the coordinator's launch prompt".to_owned(),
            why: "it is in no file, so only `flowline hook` can check it",
        };
        let unread = self.uninspected().map(|fragment| NotInspected {
            source: fragment.label.clone(),
            why: "it has markers, but no role, command or CLAUDE.md of this flow includes it",
        });
        std::iter::once(prompt).chain(unread).collect()
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.source, self.line)
    }
}

fn place(site: &MarkerSite) -> Place {
    place_in(&site.fragment, site.marker().id.start())
}

fn place_in(fragment: &Fragment, offset: usize) -> Place {
    let line = fragment.line_number(offset);
    Place { source: fragment.label.clone(), path: fragment.path.clone(), line }
}

fn declaration(site: &MarkerSite) -> Option<Declaration> {
    let roles = site.roles().into_keys().map(str::to_owned).collect();
    site.marker().declares().then(|| Declaration {
        duty: site.id().into(),
        roles,
        place: place(site),
    })
}

fn duty_finding(Verdict { site, finding }: &Verdict) -> DutyFinding {
    DutyFinding {
        kind: finding.rule.code.trim_start_matches("duty-"),
        code: finding.rule.code,
        duty: site.id().to_owned(),
        role: finding.role.as_deref().map(str::to_owned),
        place: place_in(&site.fragment, finding.span.start()),
        message: finding.message.clone(),
    }
}
