//! A project's registers, attributes and links, against the standard that items declare for it.

use super::Report;
use crate::model::{Finding, Rule, slashed};
use crate::requirements::Project;
use crate::requirements::codes::{
    ATTRIBUTE_DECLARED, DECLARATION, LINK_DECLARED, REGISTER_DECLARED, UNDECLARED,
};
use crate::requirements::config::standard::{
    Condition, DECLARATION_TYPES, Declarations, DeclaredAttribute, DeclaredLink, Declarer,
    prefix_of,
};
use crate::requirements::graph::{Content, Edge, LOCAL, Member};
use crate::requirements::item::{Item, Link};
use crate::requirements::register::Register;
use crate::requirements::singles::is_live_and_own;
use crate::syntax::Node;
use crate::text::{Span, counted, listed};

/// The fault in the project's declarations, if it lies in this item, or else in the configuration.
pub(super) fn fault(project: &Project, item: Option<&Item>, report: &mut Report<'_>) {
    if let Some(fault) = &project.graph.config.standard.fault
        && fault.item.as_ref().map(|faulty| &faulty.path) == item.map(|item| &item.path)
    {
        let message = format!("{}; no declaration applies while this one is faulty", fault.message);
        report.say(DECLARATION, fault.span, message);
    }
}

fn against(rule: &'static Rule, by: &Declarer, span: Span, message: String) -> Finding {
    Finding::new(rule, span, format!("{message}, as `{}` declares", by.label))
        .with_related(by.location(), "the declaration")
}

pub(super) fn missing_registers(project: &Project, report: &mut Report<'_>) {
    let (config, registers) = (&project.graph.config, &project.graph.scopes[LOCAL].registers);
    // A broken manifest may be that of any register.
    if !registers.iter().all(|register| register.has_prefix()) {
        return;
    }
    let span = config.followed().map(|source| source.span_of("namespace")).unwrap_or_default();
    for declared in config.standard.in_force.registers.iter().filter(|one| one.is_required) {
        if registers.iter().all(|register| register.prefix != declared.prefix) {
            let message = format!(
                "this project needs a register `{}` in `{}`, of items of type `{}`",
                declared.prefix, declared.folder, declared.item_type
            );
            let finding = against(REGISTER_DECLARED, &declared.by, span, message);
            report.add(finding.about(declared.by.label.clone()));
        }
    }
}

pub(super) fn register(project: &Project, register: &Register, report: &mut Report<'_>) {
    let in_force = &project.graph.config.standard.in_force;
    let (prefix, held) = (&register.prefix, register.item_type(false));
    if in_force.is_empty() || !register.has_prefix() {
        return;
    }
    let Some(declared) = in_force.register(prefix) else {
        if !held.is_some_and(|held| held == "constraint" || DECLARATION_TYPES.contains(&&*held)) {
            let message = format!("the standard declares no register `{prefix}`");
            let known = in_force.registers.iter().map(|declared| &declared.prefix);
            let finding =
                Finding::new(UNDECLARED, register.prefix_span, message).about(prefix.clone());
            report.add(finding.guessing(&register.manifest, prefix, known));
        }
        return;
    };
    let mut say = |message| {
        let finding = against(REGISTER_DECLARED, &declared.by, register.prefix_span, message);
        report.add(finding.about(declared.by.label.clone()));
    };
    let is_at_root = register.folder() == &*project.root;
    let folder =
        if is_at_root { ".".to_owned() } else { slashed(register.folder(), &project.root) };
    if folder != declared.folder {
        say(format!("the register `{prefix}` belongs in `{}`", declared.folder));
    }
    if held.is_some_and(|held| *held != declared.item_type) {
        say(format!("the register `{prefix}` must have `type: {}`", declared.item_type));
    }
    if let Some(count) = project.singles.count(prefix).filter(|&count| count != 1) {
        say(format!("`{prefix}` has {}, and must have exactly one", counted(count, "live item")));
    }
}

