//! What a project says about itself in its manifests, read as beadloom reads it.
//!
//! beadloom searches the text and parses no TOML. A parser would be right more often, and would
//! then disagree with it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::model::{FileKind, Files, ReadError, Unreadable};

const MANIFESTS: [&str; 7] = [
    "pyproject.toml",
    "package.json",
    "Cargo.toml",
    "go.mod",
    "Gemfile",
    "build.gradle",
    "pom.xml",
];
const MAX_DEPENDENCIES: usize = 6;

#[derive(Debug)]
pub(super) struct Facts {
    pub(super) version: Option<String>,
    pub(super) python_range: Option<String>,
    /// The first few, in the order of the manifest.
    pub(super) dependencies: Vec<String>,
    /// The packages one level below each Python package in `src`.
    pub(super) packages: BTreeSet<String>,
    /// All the manifests, in lower case.
    manifests: String,
}

impl Facts {
    pub(super) fn read(files: &dyn Files, root: &Path) -> Result<Self, Unreadable> {
        let texts: Vec<_> =
            MANIFESTS.iter().map(|name| read(files, &root.join(name))).collect::<Result<_, _>>()?;
        let (pyproject, cargo) = (&texts[0], &texts[2]);
        let package: Value = serde_json::from_str(&texts[1]).unwrap_or_default();
        let version_in = |text, name| setting(table(text, name), "version");
        let mut version =
            version_in(pyproject, "[project]").or_else(|| version_in(pyproject, "[tool.poetry]"));
        if version.is_none() {
            let in_package = package["version"].as_str().filter(|version| !version.is_empty());
            version = dynamic_version(files, root, pyproject)?
                .or_else(|| in_package.map(str::to_owned))
                .or_else(|| version_in(cargo, "[package]"));
        }
        Ok(Self {
            version,
            python_range: setting(pyproject, "requires-python"),
            dependencies: dependencies(pyproject, &package),
            packages: packages(files, &root.join("src"))?,
            manifests: texts.join("\n").to_lowercase(),
        })
    }

    /// Whether a tool's name is anywhere in any manifest, even inside another word.
    pub(super) fn mentions(&self, tool: &str) -> bool {
        self.manifests.contains(tool)
    }
}

/// A file that beadloom cannot read either counts as empty, unless beadloom stops at it.
fn read(files: &dyn Files, path: &Path) -> Result<String, Unreadable> {
    let unreadable = |error| Err(Unreadable { path: path.to_owned(), why: format!("it {error}") });
    match files.read_through_link(path) {
        Ok(text) => Ok(text.as_python_reads_it()),
        Err(error @ ReadError::TooLarge { .. }) => unreadable(error),
        Err(error @ ReadError::Misencoded(_)) if path.ends_with(MANIFESTS[0]) => unreadable(error),
        Err(_) => Ok(String::new()),
    }
}

/// The text from a header to the next line that starts with a bracket.
fn table<'a>(text: &'a str, header: &str) -> &'a str {
    let later = text.split_once(&format!("\n{header}")).map(|(_, body)| body);
    let body = later.or_else(|| text.strip_prefix(header)).unwrap_or_default();
    if body.starts_with('[') { "" } else { body.split("\n[").next().unwrap_or_default() }
}

/// The first quoted value that a line gives to `key`.
fn setting(text: &str, key: &str) -> Option<String> {
    static SETTING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?m)^\s*([a-z-]+)\s*=\s*["']([^"']+)["']"#).unwrap());
    SETTING.captures_iter(text).find(|found| found[1] == *key).map(|found| found[2].to_owned())
}

