//! What the commands that work on one requirements project share.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{Invocation, output};
use crate::load;
use crate::model::{Finding, RuleKind, Severity, slashed};
use crate::requirements::Project;
use crate::requirements::graph::{Graph, Member};
use crate::text::{LineIndex, listed};
use crate::world::World;

/// A world with its sources fetched, and the project that was meant.
pub(super) struct Opened {
    pub(super) world: World,
    root: Arc<Path>,
}

impl Opened {
    /// The project that holds the working directory, or else the only one below it.
    pub(super) fn new(Invocation { folder, settings }: Invocation) -> Result<Self> {
        let mut world = load::open(settings, std::slice::from_ref(&folder));
        world.look_above(&folder);
        world.settle();
        let requirements = world.requirements();
        let roots: Vec<_> = requirements.projects().map(|project| project.root.clone()).collect();
        let root = match (requirements.project_of(&folder), &roots[..]) {
            (Some(project), _) => project.root.clone(),
            (None, [only]) => only.clone(),
            (None, []) => bail!("there is no throughline.toml at, below or above this folder"),
            (None, _) => bail!(
                "choose a project with -C: {}",
                listed(roots.iter().map(|root| slashed(root, &folder)))
            ),
        };
        // Other projects' sources are not to be fetched on this one's account.
        world.set_folders(Vec::new());
        world.look_above(&root);
        world.settle();
        output::fetch_sources(&mut world);
        Ok(Self { world, root })
    }

    pub(super) fn project(&self) -> &Project {
        self.world.requirements().project(&self.root).expect("the project was found when opening")
    }

    pub(super) fn graph(&self) -> &Graph {
        &self.project().graph
    }
}

/// Names on standard error what kept part of a graph from being read. Says whether anything did.
pub(super) fn complain_of_refusals(world: &World, graph: &Graph) -> bool {
    let broken =
        graph.members().filter(|member| member.item.is_broken).map(|member| &*member.item.path);
    let mut has_any = false;
    for path in broken.chain([&*graph.config.path]) {
        for (_, refusal) in world.findings(path).iter().filter(|(_, one)| is_refusal(one)) {
            complain_of(world, path, refusal);
            has_any = true;
        }
    }
    has_any
}

pub(super) fn is_refusal(finding: &Finding) -> bool {
    finding.rule.kind == RuleKind::Refusal && finding.severity == Severity::Error
}

pub(super) fn complain_of(world: &World, path: &Path, finding: &Finding) {
    let line = LineIndex::new(world.text(path).body).line_number(finding.span.start());
    output::complain(&format!("{}:{line}: {}", path.display(), finding.message));
}

pub(super) fn item_json(graph: &Graph, member: &Member) -> Value {
    let item = &member.item;
    json!({
        "uid": *graph.label(member),
        "type": *item.kind,
        "status": *item.status,
        "title": item.prose("title"),
        "text": item.prose("text"),
        "source": graph.source(member.scope).map(|source| &*source.name),
        "file": item.path.to_string_lossy(),
    })
}
