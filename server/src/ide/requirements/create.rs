//! New items, numbered and filled in as `tl new` would.

use rustc_hash::FxHashMap;

use crate::model::{Change, Fix};
use crate::requirements::Register;
use crate::requirements::config::Attribute;
use crate::requirements::graph::{Edge, Graph, LOCAL, Member};
use crate::requirements::uid;
use crate::syntax::Value;
use crate::syntax::yaml::quoted_if_needed;
use crate::text::with_line_ending;

/// These attributes record a person's act, so that not even a declared default may fill them in.
const RECORD_PREFIXES: [&str; 3] = ["ratified_", "withdrawn_", "clarified_"];

pub(super) struct Draft<'a> {
    graph: &'a Graph,
    register: &'a Register,
    uid: String,
    kind: String,
}

impl<'a> Draft<'a> {
    /// Without a UID, it gets the register's next free one.
    pub(super) fn new(graph: &'a Graph, register: &'a Register, uid: Option<&str>) -> Self {
        let peers = || members_of(graph, register).map(|peer| &peer.item);
        let next_uid = || register.next_uid(peers().map(|peer| peer.uid.as_str()));
        let usual_kind = || {
            let kinds = peers().filter(|peer| !peer.is_broken).map(|peer| peer.kind.as_str());
            commonest(kinds).unwrap_or("requirement").to_owned()
        };
        Self {
            graph,
            register,
            uid: uid.map_or_else(next_uid, str::to_owned),
            kind: register.item_type(false).map_or_else(usual_kind, String::from),
        }
    }

    pub(super) fn snippet(&self) -> String {
        let escaped = |text: String| text.replace('\\', "\\\\").replace('$', "\\$");
        let mut grounding = self.graph.config.ground_link_types.iter();
        let kind = grounding.find(|kind| !self.is_root() && self.may_link(kind, None));
        let link = kind.map(|kind| link("$3", &format!("${{4:{kind}}}"))).unwrap_or_default();
        self.fields("$1", "$2") + &link + &escaped(self.attributes())
    }

    /// `like` is a file whose line endings it should share.
    fn fix(&self, title: String, link: &str, like: &str) -> Fix {
        let path = self.register.folder().join(format!("{}.yml", self.uid));
        let text = with_line_ending(&(self.fields("''", "''") + link + &self.attributes()), like);
        Fix::new(title, vec![Change::Create { path, text }])
    }

    fn fields(&self, title: &str, text: &str) -> String {
        let config = &self.graph.config;
        let normative = config.item_type(&self.kind).and_then(|kind| kind.normative);
        let fields = [
            ("uid", quoted_if_needed(&self.uid)),
            ("type", quoted_if_needed(&self.kind)),
            ("status", quoted_if_needed(config.status_for("initial").unwrap_or("draft"))),
            ("title", title.to_owned()),
            ("text", text.to_owned()),
            ("normative", normative.unwrap_or(true).to_string()),
        ];
        fields.iter().map(|(key, value)| format!("{key}: {value}\n")).collect()
    }

    /// Those that are required or have a default.
    fn attributes(&self) -> String {
        let is_wanted = |attribute: &&Attribute| {
            (attribute.is_required || attribute.default.is_some())
                && !RECORD_PREFIXES.iter().any(|prefix| attribute.name.starts_with(prefix))
        };
        let line = |attribute: &Attribute| {
            let value = match attribute.default.as_ref().or(attribute.choices.first()) {
                Some(Value::Str(text)) => quoted_if_needed(text),
                Some(other) => other.to_string(),
                None => "''".to_owned(),
            };
            format!("  {}: {value}\n", quoted_if_needed(&attribute.name))
        };
        let declared = self.graph.config.attributes(&self.kind);
        let lines: String = declared.iter().filter(is_wanted).map(line).collect();
        if lines.is_empty() { lines } else { format!("attrs:\n{lines}") }
    }

    fn is_root(&self) -> bool {
        self.graph.config.root_types.contains(&self.kind)
    }

    fn may_link(&self, link_type: &str, target_type: Option<&str>) -> bool {
        self.graph.config.allows_link(link_type, Some(&self.kind), target_type)
    }

    /// The link type by which its peers most often ground in items of a type.
    fn usual_link_to(&self, parent_type: &str) -> Option<&'a str> {
        let reaches_parent = |edge: &Edge<'_>| {
            let target = edge.slot().and_then(|slot| self.graph.target(slot));
            edge.grounds
                && !edge.link.is_guess
                && target.is_some_and(|target| target.item.kind == parent_type)
        };
        let edges = members_of(self.graph, self.register).flat_map(Member::edges);
        commonest(edges.filter(reaches_parent).map(|edge| edge.link.kind.as_str()))
    }
}

fn link(target: &str, kind: &str) -> String {
    format!("links:\n- target: {target}\n  type: {kind}\n")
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
    Some(Draft::new(graph, register, Some(wanted)).fix(format!("Create `{wanted}`"), "", like))
}

/// A new item under `parent` in each register that may ground in it, those that already do first.
pub(super) fn children(graph: &Graph, parent: &Member, like: &str) -> Vec<Fix> {
    let (parent_type, registers) = (&*parent.item.kind, &graph.scopes[LOCAL].registers);
    let child = |draft: Draft<'_>| {
        let usual = draft.usual_link_to(parent_type);
        let mut kinds = usual.into_iter().chain(graph.config.ground_link_types.iter());
        let kind = kinds.find(|kind| draft.may_link(kind, Some(parent_type)))?;
        let title = format!("Create `{}`, which {} this", draft.uid, kind.replace('_', " "));
        Some((usual.is_none(), draft.fix(title, &link(&parent.item.uid, kind), like)))
    };
    let drafts = registers.iter().map(|register| Draft::new(graph, register, None));
    let mut fixes: Vec<_> = drafts.filter(|draft| !draft.is_root()).filter_map(child).collect();
    fixes.sort_by_key(|(is_unusual, _)| *is_unusual);
    fixes.into_iter().map(|(_, fix)| fix).collect()
}
