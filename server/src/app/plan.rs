//! Merges IDD compositions into a plan of waves, flows and behaviours.

use std::path::{Path, PathBuf};

use super::check::CheckReport;
use super::error::{Error, Result};
use crate::idd::Catalogue;
pub(crate) use crate::idd::plan::{PlannedAgent, PlannedComposition, PlannedFlow};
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
    if let Some(unknown) = paths.iter().find(|path| catalogue.document(path).is_none()) {
        let name = slashed(unknown, base);
        return Err(Error::Usage(format!(
            "{name} is not a file with an IDD composition, or flowline.toml excludes it"
        )));
    }
    let plan = catalogue.plan(paths);
    let report = CheckReport::of(world, plan.findings, base);
    Ok(MergedPlan { compositions: plan.compositions, report })
}
