//! Agent flows, as the world sees them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::survey::Marker;
use super::tracked::Tracked;
use super::{Context, Judged, Projects};
use crate::flow::{Fragments, Project};
use crate::model::{Occurrence, Stale, Symbol};

#[derive(Default)]
pub(super) struct Flows(BTreeMap<PathBuf, Tracked<Project>>);

impl Flows {
    pub(super) fn projects(&self) -> impl DoubleEndedIterator<Item = &Project> {
        self.0.values().map(|tracked| &tracked.value)
    }
}

impl Projects for Flows {
    fn update(&mut self, context: &Context, changed: &[PathBuf], stale: &mut Stale) {
        let roots = context.roots(Marker::Flow);
        let mut earlier = Fragments::new();
        self.0.retain(|root, project| {
            let is_current = roots.contains(root)
                && !context.is_reconfigured
                && !project.is_affected_by(changed);
            if !is_current {
                stale.extend(project.value.findings.keys().cloned());
                earlier.append(&mut project.value.fragments);
            }
            is_current
        });
        for root in roots {
            self.0.entry(root).or_insert_with_key(|root| {
                let project = Tracked::new(&context.overlay.cached(), |files| {
                    Project::reload(
                        files,
                        &context.settings,
                        context.preferences(root),
                        root,
                        &earlier,
                    )
                });
                stale.extend(project.value.findings.keys().cloned());
                project
            });
        }
    }

    fn roots(&self) -> Vec<Arc<Path>> {
        self.projects().map(|project| project.root.clone()).collect()
    }

    fn files(&self) -> Vec<Arc<Path>> {
        let paths = self.projects().flat_map(|project| project.findings.keys());
        paths.map(|path| path.as_path().into()).collect()
    }

    fn findings(&self, _: &Context, path: &Path, out: &mut Vec<Judged>) {
        for project in self.projects() {
            let findings = project.findings.get(path).into_iter().flatten();
            out.extend(findings.map(|finding| (project.root.clone(), finding.clone())));
        }
    }

    fn notes(&self) -> Vec<(Arc<Path>, String)> {
        let notes = |project: &Project| {
            let root = project.root.clone();
            project.notes().into_iter().map(move |note| (root.clone(), note))
        };
        self.projects().flat_map(notes).collect()
    }

    fn occurrences(&self, _: &Context, path: &Path) -> Vec<Occurrence> {
        self.projects().flat_map(|project| project.occurrences(path)).collect()
    }

    fn symbols(&self) -> Vec<(PathBuf, Occurrence)> {
        let mut found: Vec<_> = self.projects().flat_map(all_occurrences).collect();
        found.retain(|(_, occurrence)| occurrence.is_definition);
        found
    }

    fn places(&self, _: &Context, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        let project = self.0.get(&*symbol.scope).map(|tracked| &tracked.value);
        project
            .into_iter()
            .flat_map(all_occurrences)
            .filter(|(_, one)| one.symbol == *symbol)
            .collect()
    }
}

fn all_occurrences(project: &Project) -> impl Iterator<Item = (PathBuf, Occurrence)> {
    let in_file = |path: &PathBuf| {
        let path = path.clone();
        project.occurrences(&path).into_iter().map(move |occurrence| (path.clone(), occurrence))
    };
    project.fragments.keys().flat_map(in_file)
}
