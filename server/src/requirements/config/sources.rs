//! `[[sources]]`: the graphs that a project borrows from.

use smol_str::SmolStr;

use super::Config;
use super::reader::Reader;
use crate::model::{Behaviour, Finding};
use crate::requirements::codes::INVALID_SOURCE;
use crate::requirements::uid::is_namespace;
use crate::syntax::{Entry, Node, Style, Value};
use crate::text::{Span, credentials};

#[derive(Clone, Debug)]
pub(crate) struct SourceEntry {
    pub(crate) namespace: SmolStr,
    /// Nothing if the declaration is refused.
    pub(crate) origin: Option<Origin>,
    pub(crate) subdir: Option<SmolStr>,
    /// Each label of a source's own sources, and the name that it gets here.
    pub(crate) aliases: Vec<Entry>,
    /// It has `schema = true`, and the behaviour is one that reads that.
    pub(crate) is_schema_source: bool,
    pub(crate) table: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Path(SmolStr),
    Git(Pin),
}

/// One edition of a repository. Its `Display` leaves out any credentials.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Pin {
    pub(crate) url: SmolStr,
    pub(crate) revision: SmolStr,
    /// An entry that tl fetched for another subdir holds only that one.
    pub(crate) subdir: Option<SmolStr>,
}

impl Pin {
    /// Whether the ref has the form of a commit id, whole or shortened.
    pub(crate) fn is_commit(&self) -> bool {
        (7..=40).contains(&self.revision.len())
            && self.revision.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    pub(crate) fn shown_url(&self) -> String {
        credentials::removed(&self.url).into_owned()
    }
}

impl std::fmt::Display for Pin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} at {}", self.shown_url(), credentials::removed(&self.revision))
    }
}

impl std::fmt::Debug for Pin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl SourceEntry {
    /// The value of a key, else the namespace.
    pub(crate) fn span_of(&self, key: &str) -> Span {
        let value = self.table.get(key).or_else(|| self.table.get("namespace"));
        value.map_or(head(&self.table), |value| value.span)
    }

    pub(crate) fn pin(&self) -> Option<&Pin> {
        if let Some(Origin::Git(pin)) = &self.origin { Some(pin) } else { None }
    }

    /// The name that a label gets under this declaration.
    pub(crate) fn renamed<'a>(&'a self, label: &'a str) -> &'a str {
        let alias = self.aliases.iter().find(|alias| alias.name() == label);
        alias.and_then(|alias| alias.value.as_str()).unwrap_or(label)
    }

    /// Where it comes from, for people.
    pub(crate) fn location(&self) -> String {
        let subdir =
            self.subdir.as_ref().map(|subdir| format!(", in {subdir}")).unwrap_or_default();
        match &self.origin {
            Some(Origin::Path(path)) => format!("{}{subdir}", credentials::removed(path)),
            Some(Origin::Git(pin)) => format!("{pin}{subdir}"),
            None => "an invalid declaration".to_owned(),
        }
    }
}

/// What to underline for a whole table: its first key, since it may fill many lines.
pub(super) fn head(table: &Node) -> Span {
    let first = table.entries().first().filter(|_| table.style == Style::Block);
    first.map_or(table.span, |entry| entry.key.span)
}

pub(super) fn not_a_namespace(name: &Value) -> String {
    format!(
        "`{name}` cannot be a namespace, which is a lower-case letter, then lower-case letters, \
         digits, `-` or `_`"
    )
}

/// The namespace of the first source that has `schema = true`, and the span of those words.
pub(super) fn followed(root: &Node) -> Option<(&str, Span)> {
    root.get("sources")?.items().iter().find_map(|table| {
        let flag = table.entry("schema").filter(|flag| flag.value.as_bool() == Some(true))?;
        let namespace = table.get("namespace").and_then(|name| name.as_str());
        Some((namespace.unwrap_or_default(), flag.key.span.cover(flag.value.span)))
    })
}

/// The namespace of the first source whose `schema` is neither true nor false.
pub(super) fn perhaps_followed(root: &Node) -> Option<&str> {
    let is_refused =
        |table: &&Node| table.get("schema").is_some_and(|flag| flag.as_bool().is_none());
    let table = root.get("sources")?.items().iter().find(is_refused)?;
    Some(table.get("namespace").and_then(|name| name.as_str()).unwrap_or_default())
}

pub(super) fn read(reader: &mut Reader<'_>, config: &mut Config) {
    let Some(entry) = config.document.entry("sources") else { return };
    let is_salvaged = reader.damaged.contains(&"sources");
    let mut refuse =
        |(span, message): Fault| reader.findings.push(Finding::new(INVALID_SOURCE, span, message));
    let mut has_nameless = entry.value.as_list().is_none();
    if has_nameless {
        refuse((
            entry.key.span,
            "write each source as a `[[sources]]` table, in double brackets".into(),
        ));
    }
    for table in entry.value.items() {
        let Ok(namespace) = namespace(table, &config.sources).map_err(&mut refuse) else {
            has_nameless = true;
            continue;
        };
        let subdir = subdir(table).map_err(&mut refuse);
        let aliases = aliases(table).map_err(&mut refuse);
        let origin = origin(table, subdir.clone().unwrap_or_default()).map_err(&mut refuse);
        if let Some(key) = table.entry("reexport").filter(|_| !config.is_outdated()) {
            let message = "`reexport` was withdrawn: a source's own sources are always bound, and \
                           `alias` renames them";
            config.own_findings.push(Finding::new(INVALID_SOURCE, key.key.span, message));
        }
        let is_schema_source = config.behaviour == Behaviour::V5
            && is_schema_source(table, &config.sources).map_err(&mut refuse) == Ok(true);
        config.sources.push(SourceEntry {
            is_schema_source,
            namespace: namespace.into(),
            origin: origin.ok().filter(|_| subdir.is_ok() && !is_salvaged),
            subdir: subdir.unwrap_or_default(),
            aliases: aliases.clone().unwrap_or_default(),
            table: table.clone(),
        });
        has_nameless |= aliases.is_err();
    }
    if has_nameless {
        reader.damaged.push("sources");
    }
}

