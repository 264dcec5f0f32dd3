//! New items, numbered and filled in as `tl new` would.

use rustc_hash::FxHashMap;

use crate::model::{Change, Fix};
use crate::requirements::Register;
use crate::requirements::config::{Names, lookup};
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::requirements::uid;
use crate::syntax::Value;
use crate::syntax::yaml::quoted_if_needed;
use crate::text::with_line_ending;

pub(super) struct Draft<'a> {
    graph: &'a Graph,
    register: &'a Register,
    uid: String,
    kind: String,
}

impl<'a> Draft<'a> {
    /// Without a UID, it gets the register's next free one.
    pub(super) fn new(graph: &'a Graph, register: &'a Register, uid: Option<&str>) -> Self {
        let peers = || members_of(graph, register);
        let usual = || {
            commonest(
                peers().filter(|peer| !peer.item.is_broken).map(|peer| peer.item.kind.as_str()),
            )
        };
        Self {
            uid: uid.map_or_else(
                || register.next_uid(peers().map(|peer| peer.item.uid.as_str())),
                str::to_owned,
            ),
            kind: register
                .item_type(false)
                .map_or_else(|| usual().unwrap_or("requirement").to_owned(), String::from),
            graph,
            register,
        }
    }

    pub(super) fn snippet(&self) -> String {
        let is_root = self.graph.config.root_types.contains(&self.kind);
        let link = self
            .graph
            .config
            .ground_link_types
            .iter()
            .find(|kind| self.may_link(kind, None))
            .filter(|_| !is_root);
        let link = link.map(|kind| format!("${{4:{kind}}}"));
        self.text(["$1", "$2"], link.as_deref().map(|kind| ("$3", kind)))
    }

    /// `like` is a file whose line endings it should share.
    fn fix(&self, title: String, link: Option<(&str, &str)>, like: &str) -> Fix {
        let path = self.register.folder().join(format!("{}.yml", self.uid));
        Fix::new(
            title,
            vec![Change::Create {
                path,
                text: with_line_ending(&self.text(["''", "''"], link), like),
            }],
        )
    }

    fn text(&self, [title, text]: [&str; 2], link: Option<(&str, &str)>) -> String {
        let config = &self.graph.config;
        let normative =
            config.item_type(&self.kind).and_then(|kind| kind.normative).unwrap_or(true);
        let [uid, kind, status] =
            [&*self.uid, &self.kind, config.status_for("initial").unwrap_or("draft")]
                .map(quoted_if_needed);
        let mut out = format!(
            "uid: {uid}\ntype: {kind}\nstatus: {status}\ntitle: {title}\ntext: {text}\nnormative: {normative}\n"
        );
        out.extend(
            link.map(|(target, kind)| format!("links:\n- target: {target}\n  type: {kind}\n")),
        );
        let wanted: Vec<_> = config
            .attributes(&self.kind)
            .iter()
            .filter(|one| one.is_required || one.default.is_some())
            .collect();
        out.extend(wanted.first().map(|_| "attrs:\n"));
        for attribute in wanted {
            let value = match attribute.default.as_ref().or(attribute.choices.first()) {
                Some(Value::Str(text)) => quoted_if_needed(text),
                other => other.map_or("''".to_owned(), Value::to_string),
            };
            out += &format!("  {}: {value}\n", quoted_if_needed(&attribute.name));
        }
        out
    }

    fn may_link(&self, link_type: &str, target_type: Option<&str>) -> bool {
        let allows = |side: &Option<Names>, kind: Option<&str>| {
            side.as_ref().zip(kind).is_none_or(|(side, kind)| side.contains(kind))
        };
        lookup(&self.graph.config.link_rules, link_type).is_none_or(|rule| {
            allows(&rule.from, Some(&self.kind)) && allows(&rule.to, target_type)
        })
    }
}

fn members_of<'a>(graph: &'a Graph, register: &Register) -> impl Iterator<Item = &'a Member> {
    graph
        .members()
        .filter(move |member| member.scope == LOCAL && std::ptr::eq(&*member.register, register))
}

fn commonest<'a>(names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut counts = FxHashMap::<&str, usize>::default();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts.into_iter().max_by_key(|&(name, count)| (count, name)).map(|(name, _)| name)
}

/// Creates the local item that a link names, unless its number was given up for good.
pub(super) fn missing_item(graph: &Graph, wanted: &str, like: &str) -> Option<Fix> {
    let (prefix, number) = uid::split(wanted)?;
    let register = graph.scopes[LOCAL]
        .registers
        .iter()
        .find(|register| register.prefix == prefix && !register.reserves(number))?;
    Some(Draft::new(graph, register, Some(wanted)).fix(format!("Create `{wanted}`"), None, like))
}

/// A new item under `parent` in each register that may ground in it, those that already do first.
pub(super) fn children(graph: &Graph, parent: &Member, like: &str) -> Vec<Fix> {
    let config = &graph.config;
    let child = |register: &std::sync::Arc<Register>| {
        let draft = Some(Draft::new(graph, register, None))
            .filter(|draft| !config.root_types.contains(&draft.kind))?;
        let is_like_parent = |edge: &crate::requirements::graph::Edge<'_>| {
            edge.grounds
                && edge
                    .slot()
                    .and_then(|slot| graph.target(slot))
                    .is_some_and(|target| target.item.kind == parent.item.kind)
        };
        let usual = commonest(
            members_of(graph, register)
                .flat_map(Member::edges)
                .filter(is_like_parent)
                .map(|edge| edge.link.kind.as_str()),
        );
        let kind = usual
            .into_iter()
            .chain(config.ground_link_types.iter())
            .find(|kind| !kind.is_empty() && draft.may_link(kind, Some(&parent.item.kind)))?;
        let title = format!("Create `{}`, which {} this", draft.uid, kind.replace('_', " "));
        Some((usual.is_none(), draft.fix(title, Some((&parent.item.uid, kind)), like)))
    };
    let mut fixes: Vec<_> = graph.scopes[LOCAL].registers.iter().filter_map(child).collect();
    fixes.sort_by_key(|(is_unusual, _)| *is_unusual);
    fixes.into_iter().map(|(_, fix)| fix).collect()
}
