//! The bead that is probed, with its dependencies.

use smol_str::SmolStr;

use super::bead::{Bead, ShowOutput};
use super::export::{Export, is_shortened_to};

#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub(crate) bead: Bead,
    pub(crate) entry_point: Option<String>,
    pub(crate) dependencies: Vec<Dependency>,
}

#[derive(Clone, Debug)]
pub(crate) struct Dependency {
    pub(crate) id: SmolStr,
    /// `None` if it could not be read.
    pub(crate) bead: Option<Bead>,
}

impl Subject {
    pub(crate) fn new(bead: Bead, export: &Export) -> Self {
        let dependency = |id: SmolStr| Dependency { bead: export.bead(&id), id };
        let dependencies = export.dependencies(&bead).into_iter().map(dependency).collect();
        Self { entry_point: bead.entry_point(), bead, dependencies }
    }

    pub(super) fn dependency(&self, id: &str) -> Option<&Dependency> {
        self.dependencies.iter().find(|dependency| dependency.id == id)
    }

    /// Problems with the bead that do not stop the probe. Only a generator needs an entry point.
    pub(crate) fn warnings(&self, is_generated: bool) -> Vec<String> {
        let (id, mut warnings) = (&self.bead.id, Vec::new());
        if !self.bead.is_coordinator {
            warnings.push(format!("{id} is not tagged as a coordinator (`metadata.coordinator`)"));
        }
        if self.dependencies.len() == 1 {
            warnings.push(format!("{id} has only one dependency, so there is little to compose"));
        }
        for Dependency { id, bead } in &self.dependencies {
            match bead {
                None => warnings.push(format!("the dependency {id} could not be read")),
                Some(bead) if bead.is_closed() => {}
                Some(Bead { status, .. }) if status.is_empty() || status == "open" => {
                    warnings.push(format!("the dependency {id} is still open"));
                }
                Some(bead) => {
                    warnings.push(format!("the dependency {id} is still open ({})", bead.status))
                }
            }
        }
        if self.entry_point.is_none() && is_generated {
            warnings.push(format!("{id} names no entry point; give one with `--entry`"));
        }
        warnings
    }
}

impl ShowOutput {
    /// The bead with this id, or else the only one that has this id after its prefix.
    pub(crate) fn find(&self, asked: &str) -> Option<&Bead> {
        let mut shortened = self.beads.iter().filter(|bead| is_shortened_to(&bead.id, asked));
        let only = shortened.next().filter(|_| shortened.next().is_none());
        self.beads.iter().find(|bead| bead.id == asked).or(only)
    }
}