type Fault = (Span, String);

/// A key's text, if it has a value that is not empty.
fn text<'a>(table: &'a Node, key: &str) -> Result<Option<(&'a str, Span)>, Fault> {
    let Some(value) = table.get(key).filter(|value| value.is_truthy()) else { return Ok(None) };
    match value.as_str() {
        Some(text) => Ok(Some((text, value.span))),
        None => Err((value.span, format!("`{key}` must be text in quotes, not {}", value.kind()))),
    }
}

fn namespace<'a>(table: &'a Node, earlier: &[SourceEntry]) -> Result<&'a str, Fault> {
    let (name, span) =
        text(table, "namespace")?.ok_or((head(table), "this source needs a `namespace`".into()))?;
    if !is_namespace(name) {
        Err((span, not_a_namespace(&Value::string(name))))
    } else if earlier.iter().any(|source| source.namespace == name) {
        Err((span, format!("the namespace `{name}` is declared twice")))
    } else {
        Ok(name)
    }
}

fn is_schema_source(table: &Node, earlier: &[SourceEntry]) -> Result<bool, Fault> {
    let Some(entry) = table.entry("schema") else { return Ok(false) };
    match (entry.value.as_bool(), earlier.iter().find(|source| source.is_schema_source)) {
        (None, _) => Err((entry.value_span(), "`schema` must be true or false".into())),
        (Some(true), Some(first)) => Err((
            entry.key.span,
            format!("a project has one schema source, and that is `{}`", first.namespace),
        )),
        (Some(flag), _) => Ok(flag),
    }
}

fn origin(table: &Node, subdir: Option<SmolStr>) -> Result<Origin, Fault> {
    let fault = |span, message: &str| Err((span, message.to_owned()));
    match (text(table, "path")?, text(table, "url")?, text(table, "ref")?) {
        (Some(_), Some((_, span)), _) => fault(span, "a source has a `path` or a `url`, not both"),
        (Some(_), None, Some((_, span))) => {
            fault(span, "a `ref` pins a `url`; a `path` is used as it is")
        }
        (Some((path, _)), None, None) => Ok(Origin::Path(path.into())),
        (None, None, _) => fault(head(table), "this source needs a `path`, or a `url` and a `ref`"),
        (None, Some((_, span)), None) => {
            fault(span, "a `url` needs a `ref`: a tag, branch or commit")
        }
        (None, Some(url), Some(revision)) => pin(table, url, revision, subdir).map(Origin::Git),
    }
}

fn pin(
    table: &Node,
    url: (&str, Span),
    revision: (&str, Span),
    subdir: Option<SmolStr>,
) -> Result<Pin, Fault> {
    let is_unsafe =
        |(text, _): &(&str, Span)| text.starts_with('-') || text.contains(char::is_control);
    if let Some((_, span)) = [url, revision].into_iter().find(is_unsafe) {
        return Err((
            span,
            "a url or ref may not start with `-` or hold control characters".into(),
        ));
    }
    let pin = Pin { url: url.0.into(), revision: revision.0.into(), subdir };
    // tl checks out only the subdir of a tag or branch, by a pattern that git matches as written.
    let is_roundabout = |subdir: &str| {
        subdir.trim_end_matches('/').split('/').any(|part| part == "." || part.is_empty())
    };
    match table.get("subdir") {
        Some(written) if pin.subdir.as_deref().is_some_and(is_roundabout) && !pin.is_commit() => {
            let message = "tl cannot fetch a `subdir` that has `.` or `//` in its path; name the \
                           folder plainly, or leave `subdir` out for the root";
            Err((written.span, message.into()))
        }
        _ => Ok(pin),
    }
}

fn subdir(table: &Node) -> Result<Option<SmolStr>, Fault> {
    let Some(value) = table.get("subdir") else { return Ok(None) };
    let subdir = value.as_str().unwrap_or_default().trim();
    if subdir.is_empty()
        || subdir.starts_with(['/', '\\'])
        || subdir.split('/').any(|part| part == "..")
    {
        return Err((
            value.span,
            "`subdir` must name a folder inside the source, without `..`".into(),
        ));
    }
    Ok(Some(subdir.into()))
}

fn aliases(table: &Node) -> Result<Vec<Entry>, Fault> {
    let Some(value) = table.get("alias") else { return Ok(Vec::new()) };
    let aliases =
        value.as_map().ok_or((value.span, "write `alias = { label = \"name\" }`".into()))?;
    for (index, alias) in aliases.iter().enumerate() {
        let is_bad = |name: &&Node| !name.as_str().is_some_and(is_namespace);
        if let Some(name) = [&alias.key, &alias.value].into_iter().find(is_bad) {
            return Err((name.span, not_a_namespace(name)));
        }
        if aliases[..index].iter().any(|earlier| earlier.value == alias.value) {
            return Err((
                alias.value.span,
                format!("two labels are both renamed to `{}`", alias.value.value),
            ));
        }
    }
    Ok(aliases.to_vec())
}
