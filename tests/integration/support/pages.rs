//! Reads the examples in `docs/rules`, whose notation `docs/contributing.md` describes.

use std::path::{Path, PathBuf};

use super::Sandbox;

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules")
}

/// Lays out a page's example, and gives the findings that the page expects of it.
pub fn lay_out(page: &Path, sandbox: &Sandbox) -> Option<Vec<String>> {
    let text = std::fs::read_to_string(page).unwrap();
    let (mut lines, mut expected) = (text.lines(), None);
    while let Some(line) = lines.next() {
        let parts: Vec<&str> = line.split('`').collect();
        match parts[..] {
            ["", file, ":"] => sandbox.write(file, fenced_block(&mut lines)),
            ["", file, " gains:"] => sandbox.append(file, &fenced_block(&mut lines)),
            ["", file, " is deleted."] => sandbox.remove(file),
            ["", file, " has no final line break."] => {
                sandbox.write(file, sandbox.read(file).trim_end())
            }
            ["In ", file, ", ", old, " becomes ", new, "."] => sandbox.replace(file, old, new),
            ["All of this is committed."] => sandbox.commit(".", "example"),
            ["All of this is committed as ", tag, "."] => sandbox.commit(".", tag),
            [
                "All of this is committed to the branch ",
                branch,
                ", which is then given as ",
                ..,
            ] => {
                sandbox.git(".", &["switch", "--quiet", "--create", branch]);
                sandbox.commit(".", "on-the-base");
                sandbox.git(".", &["switch", "--quiet", "-"]);
            }
            ["Findings:"] => {
                expected = Some(fenced_block(&mut lines).lines().map(str::to_owned).collect())
            }
            _ => {
                if let Some((_, link)) =
                    line.strip_prefix("Starts from [").and_then(|rest| rest.split_once("]("))
                {
                    lay_out(&page.with_file_name("").join(link.trim_end_matches(").")), sandbox);
                }
            }
        }
    }
    expected
}

/// The flags of the check that a page's example is for.
pub fn flags(page: &str) -> Vec<&str> {
    let line = page.lines().find(|line| line.ends_with("which is then given as `--base`."));
    line.into_iter().flat_map(|line| ["--base", line.split('`').nth(1).unwrap()]).collect()
}

fn fenced_block(lines: &mut std::str::Lines<'_>) -> String {
    let opening = lines.find(|line| line.starts_with("```")).unwrap();
    let fence = opening.trim_end_matches(|c| c != '`');
    lines.take_while(|line| *line != fence).flat_map(|line| [line, "\n"]).collect()
}
