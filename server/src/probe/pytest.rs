//! How a project's own pytest is started: in which environment, and with which settings.

use std::path::{Path, PathBuf};

use crate::model::{FileKind, Files, slashed};

/// pytest's files of settings in the order that it tries them, each with the start of the line
/// that it must have.
const CONFIGS: [(&str, &str); 7] = [
    ("pytest.toml", ""),
    (".pytest.toml", ""),
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];

const ENVIRONMENTS: [&str; 4] = [".venv", "venv", ".env", "env"];
const INTERPRETERS: [&str; 2] = ["bin/python", "Scripts/python.exe"];

/// Python's installer for Windows makes no `python3`: that name is the Store's placeholder.
pub(super) const SYSTEM_PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

#[derive(Debug, Default)]
pub(crate) struct PytestSetup {
    uses_uv: bool,
    /// The interpreter of the project's virtual environment, unless uv is used.
    pub(crate) python: Option<PathBuf>,
    /// As an argument.
    config: Option<String>,
    /// pytest loads the project's `conftest.py` only for a test that is below it.
    needs_conftest: bool,
}

impl PytestSetup {
    /// `folder` is where the command runs, at or below `root`.
    pub(crate) fn find(
        files: &dyn Files,
        root: &Path,
        folder: &Path,
        test: &Path,
        has_uv: bool,
    ) -> Self {
        let upwards = |start: &'_ Path| -> Vec<PathBuf> {
            start
                .ancestors()
                .take_while(|above| above.starts_with(root))
                .map(Path::to_owned)
                .collect()
        };
        let above = upwards(folder);
        // Anywhere else, uv would leave a lock file and an environment behind.
        let uses_uv = has_uv && above.iter().any(|folder| files.is_file(&folder.join("uv.lock")));
        let python =
            above.iter().filter(|_| !uses_uv).find_map(|folder| interpreter(files, folder));
        let test_folder = test.parent().filter(|beside| beside.starts_with(folder));
        let config =
            upwards(test_folder.unwrap_or(folder)).iter().find_map(|folder| config(files, folder));
        let config = config
            .or_else(|| Some(folder.join("pyproject.toml")).filter(|file| files.is_file(file)));
        Self {
            uses_uv,
            python,
            config: config.map(|file| slashed(&file, folder)),
            needs_conftest: test_folder.is_none() && files.is_file(&folder.join("conftest.py")),
        }
    }

    pub(super) fn command(&self, file: &str, xml: &str) -> Vec<String> {
        let python =
            self.python.as_ref().map_or(SYSTEM_PYTHON.into(), |python| python.to_string_lossy());
        // A plain `uv run pytest` may start a pytest that is not the project's.
        let mut words = if self.uses_uv { vec!["uv", "run", "python"] } else { vec![&*python] };
        words.extend(["-m", "pytest", file, "-x", "-s"]);
        // Without `-c`, a file outside the project loses the project's settings.
        words.extend(self.config.iter().flat_map(|config| ["-c", config]));
        if self.needs_conftest {
            words.extend(["-p", "conftest"]);
        }
        let report = format!("--junitxml={xml}");
        // The cache goes beside the report. Turning it off would break settings that name it.
        let cache = format!("cache_dir={}", Path::new(xml).with_file_name("cache").display());
        words.extend(["--rootdir", ".", "-o", &cache, &report]);
        words.into_iter().map(str::to_owned).collect()
    }
}

fn interpreter(files: &dyn Files, folder: &Path) -> Option<PathBuf> {
    let environments = ENVIRONMENTS.iter().map(|name| folder.join(name));
    let mut candidates =
        environments.flat_map(|environment| INTERPRETERS.map(|name| environment.join(name)));
    // A broken environment must not give way to a Python that lacks the project's packages.
    candidates
        .find(|python| matches!(files.kind(python), Some(FileKind::File | FileKind::BrokenLink)))
}

fn config(files: &dyn Files, folder: &Path) -> Option<PathBuf> {
    CONFIGS.iter().find_map(|(name, section)| {
        let path = folder.join(name);
        let text = files.read(&path).ok()?;
        let has_section = text.lines().any(|line| line.trim_start().starts_with(section));
        (section.is_empty() || has_section).then_some(path)
    })
}
