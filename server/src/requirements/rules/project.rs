//! The rules about a whole project, reported in its configuration and its manifests.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::{Report, coverage, declared, identity};
use crate::model::{Finding, Location, RuleKind, slashed};
use crate::requirements::Project;
use crate::requirements::codes::*;
use crate::requirements::config::{CURRENT_FORMAT, Config, lookup};
use crate::requirements::graph::{Graph, LOCAL, Scope};
use crate::requirements::register::Register;
use crate::text::Span;

pub(in crate::requirements) fn judge_config(project: &Project) -> Vec<Finding> {
    let (graph, config) = (&project.graph, &project.graph.config);
    let report = &mut Report::new(project, false);
    let read = config.findings.iter().chain(&config.own_findings).chain(&graph.bindings.findings);
    report.findings.extend(read.cloned());
    report.findings.extend(graph.scopes[LOCAL].unreadable.findings(&project.root));
    let of_documents = project.documents.unreadable.findings(&project.root);
    let unreported: Vec<_> = of_documents.filter(|one| !report.findings.contains(one)).collect();
    report.findings.extend(unreported);
    if config.is_outdated() {
        let message = format!(
            "this project is at format {}; tl needs `tl migrate` to bring it to {CURRENT_FORMAT}, \
             and it is judged as it would be then",
            config.format
        );
        report.say(FORMAT_OUTDATED, config.span_of(&["project", "format_version"]), message);
    } else {
        vocabularies(config, report);
        routes_to_suspect(project, report);
    }
    if graph.is_empty() && !graph.bindings.is_partial {
        match graph.scopes[LOCAL].registers.is_empty() {
            true => report.say(
                EMPTY_GRAPH,
                Span::default(),
                "nothing was checked: no folder here has a `.register.yml`",
            ),
            false => report.say(
                EMPTY_REGISTERS,
                Span::default(),
                "nothing was checked: the registers hold no items",
            ),
        }
    }
    coverage::judge_rules(project, report);
    declared::fault(project, None, report);
    declared::missing_registers(project, report);
    erased_tombstones(project, None, report);
    sources(project, report);
    std::mem::take(&mut report.findings)
}

pub(in crate::requirements) fn judge_manifest(project: &Project, manifest: &Path) -> Vec<Finding> {
    let (scope, report) = (&project.graph.scopes[LOCAL], &mut Report::new(project, false));
    let Some(register) = scope.all_registers().find(|register| *register.manifest == *manifest)
    else {
        return Vec::new();
    };
    judge_register(project, scope, register, report);
    if scope.registers.iter().any(|loaded| Arc::ptr_eq(loaded, register)) {
        declared::register(project, register, report);
    }
    erased_tombstones(project, Some(register), report);
    std::mem::take(&mut report.findings)
}

fn judge_register(project: &Project, scope: &Scope, register: &Register, report: &mut Report<'_>) {
    register.findings.iter().for_each(|finding| report.add(finding.clone()));
    let is_rival = |other: &&Arc<Register>| {
        other.prefix == register.prefix && other.manifest != register.manifest
    };
    if let Some(rival) = scope.all_registers().find(is_rival) {
        let (prefix, folder) = (
            &register.prefix,
            slashed(rival.folder(), scope.root.as_ref().unwrap_or(&project.root)),
        );
        let message = format!(
            "the register in `{folder}` has the prefix `{prefix}` too, and tl loads only the first"
        );
        let subject = if scope.name.is_empty() {
            prefix.to_string()
        } else {
            format!("{}:{prefix}", scope.name)
        };
        let finding = Finding::new(PREFIX_COLLISION, register.prefix_span, message).about(subject);
        report.add(finding.with_related(
            Location::new(&*rival.manifest, rival.prefix_span),
            "the other register",
        ));
    }
}

fn vocabularies(config: &Config, report: &mut Report<'_>) {
    if !config.declares("status", "roles") {
        let message = "there is no `[status.roles]`, so tl does not know which status a new, \
                       ratified or deleted item gets";
        report.say(NO_STATUS_ROLES, config.span_of(&["status"]), message);
    }
    for (table, key, what) in [("status", "values", "status"), ("links", "types", "link type")] {
        if !config.declares(table, key) {
            let message = format!("`[{table}]` has no `{key}`, so a misspelt {what} would pass");
            report.say(UNDECLARED_VOCABULARY, config.span_of(&[table]), message);
        }
    }
}

