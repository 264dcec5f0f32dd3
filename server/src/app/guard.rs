//! What there is to know before an agent edits a file or launches another agent.
//!
//! Most tool calls concern none of our files, so each question first tries the path alone.

use std::path::Path;

use super::error::Result;
use super::open::{Needs, Selection, flow_holding, open};
pub(crate) use crate::flow::LaunchGaps;
use crate::flow::may_be_generated;
use crate::load::Disk;
use crate::model::{Behaviour, Files, Settings, slashed};
use crate::requirements::CONFIG_FILE;
use crate::requirements::item::Item;
use crate::text::Text;
use crate::world::World;

/// Why an edit to a file would be lost, or would belong to another tool.
pub(crate) enum NotOwn {
    Generated {
        /// The fragment that the edit belongs in, from the flow's root.
        fragment: String,
    },
    CachedSource,
    InstalledTemplate {
        fragment: String,
    },
}

pub(crate) fn not_own(settings: &Settings, folder: &Path, file: &Path) -> Result<Option<NotOwn>> {
    let real = Disk::default().resolve(file);
    if real.starts_with(&settings.cache) {
        return Ok(Some(NotOwn::CachedSource));
    }
    for path in [Disk::identify(file), real] {
        if may_be_generated(&path) {
            let world = open_enclosing(settings, &path)?;
            let found = world.flows().find_map(|flow| Some((flow, flow.generated(&path)?)));
            if let Some((flow, generated)) = found {
                let fragment = slashed(&generated.artifact(flow).project_fragment_path, &flow.root);
                return Ok(Some(NotOwn::Generated { fragment }));
            }
        } else if path.to_string_lossy().ends_with(".md.txt") {
            let world = open_enclosing(settings, folder)?;
            let mut installed = world.flows().filter(|flow| flow.is_installed(&path));
            if let Some(flow) = installed.next() {
                let own = flow.artifacts_using(&path).next().map(|one| &one.project_fragment_path);
                let fragment = own.map_or(".beadloom/flow/".to_owned(), |own| flow.relative(own));
                return Ok(Some(NotOwn::InstalledTemplate { fragment }));
            }
        }
    }
    Ok(None)
}

/// Whether an edit gives an item a signature that it does not have, or alters one.
///
/// `edit` makes the new text from the present one, which is empty for a new file.
pub(crate) fn changes_a_signature(file: &Path, edit: impl FnOnce(&str) -> String) -> bool {
    let disk = Disk::default();
    if file.extension().is_none_or(|kind| kind != "yml")
        || disk.find_above(file, CONFIG_FILE).is_none()
    {
        return false;
    }
    let old = disk.read(file).unwrap_or_else(|error| error.salvage());
    let new = Text::new(&edit(&crate::text::with_lf(&old)));
    let [old, new] = [old, new].map(|text| Item::read(file.into(), Ok(text), Behaviour::V4));
    new.ratifications.iter().any(|signature| !old.ratifications.contains(signature))
}

/// What the launch of a role with a prompt would get wrong; nothing outside a flow.
pub(crate) fn launch_gaps(
    settings: &Settings,
    folder: &Path,
    role: &str,
    prompt: &str,
) -> Result<LaunchGaps> {
    let world = open_enclosing(settings, folder)?;
    Ok(flow_holding(&world, folder).map(|flow| flow.launch_gaps(role, prompt)).unwrap_or_default())
}

fn open_enclosing(settings: &Settings, path: &Path) -> Result<World> {
    open(settings.clone(), Selection::FlowAbove(path), Needs::Files, &|_| Box::new(()))
}
