//! What a test runner's output says: whether it started, what passed, and where a test failed.

use std::sync::LazyLock;

use regex::Regex;

use super::runner::Runner;

impl Runner {
    /// The line in which the runner, or what launches it, says that it cannot start.
    pub(super) fn start_failure(self, output: &str) -> Option<&str> {
        static PYTEST: LazyLock<Regex> = any_line_of!(
            r"(?:\S.*: )?No module named '?pytest'?",
            // The placeholder that Windows has until Python is installed.
            r"Python was not found; .*",
            // These are uv's, as when it cannot resolve or build the project.
            r"error: .*",
            r"\s*[×x] (?:No solution|Failed to) .*",
            // These are pytest's, on settings that it cannot follow.
            r"\S+(?: -m pytest)?: error: unrecognized arguments.*",
            r"ERROR: (?:Missing required plugins|Unknown config option|\S+\.(?:ini|toml|cfg)[:\d]*: ).*",
        );
        static MVN: LazyLock<Regex> = any_line_of!(
            r"\[(?:ERROR|FATAL)\] .*(?:could not be resolved|Non-resolvable|Non-parseable POM).*",
            r"\[ERROR\] .*(?:Could not|Failed to) (?:resolve|collect|transfer|find artifact|read artifact).*",
            r"\[ERROR\] .*(?:invalid (?:source|target) release|release version \S+ not supported).*",
            r"\[ERROR\] .*(?:(?:Source|Target) option \S+ is no longer supported|No compiler is provided).*",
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

/// Whether a test ran, or failed to load, by the words of pytest or Surefire.
pub(super) fn has_started(output: &str) -> bool {
    static STARTED: LazyLock<Regex> = any_line_of!(
        r"=+ test session starts =+",
        r".*\b\d+ (?:passed|failed|errors?)\b.* in \d.*",
        r"(?:\[\w+\] )?Tests run: [1-9].*",
    );
    STARTED.is_match(output)
}

/// Whether the run failed only because one test does not cover enough of the project.
pub(super) fn only_lacks_coverage(output: &str) -> bool {
    static COVERAGE: LazyLock<Regex> = any_line_of!(
        r"FAIL Required test coverage of .* not reached.*",
        r"Jest: .*coverage threshold for .* not met.*",
        r"ERROR: Coverage for .* does not meet .*threshold.*",
    );
    static FAILED: LazyLock<Regex> = any_line_of!(r".*\b[1-9]\d* (?:failed|errors?)\b.*");
    COVERAGE.is_match(output) && !FAILED.is_match(output)
}

/// Whether the language's parser refused the file with this name.
pub(super) fn has_syntax_error(output: &str, name: &str) -> bool {
    let name = regex::escape(name);
    let shapes = [
        format!(r#"{name}", line \d+\r?\n(?:.*\n){{0,3}}?E? *(?:Syntax|Indentation|Tab)Error: "#),
        format!(
            r"{name}:\[\d+,\d+\] (?:error: )?(?:.* expected\r?\n|illegal |unclosed |reached end of file)"
        ),
        format!(r"SyntaxError: .*{name}: "),
        format!(r"{name} \]\r?\n.*(?:Failed to parse source|Parse failure)"),
        format!(r"{name}:\d+:\d+: ERROR: "),
    ];
    Regex::new(&shapes.join("|")).is_ok_and(|pattern| pattern.is_match(output))
}

/// The line at which the test with this file name failed: that of the test's own call, and not
/// the one in a helper that asserts.
pub(super) fn failed_line(runner: Runner, output: &str, name: &str) -> Option<usize> {
    let place = Regex::new(&format!(r#"\b{}(?::\[?|", line )(\d+)"#, regex::escape(name))).ok()?;
    let number = |line: &str| place.captures(line)?[1].parse().ok();
    match runner {
        // Python lists the outermost call first, and the others list it last.
        Runner::Pytest => {
            let in_function =
                output.lines().filter(|line| !line.ends_with("<module>")).find_map(number);
            in_function.or_else(|| output.lines().find_map(number))
        }
        Runner::Mvn | Runner::Npm => output.lines().rev().find_map(number),
    }
}
