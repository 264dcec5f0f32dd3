//! One issue of the `bd` tracker, read from the JSON of `bd export` or `bd show`.

use serde_json::Value;
use smol_str::SmolStr;

/// The fields that say more than the description, each with its heading in a prompt.
const DETAILS: [(&str, &str); 3] =
    [("design", "Design"), ("acceptance_criteria", "Acceptance criteria"), ("notes", "Notes")];

const OUTPUT_LABELS: [&str; 4] = ["output", "outputs", "returns", "produces"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bead {
    pub(crate) id: SmolStr,
    pub(crate) title: String,
    pub(crate) status: String,
    /// With each literal backslash-n turned into a line break.
    pub(crate) description: String,
    /// Its design, acceptance criteria and notes, each under a heading.
    pub(super) details: String,
    pub(crate) is_coordinator: bool,
    /// `metadata.probe`: the path of its own test, from the project's root.
    pub(crate) test: Option<String>,
    pub(super) edges: Vec<Edge>,
    declared_entry_point: Option<String>,
    declared_output: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Edge {
    pub(super) kind: EdgeKind,
    pub(super) target: SmolStr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EdgeKind {
    /// The bead waits for the target.
    Blocks,
    /// The bead waits for the target's children.
    WaitsFor,
    /// The bead is a child of the target.
    ParentChild,
}

impl Bead {
    /// Fields that are unknown, or of an unexpected type, are ignored.
    pub(super) fn from_json(json: &Value) -> Option<Self> {
        let id = json["id"].as_str().filter(|id| !id.is_empty())?;
        let text = |key: &str| json[key].as_str().unwrap_or_default().trim();
        // `metadata` is an object, or a string that holds one.
        let embedded = json["metadata"].as_str().and_then(|text| serde_json::from_str(text).ok());
        let metadata: &Value = embedded.as_ref().unwrap_or(&json["metadata"]);
        let declared = |key: &str| match &metadata[key] {
            Value::Null => None,
            Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
            other => Some(other.to_string()),
        };
        let prose = |key: &str| text(key).replace("\\n", "\n");
        let details = DETAILS.iter().filter(|(key, _)| !text(key).is_empty());
        let details: Vec<_> =
            details.map(|(key, heading)| format!("{heading}:\n{}", prose(key))).collect();
        let edges = json["dependencies"].as_array().into_iter().flatten();
        Some(Self {
            id: id.into(),
            title: text("title").to_owned(),
            status: text("status").to_owned(),
            description: prose("description"),
            details: details.join("\n\n"),
            is_coordinator: metadata["coordinator"] == true,
            test: declared("probe").filter(|_| metadata["probe"].is_string()),
            edges: edges.filter_map(|edge| Edge::from_json(edge, id)).collect(),
            declared_entry_point: declared("entry_point"),
            declared_output: declared("output"),
        })
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.status.eq_ignore_ascii_case("closed")
    }

    pub(crate) fn entry_point(&self) -> Option<String> {
        let labelled = || self.values_labelled(&["entry point"]).into_iter().next();
        self.declared_entry_point.clone().or_else(labelled)
    }

    /// All that the bead says: its description with the details, or else its title.
    pub(super) fn text(&self) -> String {
        let text = format!("{}\n\n{}", self.description, self.details);
        Some(text.trim()).filter(|text| !text.is_empty()).unwrap_or(&self.title).to_owned()
    }

    /// Its `metadata.output`, or else its `Output:` lines.
    pub(super) fn stated_output(&self) -> Option<String> {
        let labelled =
            || Some(self.values_labelled(&OUTPUT_LABELS).join("; ")).filter(|it| !it.is_empty());
        self.declared_output.clone().or_else(labelled)
    }

    /// What the bead promises to produce.
    pub(crate) fn output(&self) -> String {
        self.stated_output().unwrap_or_else(|| self.text())
    }

    /// The values of the bead's `Label: value` lines. A bare label takes the list below it.
    fn values_labelled(&self, labels: &[&str]) -> Vec<String> {
        let is_wanted = |label: &str| {
            let label = label.trim_matches(['*', '_', ' ']);
            labels.iter().any(|wanted| label.eq_ignore_ascii_case(wanted))
        };
        let (mut values, mut is_under_bare_label) = (Vec::new(), false);
        for line in self.description.lines().chain(self.details.lines()) {
            let item = without_bullet(line);
            let has_bullet = item.len() < line.trim().len();
            match item.split_once(':') {
                Some((label, value)) if is_wanted(label) => {
                    let value = without_bold_ending(label, value);
                    is_under_bare_label = value.is_empty();
                    values.push(value);
                }
                _ if is_under_bare_label && has_bullet => values.push(item),
                _ => is_under_bare_label = false,
            }
        }
        values.into_iter().filter(|value| !value.is_empty()).map(without_backticks).collect()
    }
}

impl Edge {
    /// `None` unless it leads from the bead `own`. In the output of `bd show`, an edge is a whole bead.
    fn from_json(edge: &Value, own: &str) -> Option<Self> {
        let (kind, target) = match edge.get("depends_on_id") {
            Some(id) => (&edge["type"], id),
            None => (&edge["dependency_type"], &edge["id"]),
        };
        let kind = match kind.as_str()? {
            "blocks" => EdgeKind::Blocks,
            "waits-for" => EdgeKind::WaitsFor,
            "parent-child" => EdgeKind::ParentChild,
            _ => return None,
        };
        let is_own = edge["issue_id"].as_str().is_none_or(|from| from == own);
        let target = target.as_str().filter(|id| is_own && !id.is_empty() && *id != own)?;
        Some(Self { kind, target: target.into() })
    }
}

fn without_bullet(line: &str) -> &str {
    let line = line.trim();
    let is_bullet = |mark: &str| {
        matches!(mark, "-" | "*" | "+" | "•")
            || mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok())
    };
    match line.split_once(' ') {
        Some((mark, rest)) if is_bullet(mark) => rest.trim(),
        _ => line,
    }
}

/// The value without the `**` or `__` that closes a bold label, as in `**Output:** x`.
fn without_bold_ending<'a>(label: &str, value: &'a str) -> &'a str {
    let open =
        ["**", "__"].into_iter().find(|mark| label.starts_with(mark) && !label.ends_with(mark));
    open.and_then(|mark| value.strip_prefix(mark).or(value.strip_suffix(mark)))
        .unwrap_or(value)
        .trim()
}

