//! Reads the edits out of a tool call, in the shapes of each client's tools.

use serde_json::Value;

use crate::text::with_lf;

pub(super) struct FileEdit {
    /// As the call names it.
    pub(super) file: String,
    steps: Vec<Step>,
}

enum Step {
    Write(String),
    Replace { old: String, new: String, is_everywhere: bool },
}

/// Nothing for a tool that edits no file.
pub(super) fn of_tool(tool: &str, input: &Value) -> Vec<FileEdit> {
    let text = |value: &Value| with_lf(value.as_str().unwrap_or_default()).into_owned();
    let replacement = |edit: &Value| Step::Replace {
        old: text(&edit["old_string"]),
        new: text(&edit["new_string"]),
        is_everywhere: edit["replace_all"] == true || edit["allow_multiple"] == true,
    };
    let steps = match tool {
        "Write" | "write_file" => vec![Step::Write(text(&input["content"]))],
        "Edit" | "replace" => vec![replacement(input)],
        "MultiEdit" => input["edits"].as_array().into_iter().flatten().map(replacement).collect(),
        "apply_patch" => return of_patch(&text(&input["command"])),
        _ => return Vec::new(),
    };
    Vec::from_iter(
        input["file_path"].as_str().map(|file| FileEdit { file: file.to_owned(), steps }),
    )
}

/// Codex's patches name each file on a `***` line, and part their hunks with `@@`.
fn of_patch(patch: &str) -> Vec<FileEdit> {
    const HEADERS: [&str; 4] = ["Add File: ", "Update File: ", "Delete File: ", "Move to: "];
    let mut edits = Vec::new();
    for section in patch.split("\n*** ") {
        let (header, body) = section.split_once('\n').unwrap_or((section, ""));
        let Some(file) = HEADERS.iter().find_map(|start| header.strip_prefix(start)) else {
            continue;
        };
        let hunk = |hunk: &str| {
            let side = |sign: char| {
                let lines = hunk.lines().filter_map(|line| line.strip_prefix([' ', sign]));
                lines.collect::<Vec<_>>().join("\n")
            };
            Step::Replace { old: side('-'), new: side('+'), is_everywhere: false }
        };
        let body = format!("\n{body}");
        // What follows `@@` on its line only says where the hunk is.
        let hunks =
            body.split("\n@@").map(|part| part.split_once('\n').map_or("", |(_, lines)| lines));
        edits.push(FileEdit { file: file.trim().to_owned(), steps: hunks.map(hunk).collect() });
    }
    edits
}

impl FileEdit {
    /// A replacement whose place is not found is put at the end, so that what it adds is still seen.
    pub(super) fn applied_to(&self, text: &str) -> String {
        self.steps.iter().fold(text.to_owned(), |text, step| match step {
            Step::Write(whole) => whole.clone(),
            Step::Replace { old, new, .. } if old.is_empty() || !text.contains(old) => {
                format!("{text}\n{new}")
            }
            Step::Replace { old, new, is_everywhere: true } => text.replace(old, new),
            Step::Replace { old, new, .. } => text.replacen(old, new, 1),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_patch_gives_each_file_with_its_hunks() {
        let patch = "*** Begin Patch\n*** Update File: a.yml\n@@ links:\n one\n-two\n+2\n@@\n-four\n+4\n\
                     *** Add File: b.yml\n+new\n*** End Patch\n";
        let edits = of_tool("apply_patch", &json!({"command": patch}));
        assert_eq!(edits.iter().map(|edit| &edit.file).collect::<Vec<_>>(), ["a.yml", "b.yml"]);
        assert_eq!(edits[0].applied_to("one\ntwo\nthree\nfour\n").trim(), "one\n2\nthree\n4");
        assert_eq!(edits[1].applied_to("").trim(), "new");
    }
}
