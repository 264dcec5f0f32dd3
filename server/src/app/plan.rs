//! Merges IDD compositions into a plan of waves, flows and behaviours.

use std::path::{Path, PathBuf};

use super::check::CheckReport;
use super::error::{Error, Result};
pub(crate) use crate::idd::plan::{PlannedAgent, PlannedComposition, PlannedFlow};
use crate::idd::{Catalogue, Kind};
use crate::model::slashed;
use crate::world::World;

pub(crate) struct MergedPlan {
    pub(crate) compositions: Vec<PlannedComposition>,
    /// The findings of the merged compositions, refusals among them.
    pub(crate) report: CheckReport,
}

/// `paths` are in load order. Files are named relative to `base`.
pub(crate) fn plan(world: &World, paths: &[PathBuf], base: &Path) -> Result<MergedPlan> {
    let empty = Catalogue::default();
    let catalogue = world.compositions().unwrap_or(&empty);
    let is_planned =
        |path| catalogue.document(path).is_some_and(|file| file.kind != Kind::AgentList);
    if let Some(unknown) = paths.iter().find(|path| !is_planned(path)) {
        let name = slashed(unknown, base);
        return Err(Error::Usage(format!(
            "{name} is not a file with an IDD composition or a bundle's recipe, or flowline.toml excludes it"
        )));
    }
    let plan = catalogue.plan(paths);
    let report = CheckReport::of(world, plan.findings, base);
    Ok(MergedPlan { compositions: plan.compositions, report })
}
