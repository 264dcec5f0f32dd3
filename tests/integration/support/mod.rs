//! A scratch folder with its own home, cache and git configuration, and no way to the network.

mod editor;
pub mod pages;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub use editor::Editor;
use serde_json::Value;

pub struct Sandbox {
    pub root: PathBuf,
    /// Extra variables for every process started here.
    pub variables: Vec<(&'static str, String)>,
    _folder: tempfile::TempDir,
}

/// What a command did.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// Lays out a fixture, in which each line `//- a/b.yml` starts a file.
    pub fn new(fixture: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("flowline-test-").tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let sandbox = Self { root, variables: Vec::new(), _folder: folder };
        sandbox.write(
            ".home/gitconfig",
            "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n",
        );
        sandbox.add(fixture);
        sandbox
    }

    /// Lays out one of the sound projects in `docs/rules/examples`.
    pub fn example(name: &str) -> Self {
        let sandbox = Self::new("");
        pages::lay_out(&pages::folder().join(format!("examples/{name}.md")), &sandbox);
        sandbox
    }

    pub fn add(&self, fixture: &str) {
        for file in fixture.split("//- ").skip(1) {
            let (name, body) = file.split_once('\n').unwrap_or((file, ""));
            self.write(name.trim(), body);
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name).components().collect()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn append(&self, name: &str, text: &str) {
        self.write(name, self.read(name) + text);
    }

    /// Replaces the first `old` in a file, which must hold it.
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} does not hold {old:?}");
        self.write(name, text.replacen(old, new, 1));
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).or_else(|_| fs::remove_dir_all(self.path(name))).unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        let is_ours = |name: &str| {
            ["TL_", "GIT_", "XDG_", "FLOWLINE_", "VIRTUAL_ENV", "GITHUB_"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_ours(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        command.current_dir(&self.root).stdin(Stdio::null());
        command.env("HOME", self.path(".home")).env("TL_CACHE", self.path(".cache"));
        command.env("GIT_CONFIG_GLOBAL", self.path(".home/gitconfig"));
        command
            .envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_ALLOW_PROTOCOL", "file")])
            .envs(self.variables.iter().cloned());
        command
    }

    pub fn flowline(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_flowline"))
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.flowline().args(arguments).output().unwrap().into()
    }

    /// The answer of `flowline hook` to an event in the sandbox's root; null if there is none.
    pub fn hook(&self, event: Value) -> Value {
        self.hook_by(self.flowline().arg("hook"), event)
    }

    pub fn hook_by(&self, command: &mut Command, mut event: Value) -> Value {
        for (key, default) in [("cwd", self.root.to_str().unwrap()), ("session_id", "one")] {
            event.as_object_mut().unwrap().entry(key).or_insert(default.into());
        }
        let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        serde_json::to_writer(hook.stdin.take().unwrap(), &event).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success());
        if output.stdout.is_empty() {
            Value::Null
        } else {
            serde_json::from_slice(&output.stdout).unwrap()
        }
    }

    /// The findings of `flowline check`, each as: file:line severity code `underlined text`.
    pub fn check(&self, folder: &str, flags: &[&str]) -> Vec<String> {
        let run = self.run(&[&["check", folder, "--format", "json"], flags].concat());
        let describe = |finding: &Value| {
            let [file, severity, code] =
                ["file", "severity", "code"].map(|key| finding[key].as_str().unwrap());
            let text = String::from_utf8_lossy(
                &fs::read(self.path(folder).join(file)).unwrap_or_default(),
            )
            .into_owned();
            let marked =
                editor::slice(text.trim_start_matches('\u{feff}'), &finding["range"], false);
            let line = finding["range"]["start"]["line"].as_u64().unwrap() + 1;
            format!(
                "{file}:{line} {severity} {code} `{}`",
                marked.lines().next().unwrap_or_default()
            )
        };
        let findings: Vec<String> =
            run.json()["findings"].as_array().unwrap().iter().map(describe).collect();
        assert_eq!(
            run.code,
            i32::from(findings.iter().any(|finding| finding.contains(" error "))),
            "{findings:?}"
        );
        findings
    }

    pub fn git(&self, folder: &str, arguments: &[&str]) -> String {
        let run = Run::from(
            self.command("git").current_dir(self.path(folder)).args(arguments).output().unwrap(),
        );
        assert_eq!(run.code, 0, "git {arguments:?}: {}", run.stderr);
        run.stdout.trim().to_owned()
    }

    /// Commits all that is in a folder, which becomes a repository if it is none, and moves a tag there.
    pub fn commit(&self, folder: &str, tag: &str) {
        self.git(folder, &["init", "--quiet"]);
        self.git(folder, &["add", "--all"]);
        self.git(folder, &["commit", "--quiet", "--allow-empty", "--message", tag]);
        self.git(folder, &["tag", "--force", "--annotate", "--message", tag, tag]);
    }

    pub fn url(&self, name: &str) -> String {
        tower_lsp::lsp_types::Url::from_file_path(self.path(name)).unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
