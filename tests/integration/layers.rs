//! Holds the direction of imports, and keeps the machine out of the domains.

use std::path::Path;

use regex::Regex;

/// A module may name only those in earlier rows.
const LAYERS: [&[&str]; 8] = [
    &["text"],
    &["syntax"],
    &["model"],
    &["requirements", "flow", "idd", "probe"],
    &["world"],
    &["ide", "load"],
    &["lsp"],
    &["cli"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

/// Requires that no line of the product has a match that `is_barred` in its top-level module.
fn check(pattern: &str, is_barred: impl Fn(&str, &str) -> bool) {
    let (pattern, mut faults) = (Regex::new(pattern).unwrap(), Vec::new());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("server/src");
    for file in ignore::Walk::new(&root).flatten().filter(|entry| entry.path().is_file()) {
        let path = file.path().strip_prefix(&root).unwrap().with_extension("");
        let module = path.iter().next().unwrap().to_str().unwrap();
        let is_test = path.iter().any(|part| part == "tests" || part == "testing");
        if is_test || ["lib", "main"].contains(&module) {
            continue;
        }
        assert!(layer(module).is_some(), "`{module}` is in no layer");
        let text = std::fs::read_to_string(file.path()).unwrap();
        let product = text.lines().take_while(|line| *line != "mod tests {");
        for line in product.filter(|line| !line.trim_start().starts_with("//")) {
            if pattern.captures_iter(line).any(|found| is_barred(module, &found[1])) {
                faults.push(format!("{}: {}", path.display(), line.trim()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn imports_run_one_way() {
    check(r"\bcrate::(\w+|\{.*)", |module, named| {
        // A list that goes on over the next lines cannot be read here, and so is not allowed.
        let mut names = named.trim_matches(['{', '}', ';']).split(", ");
        names.any(|name| {
            name != module && layer(name).is_none_or(|named| Some(named) >= layer(module))
        })
    });
}

#[test]
fn only_the_outer_layers_touch_the_machine() {
    check(r"\bstd::(?:\{.*)?\b(fs|process|net|env::(?:var|current_dir|home_dir))", |module, _| {
        !["load", "lsp", "cli"].contains(&module)
    });
}

#[test]
fn only_the_server_knows_the_protocol() {
    check(r"\b(tower_lsp|lsp_types|tokio)\b", |module, _| module != "lsp");
}
