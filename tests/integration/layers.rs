//! Holds the layers of `docs/architecture.md`: who may import whom, and who may touch the machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

const DOMAINS: [&str; 4] = ["requirements", "flow", "idd", "probe"];

/// A module may name only those in earlier rows.
const LAYERS: [&[&str]; 9] = [
    &["text"],
    &["syntax"],
    &["model"],
    &DOMAINS,
    &["world"],
    &["ide", "load"],
    &["app"],
    &["lsp", "agent"],
    &["cli"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

/// A file of the product, without its comments and tests.
struct SourceFile {
    /// Such as `["lsp", "commands", "flow"]`.
    module: Vec<String>,
    code: String,
}

impl SourceFile {
    fn is_in(&self, module: &str) -> bool {
        let mut own = self.module.iter();
        module.split("::").all(|part| own.next().is_some_and(|name| name == part))
    }

    /// Each path that starts with `crate::` or `super::`, spelt from the crate's root.
    fn named_paths(&self) -> Vec<Vec<&str>> {
        let pattern = Regex::new(r"\b(crate::|(?:super::)+)((?:\w+::)*)(\w+|\{[^;]*\})").unwrap();
        let mut paths = Vec::new();
        for found in pattern.captures_iter(&self.code) {
            let (_, [start, middle, last]) = found.extract();
            let depth = match start {
                "crate::" => 0,
                supers => self.module.len() - supers.matches("super").count(),
            };
            let mut prefix: Vec<_> = self.module[..depth].iter().map(String::as_str).collect();
            prefix.extend(middle.split_terminator("::"));
            for entry in last.trim_matches(['{', '}']).split(',').map(str::trim) {
                if !entry.is_empty() {
                    paths.push(prefix.iter().copied().chain(entry.split("::")).collect());
                }
            }
        }
        paths
    }
}

fn source_files() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("server/src");
    let mut files = Vec::new();
    for entry in ignore::Walk::new(&root).flatten() {
        if entry.path().extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let path = entry.path().strip_prefix(&root).unwrap().with_extension("");
        let parts = path.iter().map(|part| part.to_str().unwrap().to_owned());
        let module: Vec<_> = parts.filter(|part| part != "mod").collect();
        let is_test = module.iter().any(|part| part == "tests" || part == "testing");
        if is_test || module == ["lib"] || module == ["main"] {
            continue;
        }
        assert!(layer(&module[0]).is_some(), "`{}` is in no layer", module[0]);
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let product = text.lines().take_while(|line| *line != "mod tests {");
        let code: Vec<_> = product.filter(|line| !line.trim_start().starts_with("//")).collect();
        files.push(SourceFile { module, code: code.join("\n") });
    }
    files
}

/// Requires that no file names a top-level module that `is_barred` to its own.
#[track_caller]
fn check_imports(is_barred: impl Fn(&str, &str) -> bool) {
    let mut faults = Vec::new();
    for file in source_files() {
        for path in file.named_paths() {
            if is_barred(&file.module[0], path[0]) {
                faults.push(format!("{} names {}", file.module.join("::"), path.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Requires that a pattern occurs in the allowed modules, and nowhere else.
#[track_caller]
fn check_only_in(pattern: &str, allowed: &[&str]) {
    let pattern = Regex::new(pattern).unwrap();
    let mut files = source_files();
    files.retain(|file| pattern.is_match(&file.code));
    assert!(!files.is_empty(), "`{pattern}` matches nothing, so it is out of date");
    files.retain(|file| !allowed.iter().any(|module| file.is_in(module)));
    let faults: Vec<_> = files.iter().map(|file| file.module.join("::")).collect();
    assert!(faults.is_empty(), "`{pattern}` occurs in {faults:#?}");
}

#[test]
fn imports_run_one_way() {
    check_imports(|own, named| {
        named != own && layer(named).is_none_or(|it| Some(it) >= layer(own))
    });
}

#[test]
fn front_ends_import_no_domain() {
    check_imports(|own, named| ["cli", "lsp", "agent"].contains(&own) && DOMAINS.contains(&named));
}

#[test]
fn the_parts_of_an_outer_layer_import_each_other_in_no_circle() {
    let files = source_files();
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for file in &files {
        let [own_layer, part, ..] = &file.module[..] else { continue };
        if layer(own_layer) < layer("ide") {
            continue;
        }
        let siblings = imports.entry(format!("{own_layer}::{part}")).or_default();
        for path in file.named_paths() {
            if let [layer, other, ..] = path[..]
                && layer == own_layer
                && other != part
            {
                siblings.insert(format!("{layer}::{other}"));
            }
        }
    }
    // Taking away the parts that import nothing that is left leaves the circles and their users.
    while let Some((leaf, _)) =
        imports.iter().find(|(_, named)| named.iter().all(|part| !imports.contains_key(part)))
    {
        imports.remove(&leaf.clone());
    }
    assert!(imports.is_empty(), "{imports:#?}");
}

#[test]
fn only_the_outer_layers_touch_the_machine() {
    let machine = r"\bstd::(?:\{[^;]*)?\b(fs|process|net|env::(?:var|current_dir|home_dir))";
    check_only_in(machine, &["load", "lsp", "cli"]);
}

#[test]
fn only_its_own_server_knows_a_protocol() {
    check_only_in(r"\b(tower_lsp|lsp_types)\b", &["lsp"]);
    check_only_in(r"\b(rmcp|schemars)\b", &["agent::mcp"]);
    check_only_in(r"\btokio\b", &["lsp", "agent::mcp"]);
}

#[test]
fn only_the_command_line_parses_arguments_and_prints() {
    check_only_in(r"\b(clap|clap_complete|anyhow|indicatif)\b|\be?print(ln)?!", &["cli"]);
}

#[test]
fn one_module_writes_to_the_files_of_users() {
    check_only_in(r"\bStaging\b", &["app::edit", "load::write"]);
    check_only_in(r"\bfs::(write|rename|copy|remove_\w+)\b|\bFile::create", &["load"]);
}

#[test]
fn one_module_starts_child_processes() {
    check_only_in(r"\.spawn\(\)", &["load::exit"]);
    check_only_in(r"\bspawn_child\(", &["load::exit", "load::process"]);
}
