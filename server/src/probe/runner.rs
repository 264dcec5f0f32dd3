//! The three test runners: how each is called, what a probe is named, and how to read the output.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::prompt::fill_placeholders;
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
    pub(crate) has_uv: bool,
    pub(crate) has_pyproject: bool,
}

impl Runner {
    /// In the order in which they are looked for.
    pub(crate) const ALL: [Self; 3] = [Self::Pytest, Self::Mvn, Self::Npm];

    pub(crate) fn detect(files: &dyn Files, root: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|runner| files.is_file(&root.join(runner.build_file())))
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
        let &RunnerInputs { custom, file, xml, has_uv, has_pyproject } = inputs;
        let class = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        if let Some(custom) = custom {
            let values = [("file", file), ("class", &class)];
            return custom.iter().map(|word| fill_placeholders(word, &values)).collect();
        }
        let values = [("file", file), ("class", &class), ("xml", xml)];
        let parts: &[&str] = match self {
            Self::Pytest => &[
                if has_uv { "uv run pytest" } else { "python3 -m pytest" },
                "{file} -x -s",
                // Without `-c`, a file outside the project loses the project's settings.
                if has_pyproject { "-c pyproject.toml" } else { "" },
                "--rootdir . -p no:cacheprovider --junitxml={xml}",
            ],
            Self::Mvn => &["mvn -B --no-transfer-progress test -Dtest={class}"],
            Self::Npm => &["npm test -- {file}"],
        };
        parts
            .iter()
            .flat_map(|part| part.split_whitespace())
            .map(|word| fill_placeholders(word, &values))
            .collect()
    }

    /// The line in which the runner, or what launches it, says that it is not installed.
    pub(super) fn start_failure(self, output: &str) -> Option<&str> {
        static PYTEST: LazyLock<Regex> = any_line_of!(
            r"(?:\S.*: )?No module named '?pytest'?",
            r"error: Failed to spawn: `pytest`",
        );
        static MVN: LazyLock<Regex> = any_line_of!(
            r"\[ERROR\] Plugin \S+ or one of its dependencies could not be resolved.*",
            r"The JAVA_HOME environment variable is not defined correctly.*",
        );
        static NPM: LazyLock<Regex> = any_line_of!(
            r#"npm (?:error|ERR!) Missing script: "?test"?"#,
            r"Error: no test specified.*",
            r"(?:\S*/)?(?:ba|da)?sh: (?:(?:line )?\d+: )?\S+: (?:command )?not found",
        );
        let pattern = match self {
            Self::Pytest => &PYTEST,
            Self::Mvn => &MVN,
            Self::Npm => &NPM,
        };
        pattern.find(output).map(|line| line.as_str())
    }

    pub(super) fn found_no_tests(self, exit: Option<i32>, output: &str) -> bool {
        static MVN: LazyLock<Regex> =
            any_line_of!(r"(?:\[ERROR\] .*)?No tests (?:were executed|matching pattern).*");
        static NPM: LazyLock<Regex> = any_line_of!(
            r"No test(?:s| files) found.*",
            r"\s*Your test suite must contain at least one test.*",
            r"\s*Error: No test (?:suite found in file|found in suite).*",
        );
        match self {
            Self::Pytest => exit == Some(5),
            Self::Mvn => MVN.is_match(output),
            Self::Npm => NPM.is_match(output),
        }
    }
}

/// A regex that matches a whole line against any of these patterns.
macro_rules! any_line_of {
    ($($shape:literal),+ $(,)?) => {
        LazyLock::new(|| Regex::new(&format!("(?mR)^(?:{})$", [$($shape),+].join("|"))).unwrap())
    };
}
use any_line_of;

/// How many tests passed, by the summary line of pytest, Surefire, Jest, Vitest, Mocha or Node.
pub(super) fn passed_in_summary(output: &str) -> usize {
    static PASSED: LazyLock<Regex> = any_line_of!(
        r"=* ?(?:\d+ \w+, )*(\d+) passed\b.* in \d.*",
        r"\s*Tests:?\s.*?\b(\d+) passed\b.*",
        r"\s*(\d+) passing\b.*",
        r"[#ℹ] pass (\d+)",
    );
    static SUREFIRE: LazyLock<Regex> = any_line_of!(
        r"(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+).*"
    );
    let summaries = PASSED.captures_iter(output).chain(SUREFIRE.captures_iter(output));
    let passed = summaries.filter_map(|found| {
        let numbers =
            found.iter().skip(1).flatten().filter_map(|number| number.as_str().parse().ok());
        // Surefire gives the total and then those that did not pass. The others give one number.
        numbers.reduce(usize::saturating_sub)
    });
    passed.max().unwrap_or(0)
}

/// How many tests passed, according to a JUnit XML report. A broken report proves no pass.
pub(super) fn passed_in_xml(xml: &str) -> usize {
    let Ok(report) = roxmltree::Document::parse(xml) else { return 0 };
    let has_passed = |case: &roxmltree::Node| {
        let mut tags = case.children().map(|child| child.tag_name().name());
        !tags.any(|tag| matches!(tag, "failure" | "error" | "skipped"))
    };
    report.descendants().filter(|node| node.has_tag_name("testcase")).filter(has_passed).count()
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
