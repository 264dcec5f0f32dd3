//! An item's links: where they lead, what they may join, and what they ground.

use super::Report;
use crate::model::{Finding, Fix, Part};
use crate::requirements::codes::*;
use crate::requirements::config::{Names, lookup};
use crate::requirements::fingerprint::Fingerprint;
use crate::requirements::graph::{Along, Edge, Graph, LOCAL, Member, Target};
use crate::requirements::mentions;
use crate::requirements::uid::{MAX_PREFIX, is_uid};
use crate::requirements::{Project, Stamp};
use crate::text::{Span, did_you_mean, listed, nearest};

fn written(member: &Member) -> impl Iterator<Item = Edge<'_>> {
    member.edges().filter(|edge| !edge.link.is_guess)
}

/// The item that a link reaches, unless its file is too broken to judge by.
fn sound_target<'a>(graph: &'a Graph, edge: Edge<'_>) -> Option<&'a Member> {
    graph.target(edge.slot()?).filter(|target| !target.item.is_broken)
}

/// Reports each link whose namespace is not bound. Where there are sources, tl stops at that.
pub(super) fn namespaces(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    for Edge { link, target, .. } in written(member) {
        if target == Target::Overlong
            && graph.find(member.scope, &link.target).is_none()
            && link.target.contains(':')
        {
            let message = format!(
                "tl cannot read this: its namespace and prefix have over {MAX_PREFIX} characters \
                 together"
            );
            report.refuse(Finding::new(INVALID_SOURCE, link.target_span, message));
        }
        let Some((namespace, _)) =
            link.target.split_once(':').filter(|_| target == Target::Unbound)
        else {
            continue;
        };
        let span = link.target_prefix(namespace.len());
        let known: Vec<&str> = graph.labels(member.scope).map(|(label, _)| label).collect();
        // A source that is missing may bring this name, so only a likely slip is reported then.
        let is_slip = || !graph.bindings.is_loading && nearest(namespace, &known).is_some();
        if graph.bindings.is_partial && !is_slip() {
            continue;
        }
        let fold = graph
            .bindings
            .folds
            .iter()
            .find(|fold| fold.label == namespace && member.scope == LOCAL);
        let finding = match fold {
            Some(fold) => {
                let message = format!(
                    "`{namespace}` is the same edition as `{}`, and is bound only under that name",
                    fold.into
                );
                Finding::new(NAMESPACE_UNRESOLVED, span, message)
                    .with_fix(Fix::change_to(&member.item.path, span, &fold.into).safe())
            }
            None => {
                let message =
                    format!("no source is bound as `{namespace}` (bound: {})", listed(&known));
                Finding::new(NAMESPACE_UNRESOLVED, span, message).suggesting(
                    &member.item.path,
                    namespace,
                    &known,
                )
            }
        };
        if graph.has_sources() {
            report.refuse(finding);
        } else if !graph.is_retired(member) {
            report.add(finding);
        }
    }
}

/// Reports each link whose target is not defined in the edition that its namespace binds.
///
/// A target in a source that is still loading is skipped: it is unknown, not missing.
pub(super) fn targets(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    for edge in written(member) {
        let (Some(slot), link) = (edge.slot(), edge.link) else { continue };
        match graph.target(slot) {
            None => {
                let message = why_dangling(graph, member, &link.target);
                let finding = Finding::new(DANGLING_LINK, link.target_span, message);
                report.add(finding.on(Part::Link(edge.index)));
            }
            Some(target) if graph.is_retired(target) => {
                let finding = Finding::new(
                    DELETED_LINK_TARGET,
                    link.target_span,
                    format!("`{}` has been deleted", link.target),
                )
                .on(Part::Link(edge.index));
                report
                    .add(finding.with_related(target.item.location_of("status"), "its tombstone"));
            }
            Some(target) if graph.is_retired_only_in_source(target) => {
                let message = format!(
                    "`{}` has been deleted in its source; tl passes this link, since the deletion \
                     is not signed in this project's roles",
                    link.target
                );
                let finding = Finding::new(UNCHECKED_LINK, link.target_span, message)
                    .on(Part::Link(edge.index));
                report
                    .add(finding.with_related(target.item.location_of("status"), "its tombstone"));
            }
            Some(_) => {}
        }
    }
}

