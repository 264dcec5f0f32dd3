//! The tools. Each is the command of the same name: its JSON, with a short text beside it.
//!
//! A struct is a tool's arguments, and its comments are what a client shows to the agent.

use std::any::Any;
use std::path::{Path, PathBuf};

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::agent::{quote, remedy};
use crate::app::check::Check;
use crate::app::views::{self, Direction, Matches, TraceLimit};
use crate::app::{self, Error, Needs, Result, Selection};
use crate::load::Disk;
use crate::model::{Settings, Severity};
use crate::text::{counted, listed};
use crate::world::World;

const MOST_SEARCHED: usize = 20;

#[derive(Clone)]
pub(super) struct Workspace {
    pub(super) settings: Settings,
    pub(super) folder: PathBuf,
}

pub(super) struct Reply {
    pub(super) text: String,
    pub(super) json: Value,
}

trait Call: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;

    fn call(self, workspace: &Workspace) -> Result<Reply>;
}

struct Entry {
    name: &'static str,
    describe: fn() -> Tool,
    call: fn(&Workspace, JsonObject) -> Result<Reply>,
}

const TOOLS: [Entry; 9] = [
    entry::<CheckTool>(),
    entry::<SearchTool>(),
    entry::<ShowTool>(),
    entry::<TraceTool>(),
    entry::<QueryTool>(),
    entry::<DiffTool>(),
    entry::<DutiesTool>(),
    entry::<ComposeTool>(),
    entry::<ExplainTool>(),
];

const fn entry<T: Call>() -> Entry {
    Entry {
        name: T::NAME,
        describe: || {
            let mut schema = schemars::schema_for!(T);
            let about =
                schema.remove("description").and_then(|text| text.as_str().map(str::to_owned));
            schema.remove("title");
            let schema = schema.ensure_object();
            let project = "A folder at or below the server's own, if that holds several projects";
            let properties = schema.entry("properties").or_insert_with(|| json!({}));
            properties["project"] = json!({"type": "string", "description": project});
            let about = about.unwrap_or_default().replace('\n', " ");
            Tool::new(T::NAME, about, schema.clone())
                .with_annotations(ToolAnnotations::new().read_only(true))
        },
        call: |workspace, arguments| {
            let arguments: T = serde_json::from_value(arguments.into()).map_err(|error| {
                Error::Usage(format!("wrong arguments for `{}`: {error}", T::NAME))
            })?;
            arguments.call(workspace)
        },
    }
}

pub(super) fn descriptions() -> Vec<Tool> {
    TOOLS.iter().map(|tool| (tool.describe)()).collect()
}

/// The error says what would work.
pub(super) fn call(
    workspace: &Workspace,
    name: &str,
    mut arguments: JsonObject,
) -> Result<Reply, String> {
    let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) else {
        return Err(format!(
            "There is no such tool, only {}.",
            listed(TOOLS.iter().map(|tool| tool.name))
        ));
    };
    let folder = match arguments.remove("project") {
        None | Some(Value::Null) => Ok(workspace.folder.clone()),
        Some(Value::String(project)) => workspace.inside(project.as_ref(), &workspace.folder),
        Some(_) => Err(Error::usage("`project` is a folder's path, as text")),
    };
    let called = folder
        .and_then(|folder| (tool.call)(&Workspace { folder, ..workspace.clone() }, arguments));
    called.map_err(|error| {
        let mut lines: Vec<_> = error.to_string().lines().map(str::to_owned).collect();
        let hint = match error {
            Error::Ambiguous { .. } => "`project` chooses one.",
            Error::NotFound { refusals, .. } => {
                lines.extend(refusals.iter().map(ToString::to_string));
                "`search` finds an item by its words or its clause number."
            }
            Error::BadFilter { .. } => {
                "A filter is such as `type == 'test'`, or in a GQL project `item.type = 'test'`."
            }
            Error::Refused { .. } => "`check` lists these faults with their places.",
            Error::Usage(_) | Error::Cancelled => "",
        };
        format!("`{name}` has no result. {}{hint}", quote::lines(lines))
    })
}

fn no_progress(_: String) -> Box<dyn Any> {
    Box::new(())
}

impl Workspace {
    /// Resolves a path, which must exist at or below `top`.
    fn inside(&self, path: &Path, top: &Path) -> Result<PathBuf> {
        let resolved = Disk::identify(&self.folder.join(path));
        if resolved.starts_with(top) && resolved.exists() {
            return Ok(resolved);
        }
        Err(Error::Usage(format!("`{}` is nothing at or below {}", path.display(), top.display())))
    }

    fn open(&self, selection: Selection<'_>, needs: Needs) -> Result<World> {
        app::open(self.settings.clone(), selection, needs, &no_progress)
    }