fn without_backticks(value: &str) -> String {
    let inner = value.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    inner.filter(|inner| !inner.contains('`')).unwrap_or(value).to_owned()
}

/// What `bd show --json` printed.
#[derive(Debug, Default)]
pub(crate) struct ShowOutput {
    /// `bd` matches partial ids, so these may not be what was asked for.
    pub(crate) beads: Vec<Bead>,
    /// The dependencies that were printed as whole beads.
    pub(crate) dependencies: Vec<Bead>,
    pub(crate) error: Option<String>,
}

impl ShowOutput {
    pub(crate) fn parse(output: &str) -> Self {
        let json: Value = serde_json::from_str(output).unwrap_or_default();
        let data = json.get("data").filter(|_| json.get("id").is_none()).unwrap_or(&json);
        let all = data.as_array().map_or(std::slice::from_ref(data), Vec::as_slice);
        let nested = all.iter().filter_map(|bead| bead["dependencies"].as_array()).flatten();
        let whole = nested.filter(|entry| entry.get("depends_on_id").is_none());
        Self {
            beads: all.iter().filter_map(Bead::from_json).collect(),
            dependencies: whole.filter_map(Bead::from_json).collect(),
            error: data["error"].as_str().or(json["error"].as_str()).map(str::to_owned),
        }
    }
}