/// The `__version__` of the module that hatch or setuptools is told to read.
fn dynamic_version(
    files: &dyn Files,
    root: &Path,
    pyproject: &str,
) -> Result<Option<String>, Unreadable> {
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"attr\s*=\s*["']([\w.]+)["']"#).unwrap());
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^\s*__version__\s*[:=][^=]*?["']([^"']+)["']"#).unwrap()
    });
    let mut modules = Vec::from_iter(setting(table(pyproject, "[tool.hatch.version]"), "path"));
    if let Some(found) = ATTRIBUTE.captures(table(pyproject, "[tool.setuptools.dynamic]")) {
        let module = found[1].rsplit_once('.').map_or(&found[1], |(module, _)| module);
        let folder = module.replace('.', "/");
        modules.extend([format!("src/{folder}/__init__.py"), format!("{folder}/__init__.py")]);
    }
    for module in modules {
        let path = files.resolve(&root.join(module));
        if path.starts_with(files.resolve(root))
            && let Some(found) = VERSION.captures(&read(files, &path)?)
        {
            return Ok(Some(found[1].to_owned()));
        }
    }
    Ok(None)
}

fn dependencies(pyproject: &str, package: &Value) -> Vec<String> {
    // The list ends at the first bracket, even that of an extra such as `uvicorn[standard]`.
    static LIST: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s*dependencies\s*=\s*\[([^\]]*)\]").unwrap());
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"["']([^"']+)["']"#).unwrap());
    let list = LIST.captures(table(pyproject, "[project]"));
    let mut names = indexmap::IndexSet::new();
    for quoted in list.iter().flat_map(|list| QUOTED.captures_iter(&list[1])) {
        let mut words =
            quoted[1].trim().split(|c: char| !c.is_alphanumeric() && !"_.-".contains(c));
        let name =
            words.next().filter(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric()));
        names.extend(name.map(str::to_owned));
    }
    if names.is_empty() {
        names.extend(
            package["dependencies"].as_object().into_iter().flat_map(|map| map.keys().cloned()),
        );
    }
    names.into_iter().take(MAX_DEPENDENCIES).collect()
}

fn packages(files: &dyn Files, source: &Path) -> Result<BTreeSet<String>, Unreadable> {
    let packages_in = |folder: &Path| {
        let mut entries = files.list(folder)?.0;
        entries.retain(|entry| {
            entry.kind == FileKind::Folder
                && files.is_file(&folder.join(&entry.name).join("__init__.py"))
        });
        Ok(entries)
    };
    let mut found = BTreeSet::new();
    if files.is_folder(source) {
        for top in packages_in(source)? {
            let inner = packages_in(&source.join(top.name))?;
            found.extend(inner.iter().map(|entry| entry.name.to_string_lossy().into_owned()));
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Fixture, path};

    fn facts(files: &str) -> Facts {
        Facts::read(&Fixture::new(files).files, &path("app")).unwrap()
    }

    #[test]
    fn the_version_is_that_of_the_first_manifest_that_has_one() {
        let others = "//- app/package.json\n{\"version\": \"2\"}
//- app/src/a/b/__init__.py\n__version__ = '3'\n//- outside.py\n__version__ = '4'\n";
        for (pyproject, version) in [
            ("[tool.x]\nversion = '0'\n[tool.poetry]\r\n version = '1'", "1"),
            ("[project]\n[tool.x]\nversion = '0'", "2"),
            ("[tool.setuptools.dynamic]\nversion = {attr = 'a.b.__version__'}", "3"),
            ("[tool.hatch.version]\npath = 'src/a/b/__init__.py'", "3"),
            ("[tool.hatch.version]\npath = '../outside.py'", "2"),
        ] {
            let found = facts(&format!("{others}//- app/pyproject.toml\n{pyproject}"));
            assert_eq!(found.version.as_deref(), Some(version), "{pyproject}");
        }
    }

    #[test]
    fn dependencies_end_at_the_first_bracket() {
        let list = "[project]\ndependencies = [\n'b>=1', \"a\", 'b<3', 'c[extra]', 'd']";
        assert_eq!(facts(&format!("//- app/pyproject.toml\n{list}")).dependencies, ["b", "a"]);
    }
}