    fn project(&self) -> Result<World> {
        self.open(Selection::Project(&self.folder), Needs::Sources)
    }

    fn flows(&self) -> Result<World> {
        self.open(Selection::Around(&self.folder), Needs::Files)
    }
}

fn incomplete(refusals: &[app::Refusal]) -> &'static str {
    if refusals.is_empty() {
        ""
    } else {
        "Part of the graph could not be read, so this may be incomplete; see `refusals`."
    }
}

/// Finds what is wrong in the requirements, agent flows and compositions, with file and line. An
/// edit can break another file, so after editing, `new: true` without `paths` shows all it caused.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckTool {
    /// Files or folders to report on. The default is everything.
    #[serde(default)]
    paths: Vec<PathBuf>,
    /// Leave out the findings that the last commit has too.
    #[serde(default)]
    new: bool,
    /// Count throughline's and beadloom's warnings as errors.
    #[serde(default)]
    strict: bool,
}

impl Call for CheckTool {
    const NAME: &str = "check";

    fn call(self, workspace: &Workspace) -> Result<Reply> {
        let folder = &workspace.folder;
        let mut paths = self
            .paths
            .iter()
            .map(|path| workspace.inside(path, folder))
            .collect::<Result<Vec<_>>>()?;
        paths.extend(self.paths.is_empty().then(|| folder.clone()));
        let settings = Settings { is_strict: self.strict, ..workspace.settings.clone() };
        let world = app::open(settings, Selection::Paths(&paths), Needs::History, &no_progress)?;
        let check = Check::new(&paths, folder);
        let check = if self.new { check.only_new(&world, &no_progress)? } else { check };
        let mut report = check.report(&world)?;
        let [errors, warnings] = [Severity::Error, Severity::Warning]
            .map(|severity| counted(report.count(severity), severity.name()));
        let mut text = format!("{errors}, {warnings}. {}", quote::findings(&report));
        text += &remedy::of(&report);
        text += &format!(
            "The result has {} on what was not checked.",
            counted(report.notes.len(), "note")
        );
        // If the list is cut, the errors must be what stays.
        report.files.sort_by_key(|file| {
            file.entries.iter().all(|one| one.finding.severity != Severity::Error)
        });
        Ok(Reply { text, json: json!(report) })
    }
}

fn list(matches: &Matches<'_>) -> Reply {
    let lines =
        matches.items().map(|item| format!("{} [{}] {}", item.uid, item.status, item.caption()));
    let lines = quote::lines(lines.chain(matches.notes.iter().map(|note| format!("note: {note}"))));
    let text = format!(
        "{}. {lines}{}",
        counted(matches.items().len(), "item"),
        incomplete(&matches.refusals)
    );
    Reply {
        text,
        json: json!({"items": matches.details(), "notes": matches.notes, "refusals": matches.refusals}),
    }
}

/// Finds items, the project's own and those of borrowed standards, by words of their title or text,
/// a UID or a clause number. The best come first. Their `uid` is what a link's `target` takes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SearchTool {
    /// Such as "password length". An item must have them all. "asvs: password" searches one source.
    words: String,
}

impl Call for SearchTool {
    const NAME: &str = "search";

    fn call(self, workspace: &Workspace) -> Result<Reply> {
        Ok(list(&views::search(
            &workspace.project()?,
            &workspace.folder,
            &self.words,
            MOST_SEARCHED,
        )?))
    }
}

/// Lists the items that a filter selects, borrowed ones included.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct QueryTool {
    /// Such as "type == 'requirement' and not links.incoming('verifies')". In a project with
    /// filter_language = "gql", such as "item.type = 'requirement' AND NOT item.signed".
    filter: String,
}

impl Call for QueryTool {
    const NAME: &str = "query";

    fn call(self, workspace: &Workspace) -> Result<Reply> {
        Ok(list(&views::query(&workspace.project()?, &workspace.folder, &self.filter)?))
    }
}

/// Gives one item whole: its text, its file, its links both ways with their titles, the code
/// that cites it, and its findings.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ShowTool {
    /// A UID such as SR-0001, a borrowed one such as asvs:SR-0003, or a clause such as asvs:V2.1.7.
    #[serde(rename = "ref")]
    reference: String,
}

impl Call for ShowTool {
    const NAME: &str = "show";