fn why_dangling(graph: &Graph, member: &Member, target: &str) -> String {
    let (namespace, uid) = target.split_once(':').unwrap_or(("", target));
    let scope = graph.scope_of_label(member.scope, namespace).ok().flatten();
    match scope.and_then(|scope| graph.source(scope)) {
        Some(source) if is_uid(uid) => {
            format!("`{namespace}` ({}) has no item `{uid}`", source.declaration.location())
        }
        Some(_) => format!(
            "`{uid}` is not a UID, so `{target}` names nothing; cite a clause by the UID of its \
             item"
        ),
        None => {
            let labels = graph.labels(member.scope).filter(|_| member.scope == LOCAL);
            let cited = labels.map(|(label, _)| format!("{label}:{target}"));
            let borrowed = cited.filter(|cited| graph.find(member.scope, cited).is_some()).min();
            format!("no item has the UID `{target}`{}", did_you_mean(borrowed))
        }
    }
}

pub(super) fn shapes(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    let (config, item) = (&graph.config, &member.item);
    for edge in written(member) {
        let (link, kind) = (edge.link, &edge.link.kind);
        if !config.link_types.allows(kind) && report.wants(BAD_LINK_TARGET) {
            let types = listed(config.link_types.iter());
            let is_written = link.kind_span != link.target_span && !link.has_blank_kind;
            let message = if is_written {
                format!("`{kind}` is not among this project's link types, {types}")
            } else {
                format!("this link needs a `type`, one of {types}")
            };
            let known = config.link_types.iter().filter(|_| is_written);
            report.add(Finding::new(BAD_LINK_TARGET, link.kind_span, message).suggesting_value(
                &item.path,
                kind,
                link.kind_style,
                known,
            ));
        }
        let Some(rule) = lookup(&config.link_rules, kind) else { continue };
        if let Some(from) = rule.from.as_ref().filter(|from| !from.contains(&item.kind)) {
            let message = format!(
                "`{kind}` links start at {}, and this item's type is `{}`",
                listed(from.iter()),
                item.kind
            );
            report.add(bad_shape(graph, member, from, link.kind_span, message));
        } else if let (Some(to), Some(target)) = (&rule.to, sound_target(graph, edge))
            && !to.contains(&target.item.kind)
        {
            let message = format!(
                "`{kind}` links end at {}, and the type of `{}` is `{}`",
                listed(to.iter()),
                link.target,
                target.item.kind
            );
            report.add(bad_shape(graph, target, to, link.target_span, message));
        }
    }
}

/// If the project does not know the type of `end`, the link may be right and the type misspelt.
fn bad_shape(graph: &Graph, end: &Member, allowed: &Names, span: Span, message: String) -> Finding {
    let (config, item) = (&graph.config, &end.item);
    let mut ends = config.link_rules.iter().flat_map(|(_, rule)| rule.from.iter().chain(&rule.to));
    let is_known = config.item_type(&item.kind).is_some()
        || config.root_types.contains(&item.kind)
        || ends.any(|types| types.contains(&item.kind));
    let meant = nearest(&item.kind, allowed.iter()).filter(|_| !is_known && end.scope == LOCAL);
    let mut finding = Finding::new(BAD_LINK_SHAPE, span, message + &did_you_mean(meant));
    // A type need not be declared, so this is never more than a guess.
    finding.fixes.extend(meant.filter(|_| item.fields.get("type").is_some()).map(|meant| Fix {
        title: format!("Change the type of `{}` to `{meant}`", item.uid),
        ..Fix::change_value(&item.path, item.span_of("type"), item.style_of("type"), meant)
    }));
    finding
}

pub(super) fn stamps(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    for edge in written(member) {
        let (Some(stamp), Some(target)) = (&edge.link.stamp, sound_target(graph, edge)) else {
            continue;
        };
        let own_config = &graph.scopes[target.scope].config;
        // Migration renews the stamps that only its own rewriting of `normative` would spoil.
        let is_renewed =
            || graph.migrates(target) && Fingerprint::of(&target.item, own_config).matches(stamp);
        if graph.fingerprint(target).matches(stamp)
            || is_renewed()
            || own_config.is_damaged("types")
        {
            continue;
        }
        let span = if stamp.span.is_empty() { stamp.outer_span() } else { stamp.span };
        let message = format!("`{}` has changed since this link was confirmed", edge.link.target);
        report.add(
            Finding::new(SUSPECT_LINK, span, message)
                .on(Part::Link(edge.index))
                .with_related(target.item.location_of("text"), "what it says now"),
        );
    }
}

/// Advice on each link and mention that a moved pin has given another meaning.
pub(super) fn moved_pins(project: &Project, member: &Member, report: &mut Report<'_>) {
    let Project { graph, moved, .. } = project;
    if moved.is_empty() || member.scope != LOCAL {
        return;
    }
    for Edge { link, index, .. } in written(member) {
        let stamp = link.stamp.as_ref().map(Stamp::Whole);
        if let Some(finding) = moved.judge(graph, &link.target, link.target_span, stamp) {
            report.add(finding.on(Part::Link(index)));
        }
    }
    let found = member.item.mentions.iter().filter_map(|one| mentions::judge_move(project, one));
    found.for_each(|finding| report.add(finding));
}

