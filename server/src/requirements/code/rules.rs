//! The findings on citations in code, and on the items that code should cite.

use std::path::Path;

use super::resolve::{NoGraph, stamp_of};
use super::{Cited, Purpose};
use crate::model::{CodeSettings, Finding, Fix, Part, slashed};
use crate::requirements::codes::*;
use crate::requirements::documents::DIRECTIVES;
use crate::requirements::graph::{Edge, LOCAL, Member, Unbound};
use crate::requirements::{Project, Workspace};
use crate::syntax::citation::{Citation, Lead, Reference, SHORTEST_STAMP, Word};
use crate::text::{TextEdit, listed, nearest, shortened};

/// The statuses that say that an item is built, unless the project or its settings name others.
const CLAIMED: [&str; 2] = ["implemented", "verified"];

impl Workspace {
    pub(in crate::requirements) fn judge_code(&self, path: &Path) -> Vec<Finding> {
        let mut found = Vec::new();
        for citation in self.texts.citations(path) {
            match &citation.references {
                Ok(references) if self.is_citation(path, citation) => {
                    for reference in references {
                        found.extend(self.judge_reference(path, citation, reference));
                    }
                }
                Ok(_) => found.extend(self.ignored(path, citation)),
                Err(part) if self.is_meant_to_cite(path, citation) => {
                    found.push(malformed(citation, part));
                }
                Err(_) => {}
            }
        }
        found
    }

    /// A bare `tl:` outside a comment is also a key in YAML, where nobody uses the notation.
    fn is_meant_to_cite(&self, path: &Path, citation: &Citation) -> bool {
        if !citation.link_type.text.is_empty() {
            return self.is_citation(path, citation);
        }
        citation.lead == Lead::Opener || self.has_citations_around(path)
    }

    /// A line of sound references that throughline's own checker would pass over.
    fn ignored(&self, path: &Path, citation: &Citation) -> Option<Finding> {
        let Word { text: written, span } = &citation.link_type;
        let types = self.graphs_around(path).flat_map(|one| one.graph.config.link_types.iter());
        let mut types: Vec<_> = types.collect();
        types.sort_unstable();
        types.dedup();
        let is_directive = DIRECTIVES.iter().any(|(name, ..)| name == written);
        let is_near = nearest(written, &types).is_some() || types.contains(&&**written);
        let is_unsure = types.is_empty() || self.is_any_damaged(path, "links");
        let is_meant = is_near || citation.lead == Lead::Opener && self.has_citations_around(path);
        if is_directive || is_unsure || !is_meant {
            return None;
        }
        let finding = |span, why: &str| {
            Finding::new(CODE_IGNORED, span, format!("this line cites nothing: {why}"))
        };
        Some(match citation.lead {
            Lead::Blank | Lead::Opener => {
                let why = format!("there is no link type `{}`", shortened(written, 40));
                finding(*span, &why).suggesting(path, written, types)
            }
            Lead::Capitals => finding(citation.keyword, "`tl:` is written in lower case")
                .with_fix(Fix::change_to(path, citation.keyword, "tl:").safe()),
            Lead::Openers(span) => {
                finding(span, "only one comment opener, such as `//` or `#`, may precede `tl:`")
            }
            Lead::Code(span) => finding(span, "a citation needs a line to itself"),
        })
    }

    fn judge_reference(
        &self,
        path: &Path,
        citation: &Citation,
        reference: &Reference,
    ) -> Vec<Finding> {
        let target = &reference.target;
        let findings = match self.graph_of(path, reference) {
            Err(why) => Vec::from_iter(self.no_graph(path, reference, &why)),
            Ok(project @ Project { graph, moved, .. }) => {
                let mut findings = match graph.find(LOCAL, &target.text) {
                    None => Vec::from_iter(no_item(project, target)),
                    Some(member) => {
                        let cited = Cited { citation, reference, graph, member };
                        judge_cited(path, cited, self.code_settings(project))
                    }
                };
                let changed = moved.judge(graph, &target.text, target.span, stamp_of(reference));
                findings.extend(changed.map(|one| one.on(Part::Mention(target.text.clone()))));
                findings
            }
        };
        findings.into_iter().map(|finding| finding.about(target.text.clone())).collect()
    }