    fn call(self, workspace: &Workspace) -> Result<Reply> {
        let world = workspace.open(Selection::ProjectAndCode(&workspace.folder), Needs::History)?;
        let shown = views::show(&world, &workspace.folder, &self.reference)?;
        let (item, links) = (&shown.details.item, &shown.details.links);
        let mut lines =
            vec![format!("{} [{}] {}", item.uid, item.status, item.caption()), item.text.clone()];
        lines.extend(links.iter().map(|link| {
            format!(
                "-> {} {} {}",
                link.kind,
                link.target,
                link.title.as_deref().unwrap_or_default()
            )
        }));
        lines.extend(
            shown
                .incoming
                .iter()
                .map(|link| format!("<- {} {} {}", link.kind, link.from, link.title)),
        );
        lines.extend(shown.code.iter().map(|place| format!("code: {place}")));
        lines.extend(shown.findings.entries().map(|(file, entry)| file.short_line(entry)));
        Ok(Reply { text: quote::lines(lines) + incomplete(&shown.refusals), json: json!(shown) })
    }
}

/// Follows an item's links to any depth: up to what justifies it, and down to all that rests on it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TraceTool {
    /// A UID such as SR-0001, a borrowed one such as asvs:SR-0003, or a clause such as asvs:V2.1.7.
    #[serde(rename = "ref")]
    reference: String,
}

impl Call for TraceTool {
    const NAME: &str = "trace";

    fn call(self, workspace: &Workspace) -> Result<Reply> {
        let world = workspace.open(Selection::ProjectAndCode(&workspace.folder), Needs::Sources)?;
        let both = [Direction::Outgoing, Direction::Incoming];
        let trace =
            views::trace(&world, &workspace.folder, &self.reference, &both, TraceLimit::None)?;
        let links = trace.links();
        let code = trace.code.iter().map(|place| format!("code: {place}"));
        let lines = links.iter().map(|link| format!("{} {} {}", link.from, link.kind, link.to));
        let lines = quote::lines(code.chain(lines));
        let text =
            format!("{}. {lines}{}", counted(links.len(), "link"), incomplete(&trace.refusals));
        Ok(Reply { text, json: trace.to_json() })
    }
}

/// Says what has changed in meaning since a git revision: items, what rests on them, moved pins,
/// and what each agent role is told.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DiffTool {
    /// The default is HEAD. "main..." compares with where this branch left main.
    base: Option<String>,
}

impl Call for DiffTool {
    const NAME: &str = "diff";

    fn call(self, Workspace { settings, folder }: &Workspace) -> Result<Reply> {
        let diff = app::diff::diff(
            settings,
            folder,
            self.base.as_deref().unwrap_or("HEAD"),
            None,
            &no_progress,
        )?;
        let items = diff
            .items
            .iter()
            .map(|item| format!("{} {} {}", item.uid, item.change.name(), item.fields.join(", ")));
        let artifacts = diff
            .artifacts
            .iter()
            .map(|artifact| format!("{} is told something else", artifact.label));
        let lines = quote::lines(
            items.chain(artifacts).chain(diff.notes.iter().map(|note| format!("note: {note}"))),
        );
        let [items, cited] = [(diff.items.len(), "item"), (diff.citations.len(), "citation")]
            .map(|(count, noun)| counted(count, noun));
        Ok(Reply {
            text: format!("{items} changed, and moved pins bear on {cited}. {lines}"),
            json: json!(diff),
        })
    }
}

/// Says which agent roles owe each duty of the flow, and which of them are told it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DutiesTool {}

impl Call for DutiesTool {
    const NAME: &str = "duties";

    fn call(self, workspace: &Workspace) -> Result<Reply> {
        let report = app::flow::duties(&workspace.flows()?, &workspace.folder)?;
        let text = quote::lines(report.to_string().lines().map(str::to_owned));
        Ok(Reply { text, json: json!(report) })
    }
}

/// Gives the text that a role, a command or CLAUDE.md is generated from, layer by layer, with the
/// file that each layer is in. Only the project's own layer may be edited.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ComposeTool {
    /// Such as roles/dev, commands/coordinator or claude/CLAUDE.
    label: String,
}

impl Call for ComposeTool {
    const NAME: &str = "compose";

    fn call(self, workspace: &Workspace) -> Result<Reply> {
        let (kind, name) = self.label.split_once('/').unwrap_or(("roles", &self.label));
        let composition = app::flow::compose(&workspace.flows()?, &workspace.folder, kind, name)?;
        let text = quote::lines(composition.text.lines().map(str::to_owned));
        Ok(Reply { text, json: json!(composition) })
    }
}

/// Gives the reason for a finding's code, an example, and the remedy.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ExplainTool {
    /// Such as dangling-link.
    code: String,
}

impl Call for ExplainTool {
    const NAME: &str = "explain";

    fn call(self, _: &Workspace) -> Result<Reply> {
        let rule = app::rules::find(&self.code)?;
        let json = json!({"code": rule.code, "severity": rule.severity, "summary": rule.summary(), "page": rule.page});
        Ok(Reply { text: app::rules::page(rule.code)?, json })
    }
}