pub(super) fn item(project: &Project, member: &Member, report: &mut Report<'_>) {
    let config = &project.graph.config;
    let (in_force, prefix) = (&config.standard.in_force, prefix_of(&member.item.uid));
    if in_force.is_empty() || !is_live_and_own(config, member) {
        return;
    }
    let judge = Judge { project, in_force, member, prefix };
    if in_force.register(prefix).is_some() {
        in_force.attributes(prefix).for_each(|declared| judge.attribute(declared, report));
        judge.undeclared_attributes(report);
        member.item.written_links().for_each(|link| judge.undeclared_link(link, report));
    }
    for declared in in_force.links.iter().filter(|link| judge.is_switched_on(link)) {
        judge.outgoing_links(declared, report);
        judge.incoming_links(declared, report);
    }
}

#[derive(Clone, Copy)]
struct Judge<'a> {
    project: &'a Project,
    in_force: &'a Declarations,
    member: &'a Member,
    prefix: &'a str,
}

impl Judge<'_> {
    /// Asks a condition of an item, or of the project alone.
    fn holds(self, condition: &Condition, item: Option<&Item>) -> bool {
        condition.holds(self.in_force, |prefix| {
            let own = item.filter(|item| prefix_of(&item.uid) == prefix);
            own.map(|item| item.field("attrs")).or_else(|| self.project.singles.attributes(prefix))
        })
    }

    fn attribute(self, declared: &DeclaredAttribute, report: &mut Report<'_>) {
        let (item, name) = (&*self.member.item, &declared.name);
        let when = |condition: &Option<Condition>| {
            let held = condition.as_ref().filter(|condition| self.holds(condition, Some(item)));
            held.map(|condition| format!(" when `{}`", condition.written))
        };
        let entry = item.field("attrs").entry(name);
        let (span, message) = match entry.filter(|entry| !entry.value.is_null()) {
            Some(entry) => {
                let forbidden = when(&declared.absent_when).map(|when| format!("absent{when}"));
                let wrong = forbidden.map(|expected| (&entry.value, expected));
                let Some((value, expected)) =
                    wrong.or_else(|| self.wrong_value(declared, &entry.value))
                else {
                    return;
                };
                let is_whole = std::ptr::eq(value, &entry.value) || value.span.is_empty();
                let span = if is_whole { entry.value_span() } else { value.span };
                (span, format!("`{name}` must be {expected}"))
            }
            None => {
                let always = declared.is_required.then(String::new);
                let Some(when) = always.or_else(|| when(&declared.required_when)) else { return };
                let span = entry.map_or(item.key_span("attrs"), |entry| entry.key.span);
                (span, format!("this item needs the attribute `{name}`{when}"))
            }
        };
        report.add(against(ATTRIBUTE_DECLARED, &declared.by, span, message));
    }

    /// The first part of a value that is not accepted, and what it should be.
    fn wrong_value<'v>(
        self,
        declared: &DeclaredAttribute,
        value: &'v Node,
    ) -> Option<(&'v Node, String)> {
        let values = if declared.is_list { value.items() } else { std::slice::from_ref(value) };
        if values.is_empty() {
            return Some((value, "a list that is not empty".to_owned()));
        }
        let is_file = |name: &str| {
            let mut files = self.member.named_files.iter();
            files.any(|file| file.name == name && file.content != Content::Missing)
        };
        values.iter().find_map(|one| Some((one, declared.value_type.expectation(one, is_file)?)))
    }

    fn undeclared_attributes(self, report: &mut Report<'_>) {
        let item = &self.member.item;
        let known = self.in_force.attributes(self.prefix).map(|declared| declared.name.as_str());
        for entry in item.attributes() {
            let name = entry.name();
            if name != "origin" && known.clone().all(|known| known != name) {
                let message =
                    format!("the standard declares no attribute `{name}` for `{}`", self.prefix);
                let finding = Finding::new(UNDECLARED, entry.key.span, message);
                let written = item.field("attrs").keys();
                report.add(finding.suggesting_key(&item.path, name, known.clone(), written));
            }
        }
    }

    /// Whether a link has the type and the target that a declaration speaks of.
    fn is_covered(self, link: &Link, declared: &DeclaredLink) -> bool {
        let followed = self.project.graph.config.followed().map(|source| &*source.namespace);
        let reaches = match link.target.rsplit_once(':') {
            Some((namespace, _)) if declared.to.is_empty() => Some(namespace) != followed,
            _ => declared.to.iter().any(|prefix| prefix == prefix_of(&link.target)),
        };
        link.kind == declared.link_type && reaches
    }

    fn undeclared_link(self, link: &Link, report: &mut Report<'_>) {
        let mut from_here = self.in_force.links.iter().filter(|one| one.from == self.prefix);
        if from_here.any(|declared| self.is_covered(link, declared)) {
            return;
        }
        let message = format!(
            "the standard declares no `{}` link from `{}` to `{}`",
            link.kind, self.prefix, link.target
        );
        let may_be_misspelt =
            self.in_force.link_type(&link.kind).is_none() && link.kind_span != link.target_span;
        let known =
            self.in_force.link_types.iter().filter(|_| may_be_misspelt).map(|one| &one.name);
        let finding = Finding::new(UNDECLARED, link.kind_span, message);
        report.add(finding.suggesting_value(
            &self.member.item.path,
            &link.kind,
            link.kind_style,
            known,
        ));
    }

    fn is_switched_on(self, declared: &DeclaredLink) -> bool {
        declared.when.as_ref().is_none_or(|when| self.holds(when, None))
    }

    fn starts_at(self, declared: &DeclaredLink, item: &Item) -> bool {
        prefix_of(&item.uid) == declared.from
            && declared.from_when.as_ref().is_none_or(|when| self.holds(when, Some(item)))
    }

    fn outgoing_links(self, declared: &DeclaredLink, report: &mut Report<'_>) {
        let item = &self.member.item;
        if !self.starts_at(declared, item) {
            return;
        }
        let count = item.written_links().filter(|link| self.is_covered(link, declared)).count();
        let too_few = declared.min.filter(|&min| (count as i64) < min).map(|min| ("at least", min));
        let too_many = declared.max.filter(|&max| (count as i64) > max).map(|max| ("at most", max));
        for (bound, limit) in too_few.into_iter().chain(too_many) {
            let to = match declared.to.is_empty() {
                true => "a source other than the standard".to_owned(),
                false => listed(&declared.to),
            };
            let links = counted(count, &format!("`{}` link", declared.link_type));
            let message = format!("this item has {links} to {to}, and must have {bound} {limit}");
            report.add(against(LINK_DECLARED, &declared.by, item.key_span("links"), message));
        }
    }

    fn incoming_links(self, declared: &DeclaredLink, report: &mut Report<'_>) {
        let is_target = declared.to.iter().any(|prefix| prefix == self.prefix);
        let Some(min) = declared.per_target_min.filter(|_| is_target) else { return };
        let graph = &self.project.graph;
        let counts = |edge: &Edge<'_>| {
            let from = edge.from;
            edge.may_be(&declared.link_type)
                && is_live_and_own(&graph.config, from)
                && (from.item.is_broken || self.starts_at(declared, &from.item))
        };
        let count = graph.incoming(self.member.slot).filter(counts).count();
        if (count as i64) < min {
            let links = counted(count, &format!("`{}` link", declared.link_type));
            let when = declared.from_when.as_ref().map(|when| format!(" where `{}`", when.written));
            let message = format!(
                "this item has {links} from `{}`{}, and must have at least {min}",
                declared.from,
                when.unwrap_or_default(),
            );
            report.add(against(LINK_DECLARED, &declared.by, self.member.item.uid_span, message));
        }
    }
}