fn routes_to_suspect(project: &Project, report: &mut Report<'_>) {
    let config = &project.graph.config;
    let Some(suspect) = config.status_for("suspect").filter(|_| !config.transitions.is_empty())
    else {
        return;
    };
    let held = || project.statuses.keys().map(|status| status.as_str());
    let declared: BTreeSet<&str> = match config.statuses.is_empty() {
        true => config.transitions.iter().map(|(from, _)| from.as_str()).chain(held()).collect(),
        false => config.statuses.iter().collect(),
    };
    let mut pending: Vec<&str> =
        ["initial", "proposed"].iter().filter_map(|role| config.status_for(role)).collect();
    let mut reachable = if pending.is_empty() { declared.clone() } else { BTreeSet::new() };
    while let Some(status) = pending.pop() {
        if reachable.insert(status) {
            pending.extend(
                lookup(&config.transitions, status).into_iter().flat_map(|next| next.iter()),
            );
        }
    }
    reachable.extend(held());
    for status in declared.intersection(&reachable) {
        if !config.is_dead(status) && !config.allows_transition(status, suspect) {
            let message = format!(
                "`{status}` cannot move to `{suspect}`, so such an item stays unflagged when its \
                 grounds are withdrawn"
            );
            report.say(SUSPECT_UNREACHABLE, config.span_of(&["transitions", status]), message);
        }
    }
}

/// Each is reported in the manifest of the register that held it, else in the configuration.
fn erased_tombstones(project: &Project, register: Option<&Register>, report: &mut Report<'_>) {
    let Some(baseline) = project.baseline() else { return };
    let (graph, registers) = (&project.graph, &project.graph.scopes[LOCAL].registers);
    for (path, uid) in baseline.tombstones(&graph.config) {
        let home = registers.iter().find(|register| Some(register.folder()) == path.parent());
        let is_here =
            home.map(|home| &home.manifest) == register.map(|register| &register.manifest);
        let is_vacated = || {
            baseline
                .vacated(uid, |path| project.is_occupied(path))
                .is_some_and(|(first, _)| first == path)
        };
        if is_here && graph.find(LOCAL, uid).is_none() && is_vacated() {
            let file = slashed(path, &project.root);
            let message = if path.extension().is_some_and(|kind| kind == "yml") {
                format!(
                    "the tombstone of `{uid}` is gone; restore {file}, so that its UID is never \
                     used again"
                )
            } else {
                format!(
                    "tl takes the committed {file} for the tombstone of `{uid}`, which no \
                     register holds; if it is other data, move it out of the project"
                )
            };
            let span = register.map(|register| register.prefix_span).unwrap_or_default();
            report.add(Finding::new(TOMBSTONE_DELETED, span, message).about(uid));
        }
    }
}

/// What is wrong inside the sources, on the declarations that carried them in.
fn sources(project: &Project, report: &mut Report<'_>) {
    let graph: &Graph = &project.graph;
    for (index, source) in graph.sources() {
        let scope = &graph.scopes[index];
        let unreadable = scope.root.iter().flat_map(|root| scope.unreadable.findings(root));
        report.findings.extend(unreadable.map(|one| source.carry_file(&scope.config.path, one)));
        for register in scope.all_registers() {
            let inner = &mut Report::new(project, true);
            judge_register(project, scope, register, inner);
            let kept =
                inner.findings.drain(..).filter(|finding| finding.rule.kind != RuleKind::Advice);
            report
                .findings
                .extend(kept.map(|finding| source.carry_file(&register.manifest, finding)));
        }
        let prefixes: BTreeSet<&str> =
            scope.registers.iter().map(|register| register.prefix.as_str()).collect();
        for (rule, message) in
            prefixes.into_iter().filter_map(|prefix| identity::mangled_prefix(graph, index, prefix))
        {
            report.add(Finding::new(rule, source.carrier, message).about(source.name.clone()));
        }
    }
    let mut borrowed: Vec<_> = project
        .borrowed_findings
        .iter()
        .filter_map(|(&id, found)| Some((graph.member(id)?, found)))
        .collect();
    borrowed.sort_by_key(|(member, _)| member.order());
    for (member, findings) in borrowed {
        let Some(source) = graph.source(member.scope) else { continue };
        let name = format!("`{}` ({})", graph.label(member), member.item.caption());
        let name = name.trim_end_matches(" ()");
        let carry = |finding: &Finding| source.carry(name, &member.item.path, finding.clone());
        report.findings.extend(findings.iter().map(carry));
    }
}
