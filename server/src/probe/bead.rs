//! One issue of the `bd` tracker, read from the JSON of `bd export` or `bd show`.

use rustc_hash::FxHashSet;
use serde_json::Value;
use smol_str::SmolStr;

/// The kinds of edge that make one bead wait for another.
const BLOCKING: [&str; 2] = ["blocks", "waits-for"];

const OUTPUT_LABELS: [&str; 4] = ["output", "outputs", "returns", "produces"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bead {
    pub(crate) id: SmolStr,
    pub(crate) title: String,
    pub(crate) status: String,
    /// With each literal backslash-n turned into a line break.
    pub(crate) description: String,
    pub(crate) is_coordinator: bool,
    pub(crate) dependencies: Vec<SmolStr>,
    declared_entry_point: Option<String>,
    declared_output: Option<String>,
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
        let mut seen = FxHashSet::from_iter([id]);
        let edges = json["dependencies"].as_array().into_iter().flatten();
        let blockers = edges.filter_map(|edge| blocker(edge, id)).filter(|id| seen.insert(id));
        Some(Self {
            id: id.into(),
            title: text("title").to_owned(),
            status: text("status").to_owned(),
            description: text("description").replace("\\n", "\n"),
            is_coordinator: metadata["coordinator"] == true,
            dependencies: blockers.map(SmolStr::from).collect(),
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

    /// What the bead promises to produce: its `metadata.output`, or else its `Output:` lines, its
    /// description or its title.
    pub(crate) fn output(&self) -> String {
        let declared = self.declared_output.clone().unwrap_or_default();
        let sources =
            [declared, self.values_labelled(&OUTPUT_LABELS).join("; "), self.description.clone()];
        sources.into_iter().find(|text| !text.is_empty()).unwrap_or_else(|| self.title.clone())
    }

    /// The values of the description's `Label: value` lines. A bare label takes the list below it.
    fn values_labelled(&self, labels: &[&str]) -> Vec<String> {
        let is_wanted = |label: &str| {
            let label = label.trim_matches(['*', '_', ' ']);
            labels.iter().any(|wanted| label.eq_ignore_ascii_case(wanted))
        };
        let (mut values, mut is_under_bare_label) = (Vec::new(), false);
        for line in self.description.lines() {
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

/// The id of the bead that `own` must wait for, if this edge names one. In the output of `bd show`,
/// an edge is a whole bead.
fn blocker<'a>(edge: &'a Value, own: &str) -> Option<&'a str> {
    let (kind, id) = match edge.get("depends_on_id") {
        Some(id) => (&edge["type"], id),
        None => (&edge["dependency_type"], &edge["id"]),
    };
    let is_own = edge["issue_id"].as_str().is_none_or(|from| from == own);
    let is_blocking = BLOCKING.iter().any(|known| kind == known);
    if !is_own || !is_blocking {
        return None;
    }
    id.as_str().filter(|id| !id.is_empty())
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