pub(super) fn grounding(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    let (config, item) = (&graph.config, &member.item);
    if member.is_tombstone {
        return;
    }
    if !graph.is_grounded(member) && !config.root_types.contains(&item.kind) && report.wants(ORPHAN)
    {
        report.add(orphan(graph, member));
    }
    if config.delivery_roots.contains(&item.kind) {
        let serves = |edge: Edge<'_>| graph.is_void(member) || !graph.is_void(edge.from);
        let grounded_here = || graph.incoming(member.slot).filter(|edge| edge.grounds);
        if !grounded_here().any(serves) {
            let message = match grounded_here().next() {
                Some(_) => {
                    format!("only rejected or deleted items are grounded in this `{}`", item.kind)
                }
                None => format!("no item is grounded in this `{}`", item.kind),
            };
            report.say(UNSERVED_ROOT, item.uid_span, message);
        }
    }
}

/// Says why the link that comes nearest to justifying the item does not.
fn orphan(graph: &Graph, member: &Member) -> Finding {
    let config = &graph.config;
    let grounding = || member.edges().filter(|edge| edge.grounds);
    let into_void = |edge: &Edge<'_>| {
        !graph.is_void(member) && sound_target(graph, *edge).is_some_and(|to| graph.is_void(to))
    };
    let Some(edge) = grounding().find(into_void).or_else(|| grounding().next()) else {
        let types = listed(config.ground_link_types.iter());
        let message = match written(member).next() {
            Some(Edge { link, .. }) if !link.has_blank_kind => format!(
                "nothing justifies this item: a `{}` link does not ground it, only one of {types} does",
                link.kind
            ),
            _ => format!("nothing justifies this item: it has no grounding link ({types})"),
        };
        return Finding::new(ORPHAN, member.item.uid_span, message);
    };
    let why = if into_void(&edge) {
        "is rejected or deleted".to_owned()
    } else if edge.target == Target::External {
        "is a url or a path, not an item".to_owned()
    } else if sound_target(graph, edge).is_none() {
        "does not exist".to_owned()
    } else {
        format!("leads to no root ({})", listed(config.root_types.iter()))
    };
    let message = format!("nothing justifies this item: `{}` {why}", edge.link.target);
    Finding::new(ORPHAN, edge.link.target_span, message)
}

pub(super) fn cycles(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    let searches = if graph.has_refines_cycle() {
        &[
            (REFINES_CYCLE, "refines", Along::Refines),
            (GROUNDING_CYCLE, "justifies", Along::Grounding),
        ][..]
    } else {
        &[(GROUNDING_CYCLE, "justifies", Along::Both)]
    };
    for &(rule, verb, along) in searches {
        if let Some(edge) = member.edges().find(|&edge| graph.is_on_cycle(edge, along)) {
            let message = format!(
                "`{}` {verb} itself: its links lead through `{}` and back",
                member.item.uid, edge.link.target
            );
            report.say(rule, edge.link.target_span, message);
        }
    }
}

/// Advice on references that tl never checks: those in prose, and those that it takes for paths.
pub(super) fn prose_and_paths(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    if member.scope != LOCAL {
        return;
    }
    // An item that is dead itself, or that links to a dead one, names it on purpose.
    let is_on_purpose = |finding: &Finding| {
        let is_linked = || member.item.links.iter().any(|link| link.target == finding.subject);
        finding.rule == RETIRED_MENTION && (graph.is_dead(member) || is_linked())
    };
    let found = member.item.mentions.iter().filter_map(|mention| mentions::judge(graph, mention));
    found.filter(|finding| !is_on_purpose(finding)).for_each(|finding| report.add(finding));
    for Edge { link, .. } in written(member).filter(|edge| edge.target == Target::External) {
        if let Some((namespace, uid)) = link.target.split_once(['/', '#'])
            && let (namespace, true) = (namespace.trim_end_matches(':'), is_uid(uid))
            && graph.scope_named(namespace).is_some()
        {
            let meant = format!("{namespace}:{uid}");
            let message =
                format!("tl takes this for a path, and never checks it; did you mean `{meant}`?");
            let fix = Fix::change_to(&member.item.path, link.target_span, &meant).safe();
            report.add(Finding::new(UNCHECKED_LINK, link.target_span, message).with_fix(fix));
        }
    }
}
