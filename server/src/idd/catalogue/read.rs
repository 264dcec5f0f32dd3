//! Reads and checks one file.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{AgentUse, IddFile, Source};
use crate::idd::bundles::included_agents;
use crate::idd::composition::Agent;
use crate::idd::file_name::form_of;
use crate::idd::forms::{self, Lowered, MisspeltKeys, header_text};
use crate::idd::names::{SpannedText, once_per_subject};
use crate::idd::recognise::Kind;
use crate::idd::resolve::{Resolution, Resolver, unverified};
use crate::idd::resolved::ResolvedComposition;
use crate::idd::{codes, recipe, rules};
use crate::model::{Files, Finding, Severity};
use crate::syntax::yaml;

impl IddFile {
    pub(super) fn read(
        files: &dyn Files,
        source: &Source,
        project: PathBuf,
        resolver: &mut Resolver,
    ) -> Self {
        let Source { path, kind, .. } = source;
        let read = files.read(path);
        let mut this = Self {
            project,
            kind: *kind,
            form: form_of(path).unwrap_or_default(),
            text: read.clone().unwrap_or_else(|error| error.salvage()),
            compositions: Vec::new(),
            recipe: None,
            agents: Vec::new(),
            known_agents: resolver.known_agents.clone(),
            is_refused: false,
            own_findings: Vec::new(),
            merge_findings: Vec::new(),
        };
        let checked = match (read, kind) {
            (Err(error), _) => Err(Box::new(error.finding())),
            (Ok(_), Kind::Composition) => this.read_compositions(path, resolver),
            (Ok(_), Kind::Recipe | Kind::AgentList) => this.read_yaml(path, resolver),
        };
        this.is_refused = checked.is_err();
        this.own_findings = checked.map_or_else(|refusal| vec![*refusal], distinct);
        this
    }

    /// The error is why the file does not parse. As much as possible is read all the same.
    fn read_compositions(
        &mut self,
        path: &Path,
        resolver: &mut Resolver,
    ) -> Result<Vec<Finding>, Box<Finding>> {
        let mut check = |corrected: &MisspeltKeys| {
            let mut lowered = forms::lower(path, &self.text, self.form, corrected);
            let mut compositions = Vec::new();
            for composition in std::mem::take(&mut lowered.compositions) {
                let resolved =
                    ResolvedComposition::new(path, composition, resolver, &mut lowered.findings);
                lowered.findings.extend(rules::check(path, &self.text, &resolved, resolver));
                compositions.push(resolved);
            }
            (compositions, lowered)
        };
        let (compositions, Lowered { mut findings, misspelt_keys, refusal, .. }) =
            check(&MisspeltKeys::default());
        if !misspelt_keys.is_empty() {
            let (_, corrected) = check(&misspelt_keys);
            findings = without_consequences(findings, &misspelt_keys, &corrected.findings);
        }
        self.compositions = compositions;
        refusal.map_or(Ok(findings), |refusal| Err(refusal.into()))
    }

    /// Reads a recipe, or the agents that a bundle or a behaviour includes.
    fn read_yaml(
        &mut self,
        path: &Path,
        resolver: &mut Resolver,
    ) -> Result<Vec<Finding>, Box<Finding>> {
        let text = self.text.clone();
        let document = yaml::parse(header_text(path, &text));
        let mut findings = Vec::new();
        let references = if self.kind == Kind::Recipe {
            let (recipe, of_shape) = recipe::read(document.root, &text);
            findings = [of_shape, recipe::check(path, &text, &recipe)].concat();
            self.recipe.insert(recipe).steps.iter().filter_map(|step| step.agent.clone()).collect()
        } else {
            included_agents(&document.root, &text)
        };
        findings.extend(self.resolve_agents(path, references, resolver));
        document.error.map_or(Ok(findings), |error| Err(forms::refusal(&error, &text).into()))
    }

    fn resolve_agents(
        &mut self,
        path: &Path,
        references: Vec<SpannedText>,
        resolver: &mut Resolver,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for written in references {
            let Resolution { profile, finding } = if written.text.contains("{{") {
                Resolution {
                    profile: None,
                    finding: Some(unverified(&written, "it depends on a variable")),
                }
            } else {
                resolver.resolve(path, &Agent::referring_to(written.clone()), &FxHashMap::default())
            };
            findings.extend(finding.map(|finding| finding.about(written.text.clone())));
            self.agents.push(AgentUse { written, profile });
        }
        once_per_subject(path, findings)
    }
}

/// Drops the findings that only follow from misspelt keys, as `missing-agents` does from `agnets`.
/// If an error is dropped, the keys' own findings become errors, so that the file still fails.
fn without_consequences(
    findings: Vec<Finding>,
    keys: &MisspeltKeys,
    if_corrected: &[Finding],
) -> Vec<Finding> {
    let lasting: FxHashSet<_> = if_corrected.iter().map(|it| (it.rule.code, it.span)).collect();
    let is_cause = |it: &Finding| it.rule == codes::UNKNOWN_FIELD && keys.contains_key(&it.span);
    let (mut kept, dropped): (Vec<_>, Vec<_>) = findings
        .into_iter()
        .partition(|it| is_cause(it) || lasting.contains(&(it.rule.code, it.span)));
    if dropped.iter().any(|finding| finding.severity == Severity::Error) {
        kept.iter_mut()
            .filter(|it| is_cause(it))
            .for_each(|cause| cause.severity = Severity::Error);
    }
    kept
}

/// Drops repeated findings, which come from YAML aliases and from bundles that are included twice.
pub(super) fn distinct(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings
        .sort_by(|a, b| (a.span, a.rule.code, &a.message).cmp(&(b.span, b.rule.code, &b.message)));
    // The subjects may differ, since two agents can share one value through an alias.
    findings.dedup_by(|a, b| {
        (a.span, a.rule.code, &a.message, &a.related, &a.fixes)
            == (b.span, b.rule.code, &b.message, &b.related, &b.fixes)
    });
    findings
}