    fn no_graph(&self, path: &Path, reference: &Reference, why: &NoGraph) -> Option<Finding> {
        let codebase = self.codebase_of(path)?;
        let graphs = self.graphs_around(path);
        let Word { text: name, span } = reference.graph.as_ref().unwrap_or(&reference.target);
        match why {
            // The graph may be out of view, or its name may not have been read.
            NoGraph::Unknown if !codebase.is_whole || self.is_any_damaged(path, "project") => None,
            NoGraph::Unknown => {
                let message = format!("no graph in this repository has the name `{name}`");
                let names = graphs.filter_map(Project::code_name);
                Some(Finding::new(CODE_UNKNOWN_GRAPH, *span, message).guessing(path, name, names))
            }
            NoGraph::Ambiguous => {
                let named = graphs.filter(|project| project.code_name() == Some(name));
                let folders = listed(named.map(|project| slashed(&project.root, &codebase.root)));
                let message = format!("several graphs have the name `{name}`: those in {folders}");
                Some(Finding::new(CODE_AMBIGUOUS_GRAPH, *span, message))
            }
            NoGraph::Unqualified => {
                let message = format!(
                    "this repository has several graphs, so name one, as in `GRAPH/{name}`"
                );
                let finding = Finding::new(CODE_UNQUALIFIED, reference.span, message);
                let holding = graphs.filter(|project| project.graph.find(LOCAL, name).is_some());
                Some(holding.filter_map(Project::code_name).fold(finding, |finding, graph| {
                    let edit = TextEdit::insert(span.start(), format!("{graph}/"));
                    finding.with_fix(Fix::edit(format!("Cite `{graph}/{name}`"), path, edit))
                }))
            }
        }
    }

    fn is_any_damaged(&self, path: &Path, table: &str) -> bool {
        self.graphs_around(path).any(|project| project.graph.config.is_damaged(table))
    }

    fn code_settings(&self, project: &Project) -> Option<&CodeSettings> {
        self.codebase_of(&project.root)?.graphs.get(&project.root)
    }

    /// What the code leaves undone for one of a project's own items.
    pub(in crate::requirements) fn judge_coverage(
        &self,
        project: &Project,
        path: &Path,
    ) -> Option<Vec<Finding>> {
        let coverage = self.coverage.get(&project.root)?;
        self.codebase_of(&project.root).filter(|codebase| codebase.is_whole)?;
        let (graph, settings) = (&project.graph, self.code_settings(project)?);
        let is_live = |member: &&Member| !member.item.is_broken && !graph.is_dead(member);
        let item = &graph.member_at(LOCAL, path).filter(is_live)?.item;
        let (uid, status) = (&item.uid, &item.status);
        let is_test = item.kind == settings.test_type;
        let is_claimed = match &settings.claimed {
            Some(claimed) => claimed.contains(status),
            None if graph.config.built_statuses.is_empty() => CLAIMED.contains(&&**status),
            None => graph.config.built_statuses.contains(status),
        };
        let is_due = settings.types.contains(&item.kind) && settings.accepted.contains(status);
        let is_automated = item.attribute_text("method").as_deref() == Some("automated");

        let mut found = Vec::new();
        if is_due && !coverage.served.contains(uid) {
            let message = format!("no code builds `{uid}`, or any item below it");
            found.push(Finding::new(CODE_UNCITED, item.uid_span, message));
        }
        if is_claimed && !is_test && !coverage.built.contains(uid) {
            let message = format!("`{uid}` is `{status}`, but no code builds it");
            found.push(Finding::new(CODE_CLAIMED_ABSENT, item.span_of("status"), message));
        }
        if is_test && is_automated && !coverage.tested.contains(uid) {
            let message = format!("`{uid}` is an automated test, but no code verifies it");
            found.push(Finding::new(CODE_NOT_WIRED, item.uid_span, message));
        }
        Some(found.into_iter().map(|finding| finding.about(uid.clone())).collect())
    }
}

