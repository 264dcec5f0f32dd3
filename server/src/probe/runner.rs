//! The three test runners: how each is called, and what a probe is named.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::prompt::fill_placeholders;
use super::pytest::PytestSetup;
use crate::model::Files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Runner {
    Pytest,
    Mvn,
    Npm,
}

/// The facts that a runner's command depends on.
pub(crate) struct RunnerInputs<'a> {
    /// `probe.command`, which replaces the runner's own.
    pub(crate) custom: Option<&'a [String]>,
    pub(crate) file: &'a str,
    /// Where pytest is to write its XML report.
    pub(crate) xml: &'a str,
    pub(crate) pytest: &'a PytestSetup,
}

impl Runner {
    /// In the order in which they are looked for.
    pub(crate) const ALL: [Self; 3] = [Self::Pytest, Self::Mvn, Self::Npm];

    /// The nearest folder from `start` up to `root` that has the build file of one of `runners`.
    pub(crate) fn detect<'a>(
        files: &dyn Files,
        runners: &[Self],
        start: &'a Path,
        root: &Path,
    ) -> Option<(Self, &'a Path)> {
        start.ancestors().take_while(|folder| folder.starts_with(root)).find_map(|folder| {
            let runner =
                runners.iter().find(|runner| files.is_file(&folder.join(runner.build_file())))?;
            Some((*runner, folder))
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pytest => "pytest",
            Self::Mvn => "mvn",
            Self::Npm => "npm",
        }
    }

    pub(crate) fn build_file(self) -> &'static str {
        match self {
            Self::Pytest => "pyproject.toml",
            Self::Mvn => "pom.xml",
            Self::Npm => "package.json",
        }
    }

    pub(crate) fn language(self, file: &str) -> &'static str {
        match self {
            Self::Pytest => "Python",
            Self::Mvn => "Java",
            Self::Npm if file.trim_end_matches('x').ends_with("ts") => "TypeScript",
            Self::Npm => "JavaScript",
        }
    }

    pub(crate) fn command(self, inputs: &RunnerInputs) -> Vec<String> {
        let &RunnerInputs { custom, file, xml, pytest } = inputs;
        let class = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let values = [("file", file), ("class", &class)];
        let fill = |word: &str| fill_placeholders(word, &values);
        match (custom, self) {
            (Some(custom), _) => custom.iter().map(|word| fill(word)).collect(),
            (None, Self::Pytest) => pytest.command(file, xml),
            (None, Self::Mvn) => {
                "mvn -B --no-transfer-progress test -Dtest={class}".split(' ').map(fill).collect()
            }
            (None, Self::Npm) => "npm test -- {file}".split(' ').map(fill).collect(),
        }
    }
}

/// A bead's id as a part of a file, module or class name.
pub(crate) fn slug(id: &str) -> String {
    id.replace(|c: char| !c.is_alphanumeric(), "_")
}

/// The ending, such as `.test.ts`, that makes a JavaScript runner treat a file as a test.
pub(crate) fn test_ending(name: &str) -> Option<&str> {
    let (rest, extension) = name.rsplit_once('.')?;
    let (stem, kind) = rest.rsplit_once('.')?;
    let is_script =
        matches!(extension, "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts");
    (is_script && matches!(kind, "test" | "spec")).then(|| &name[stem.len()..])
}

/// The parts of the name in a Java file's `package` line.
pub(crate) fn java_package(source: &str) -> Vec<&str> {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\W*?package\s+([\w$]+(?:\.[\w$]+)*)\s*;").unwrap());
    let declaration = PACKAGE.captures_iter(source).find(|found| !found[0].contains("//"));
    let Some(declaration) = declaration else { return Vec::new() };
    let (_, [name]) = declaration.extract();
    name.split('.').collect()
}

/// The types that a Java file declares at its top level.
pub(crate) fn java_types(source: &str) -> impl Iterator<Item = &str> {
    static TYPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(?:[a-z]+ )*(?:class|interface|enum|record) ([\w$]+)").unwrap()
    });
    TYPE.captures_iter(source).map(|found| found.extract()).map(|(_, [name])| name)
}
