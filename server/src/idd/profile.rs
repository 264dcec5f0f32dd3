//! What an agent's own file says about it, and whether that suits a composition.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::composition::{Agent, Behavior};
use super::config::Config;
use super::forms::{Header, as_written, behaviors_in, one_or_more};
use super::names::{SpannedText, name_key};
use crate::model::{Files, Finding};
use crate::syntax::Node;
use crate::text::listed;

#[derive(Debug)]
pub(crate) struct AgentProfile {
    pub(crate) path: PathBuf,
    pub(super) name: Option<SpannedText>,
    pub(crate) description: Option<SmolStr>,
    pub(super) capabilities: Option<FxHashSet<SmolStr>>,
    constraints: Vec<Behavior>,
    tools: Vec<SmolStr>,
    pub(super) refusal: Option<Finding>,
}

impl AgentProfile {
    pub(crate) fn read(files: &dyn Files, path: &Path) -> Self {
        let header = Header::read(files, path);
        let (text, get) = (&header.text, |key| header.get("meta", key));
        let constraints = get("constraints").map(one_or_more).unwrap_or_default();
        Self {
            refusal: header.refusal.clone(),
            path: path.to_owned(),
            name: get("name").map(|name| as_written(name, text)),
            description: get("description").and_then(|text| text.as_str()).map(SmolStr::from),
            capabilities: get("capabilities")
                .map(|list| names(list).iter().map(|name| name_key(name)).collect()),
            constraints: constraints.iter().flat_map(|item| behaviors_in(item, text)).collect(),
            tools: get("tools").map(names).unwrap_or_default(),
        }
    }

    /// Why this file cannot serve as the agent, as a phrase that follows the agent's name.
    ///
    /// A test is skipped when the data for it is absent.
    pub(super) fn why_unsuitable(
        &self,
        agent: &Agent,
        shared: &FxHashMap<&str, &Behavior>,
        config: &Config,
    ) -> Option<String> {
        if let Some(capabilities) = &self.capabilities {
            let lacking: Vec<_> =
                agent.needs.iter().filter(|need| !capabilities.contains(&need.key())).collect();
            if !lacking.is_empty() {
                return Some(format!("does not list {} among its capabilities", listed(lacking)));
            }
        }
        for constraint in &self.constraints {
            if let Some(behavior) = shared.get(constraint.topic.as_str())
                && behavior.stance != constraint.stance
            {
                let (own, asked) = (&constraint.written, &behavior.written);
                return Some(format!(
                    "has the constraint `{own}`, against the behaviour `{asked}`"
                ));
            }
        }
        let available = config.tools.as_ref()?;
        let lacking: Vec<_> =
            self.tools.iter().filter(|t| !available.contains(&name_key(t))).collect();
        (!lacking.is_empty())
            .then(|| format!("uses tools that `idd.tools` lacks: {}", listed(lacking)))
    }
}

/// The names in a list, whose entries may be mappings with a `module`, or in a comma list.
fn names(node: &Node) -> Vec<SmolStr> {
    match node.as_str() {
        Some(list) => {
            list.split(',').map(str::trim).filter(|s| !s.is_empty()).map(Into::into).collect()
        }
        None => {
            let entries = one_or_more(node).iter().map(|item| item.get("module").unwrap_or(item));
            entries.filter(|name| !name.is_collection()).map(|name| name.text().into()).collect()
        }
    }
}