fn malformed(citation: &Citation, part: &Word) -> Finding {
    const FORM: &str = "a reference is `[GRAPH/][ns:]UID[@STAMP]`, and commas part references";
    let written = shortened(&part.text, 60);
    let is_short = |(_, stamp): (&str, &str)| {
        stamp.len() < SHORTEST_STAMP && stamp.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    let (span, why) = if part.text.is_empty() {
        let span = citation.keyword.cover(citation.link_type.span);
        (span, "a reference is missing, as in `tl: implements SR-0001`".to_owned())
    } else if part.text.split_once('@').is_some_and(is_short) {
        (part.span, format!("the stamp in `{written}` has fewer than {SHORTEST_STAMP} digits"))
    } else {
        (part.span, format!("`{written}` is no reference; {FORM}"))
    };
    Finding::new(CODE_MALFORMED, span, format!("this line cites nothing: {why}"))
}

/// Nothing if the item may be in a source or a folder that could not be read.
fn no_item(project: &Project, target: &Word) -> Option<Finding> {
    let (graph, written) = (&project.graph, &target.text);
    let message = match written.split_once(':') {
        Some((label, _)) if matches!(graph.scope_of_label(LOCAL, label), Err(Unbound)) => {
            (!graph.bindings.is_partial).then(|| format!("no source has the namespace `{label}`"))
        }
        _ => graph.is_missing(LOCAL, written).then(|| format!("no item has the UID `{written}`")),
    };
    Some(Finding::new(CODE_NO_SUCH_ITEM, target.span, message?).on(Part::Mention(written.clone())))
}

fn judge_cited(path: &Path, cited: Cited<'_>, settings: Option<&CodeSettings>) -> Vec<Finding> {
    let Cited { citation, reference, graph, member } = cited;
    let Word { text: uid, span } = &reference.target;
    let status = &member.item.status;
    let on_uid = |rule, message: String, key| {
        Finding::new(rule, *span, message).with_related(member.item.location_of(key), "the item")
    };
    if graph.is_dead(member) {
        return vec![on_uid(CODE_DEAD_ITEM, format!("`{uid}` is `{status}`"), "status")];
    } else if !cited.has_known_type() && !graph.config.is_damaged("links") {
        let Word { text: kind, span } = &citation.link_type;
        let message = format!("the graph of `{uid}` has no link type `{kind}`");
        let finding = Finding::new(CODE_UNKNOWN_LINK_TYPE, *span, message);
        return vec![finding.guessing(path, kind, graph.config.link_types.iter())];
    } else if member.item.is_broken {
        return Vec::new();
    }
    let mut found = Vec::new();
    if let Some(stamp) = reference.stamp.as_ref().filter(|_| cited.is_stale()) {
        let message = format!("`{uid}` has changed since this code was read against it");
        let finding = Finding::new(CODE_STALE, stamp.span, message);
        found.push(finding.with_related(member.item.location_of("text"), "its present wording"));
    }
    let has_role = |role| graph.scopes[member.scope].config.status_for(role) == Some(status);
    match cited.purpose() {
        Purpose::Builds if has_role("initial") || has_role("proposed") || status == "deferred" => {
            let message = format!("this builds `{uid}`, which is `{status}` and not yet accepted");
            found.push(on_uid(CODE_UNACCEPTED, message, "status"));
        }
        Purpose::Builds if has_role("suspect") => {
            let message = format!("this builds `{uid}`, which is `{status}` and may yet change");
            found.push(on_uid(CODE_UNDER_QUESTION, message, "status"));
        }
        Purpose::Tests if member.scope == LOCAL => {
            let message = settings.and_then(|settings| unrecorded_test(cited, settings));
            found.extend(message.map(|message| on_uid(CODE_UNRECORDED_TEST, message, "uid")));
        }
        _ => {}
    }
    found
}

/// Why the graph does not show the test that the code says it is.
fn unrecorded_test(cited: Cited<'_>, settings: &CodeSettings) -> Option<String> {
    let Cited { graph, member, .. } = cited;
    let (uid, test_type) = (&member.item.uid, &settings.test_type);
    if member.item.kind == *test_type {
        let is_idle = !member.edges().any(|edge| edge.may_be("verifies"));
        return is_idle.then(|| format!("the test item `{uid}` has no `verifies` link"));
    }
    let is_test = |from: &Member| from.item.is_broken || from.item.kind == *test_type;
    let records =
        |edge: Edge<'_>| edge.may_be("verifies") && is_test(edge.from) && !graph.is_dead(edge.from);
    (!graph.incoming(member.slot).any(records))
        .then(|| format!("no `{test_type}` item verifies `{uid}`, so the graph lacks this test"))
}
