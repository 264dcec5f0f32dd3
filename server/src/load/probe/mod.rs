//! Runs a composition probe: gets the test, puts it in place, runs it, and cleans up.
//!
//! Every file and process belongs to a value that removes or ends it when dropped, so an early
//! return, a timeout and a cancellation all clean up in the same way.

mod beads;
mod error;
mod place;
mod program;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::Disk;
use super::exit::ExitGuard;
use super::process::{Cancel, Group};
use crate::model::{Files, MAX_FILE_BYTES, normalized, slashed};
use crate::probe::{
    Config, Ending, ProbeReport, PromptInputs, PytestSetup, Run, Runner, RunnerInputs,
    test_in_reply,
};
use crate::text::{listed, shortened};
pub(crate) use beads::{BeadSource, Beads, ProbedBead};
pub(crate) use error::ProbeError;
use place::{MavenProducts, Placement, TestCopy, refuse_existing};
use program::{Finished, Program};

pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// Why there is no test to run.
enum NoTest {
    /// The generator failed, which the probe reports as its result.
    GeneratorFailed(String),
    Error(ProbeError),
}

impl<E: Into<ProbeError>> From<E> for NoTest {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ProbeOptions {
    /// An absolute path.
    pub(crate) test: Option<PathBuf>,
    /// The user's folder, from which the runner is looked for.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) runner: Option<Runner>,
    pub(crate) timeout: Duration,
    pub(crate) is_repeated: bool,
    pub(crate) keeps_copy: bool,
}

impl Default for ProbeOptions {
    fn default() -> Self {
        Self {
            test: None,
            folder: None,
            runner: None,
            timeout: DEFAULT_TIMEOUT,
            is_repeated: false,
            keeps_copy: false,
        }
    }
}

/// A probe that is ready to run.
pub(crate) struct Probe {
    root: PathBuf,
    /// The folder of the runner's build file, at or below the root.
    module: PathBuf,
    config: Config,
    options: ProbeOptions,
    probed: ProbedBead,
    runner: Runner,
    /// The text of `probe.prompt`, or why it cannot be read.
    template: Option<Result<String, String>>,
    scratch: TempDir,
    /// It is the last field, so that it is dropped after the scratch folder.
    _guard: ExitGuard,
}

/// A test that is where its runner finds it.
struct PlacedTest {
    path: PathBuf,
    /// The user's own file. A generated test has none.
    original: Option<PathBuf>,
    source: String,
    /// Removes the file when it is dropped. `None` for a file that is to stay.
    _copy: Option<TestCopy>,
}

impl Probe {
    pub(crate) fn new(
        files: &dyn Files,
        root: &Path,
        config: Config,
        options: ProbeOptions,
        probed: ProbedBead,
    ) -> Result<Self, ProbeError> {
        if probed.subject.dependencies.is_empty() {
            let id = &probed.subject.bead.id;
            let why = format!(
                "`{id}` has no `blocks` or `waits-for` dependencies, so it composes nothing"
            );
            return Err(ProbeError::Usage(why));
        }
        let (runner, module) =
            find_runner(files, root, &options, probed.subject.bead.test.as_deref())?;
        let template = config.prompt.as_ref().map(|path| match files.read(path) {
            Ok(text) => Ok(text.to_string()),
            Err(error) => {
                Err(format!("`probe.prompt` names {}, which {error}", slashed(path, root)))
            }
        });
        let guard = ExitGuard::new();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = builder.prefix("flowline-probe-").tempdir();
        let scratch = scratch
            .map_err(|e| ProbeError::Usage(format!("cannot make a temporary folder: {e}")))?;
        Ok(Self {
            root: root.to_owned(),
            module,
            config,
            options,
            probed,
            runner,
            template,
            scratch,
            _guard: guard,
        })
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        [self.probed.warnings.clone(), self.probed.subject.warnings(!self.has_written_test())]
            .concat()
    }

    fn has_written_test(&self) -> bool {
        self.options.test.is_some() || self.probed.subject.bead.test.is_some()
    }

    pub(crate) fn has_test_source(&self) -> bool {
        self.has_written_test() || self.config.generator.is_some()
    }

    /// The test that the user gave, or else the bead's own.
    fn written_test(&self) -> Result<Option<PathBuf>, ProbeError> {
        let bead = &self.probed.subject.bead;
        let (None, Some(named)) = (&self.options.test, &bead.test) else {
            return Ok(self.options.test.clone());
        };
        let path = normalized(&self.root.join(named));
        let why = match dunce::canonicalize(&path) {
            // Whoever writes a bead must not be able to run any file on the machine.
            Ok(real) if self.inside_project(&real).is_none() => "is outside the project",
            Ok(real) if real.is_file() => return Ok(Some(path)),
            _ => "is not a file",
        };
        Err(ProbeError::Usage(format!(
            "`metadata.probe` of {} names `{named}`, which {why}",
            bead.id
        )))
    }

    pub(crate) fn prompt(&self) -> Result<String, ProbeError> {
        let template = self.template.clone().transpose().map_err(ProbeError::Usage)?;
        let target = self.placement().target(None, "");
        let path = self.argument(&target);
        let assignment = PromptInputs {
            subject: &self.probed.subject,
            language: self.runner.language(&path),
            path: &path,
            command: &self.command(&target, &self.pytest(&target)),
        };
        Ok(assignment.prompt(template.as_deref()))
    }

    /// `progress` is told of each step as it starts.
    pub(crate) fn run(
        mut self,
        cancel: &Cancel,
        progress: &dyn Fn(&str),
    ) -> Result<ProbeReport, ProbeError> {
        let started = Instant::now();
        let mut report = ProbeReport {
            subject: self.probed.subject.clone(),
            source: self.probed.source,
            runner: self.runner,
            runs: Vec::new(),
            generator_failure: None,
            seconds: 0.0,
            warnings: self.warnings(),
            kept: None,
        };
        match self.place_test(cancel, progress) {
            Ok(test) => {
                while report.wants_another_run(self.options.is_repeated) {
                    progress(&format!("run {} with {}", report.runs.len() + 1, self.runner.name()));
                    report.add(self.run_once(&test, report.runs.len(), cancel)?);
                }
                if report.runs.iter().all(|run| run.may_check_nothing(&test.source)) {
                    let why =
                        "the test records no check and has no assertion, so its pass says little";
                    report.warnings.push(why.to_owned());
                }
                report.kept = (self.options.keeps_copy).then(|| slashed(&test.path, &self.root));
            }
            Err(NoTest::GeneratorFailed(why)) => report.generator_failure = Some(why),
            Err(NoTest::Error(error)) => return Err(error),
        }
        Ok(ProbeReport { seconds: started.elapsed().as_secs_f64(), ..report })
    }

    /// Reads or generates the test, and puts it where its runner finds it.
    fn place_test(
        &mut self,
        cancel: &Cancel,
        progress: &dyn Fn(&str),
    ) -> Result<PlacedTest, NoTest> {
        let written = self.written_test()?;
        let (own_name, bytes) = match (&written, &self.config.generator) {
            (Some(path), _) => {
                let bytes = fs::read(path).map_err(|error| {
                    ProbeError::Usage(format!("cannot read the test {}: {error}", path.display()))
                })?;
                if let Some(path) = self.inside_project(path) {
                    let source = String::from_utf8_lossy(&bytes).into_owned();
                    return Ok(PlacedTest {
                        original: Some(path.clone()),
                        path,
                        source,
                        _copy: None,
                    });
                }
                (path.file_name().map(Path::new), bytes)
            }
            (None, Some(generator)) => {
                refuse_existing(&self.placement().target(None, ""), &self.root)?;
                progress("generating the test");
                (None, self.generate(generator, cancel)?.into_bytes())
            }
            (None, None) => {
                let ways = "give one with `--test FILE`, or set `probe.generator` in flowline.toml \
                            to a command that writes one, or name one in the bead's `metadata.probe`";
                return Err(ProbeError::Usage(format!("there is no test to run: {ways}")).into());
            }
        };
        let source = String::from_utf8_lossy(&bytes).into_owned();
        let path = self.placement().target(own_name, &source);
        let mut copy = Some(TestCopy::write(&path, &bytes, &self.placement())?);
        if let Some(kept) = copy.take_if(|_| self.options.keeps_copy) {
            kept.keep();
            self.scratch.disable_cleanup(path.starts_with(self.scratch.path()));
        }
        Ok(PlacedTest { path, original: written, source, _copy: copy })
    }

    fn inside_project(&self, path: &Path) -> Option<PathBuf> {
        let folder = dunce::canonicalize(path.parent()?).ok()?;
        let relative = folder.strip_prefix(dunce::canonicalize(&self.root).ok()?).ok()?;
        Some(self.root.join(relative).join(path.file_name()?))
    }

    fn generate(&self, command: &[String], cancel: &Cancel) -> Result<String, NoTest> {
        let program = Program {
            command,
            folder: &self.root,
            variables: &[],
            input: Some(self.prompt()?),
            timeout: self.options.timeout,
            reply_limit: usize::try_from(MAX_FILE_BYTES).ok(),
            group: Group::Own,
        };
        let Finished { ending, reply, messages } = program.run(cancel)?;
        let test = match (&ending, reply) {
            (Ending::Exited(Some(0)), Some(reply)) => {
                test_in_reply(&reply).ok_or_else(|| match reply.trim() {
                    "" => "printed nothing".to_owned(),
                    prose => format!("printed no test\n{}", shortened(prose, 1000)),
                })
            }
            (Ending::Exited(Some(0)), None) => {
                Err("printed more than a test file may hold".to_owned())
            }
            _ => Err(ending.to_string()),
        };
        test.map_err(|how| {
            let why = format!("the generator {how}\n{messages}");
            NoTest::GeneratorFailed(why.trim_end().to_owned())
        })
    }

    fn run_once(
        &self,
        test: &PlacedTest,
        index: usize,
        cancel: &Cancel,
    ) -> Result<Run, ProbeError> {
        let records = self.scratch.path().join(format!("report-{index}.jsonl"));
        fs::File::create_new(&records).map_err(|error| {
            ProbeError::Usage(format!("cannot write {}: {error}", records.display()))
        })?;
        let xml = match self.runner {
            Runner::Mvn => MavenProducts::of(&test.path, &test.source, &self.module).xml(),
            Runner::Pytest | Runner::Npm => self.junit_xml(),
        };
        // An earlier run's report says nothing about this one.
        let written = || fs::metadata(&xml).and_then(|file| file.modified()).ok();
        let before = written();
        let pytest = self.pytest(&test.path);
        let search_path = pytest.python.as_deref().and_then(path_with_scripts_of);
        let mut variables = vec![
            ("FLOWLINE_PROBE_REPORT", records.as_os_str()),
            ("PYTHONDONTWRITEBYTECODE", "1".as_ref()),
        ];
        variables.extend(search_path.as_deref().map(|folders| ("PATH", folders)));
        let program = Program {
            command: &self.command(&test.path, &pytest),
            folder: self.working_folder(),
            variables: &variables,
            input: None,
            timeout: self.options.timeout,
            reply_limit: None,
            group: Group::Own,
        };
        let Finished { ending, messages, .. } = program.run(cancel)?;
        let text =
            |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let xml = if written() == before { String::new() } else { text(&xml) };
        let mut run = Run::judge(self.runner, &ending, &messages, &text(&records), &xml);
        let name = test.path.file_name().unwrap_or_default().to_string_lossy();
        if test.original.is_none() {
            run.doubt_generated_test(&name, &test.source);
        }
        let shown = test.original.as_ref().map(|path| slashed(path, &self.root));
        run.locate_failure(self.runner, &name, shown.as_deref().unwrap_or(&name));
        Ok(run)
    }

    /// `probe.command` is written for the root, wherever the build file is.
    fn working_folder(&self) -> &Path {
        if self.config.command.is_some() { &self.root } else { &self.module }
    }

    fn pytest(&self, test: &Path) -> PytestSetup {
        if self.runner != Runner::Pytest || self.config.command.is_some() {
            return PytestSetup::default();
        }
        PytestSetup::find(
            &Disk::default(),
            &self.root,
            &self.module,
            test,
            which::which("uv").is_ok(),
        )
    }

    fn placement(&self) -> Placement<'_> {
        Placement {
            runner: self.runner,
            root: &self.module,
            dir: self.config.dir.as_deref(),
            scratch: self.scratch.path(),
            bead: &self.probed.subject.bead.id,
        }
    }

    fn junit_xml(&self) -> PathBuf {
        self.scratch.path().join("junit.xml")
    }

    fn command(&self, test: &Path, pytest: &PytestSetup) -> Vec<String> {
        self.runner.command(&RunnerInputs {
            custom: self.config.command.as_deref(),
            file: &self.argument(test),
            xml: &self.junit_xml().to_string_lossy(),
            pytest,
        })
    }

    /// A path as an argument for the test's command. It never looks like an option.
    fn argument(&self, path: &Path) -> String {
        match slashed(path, self.working_folder()) {
            shown if shown.starts_with('-') => format!("./{shown}"),
            shown => shown,
        }
    }
}

/// The runner, and the folder of its build file. A bead's own test decides which that is, so that it
/// runs alike from anywhere. Otherwise the user's folder does, and then that of the user's test.
fn find_runner(
    files: &dyn Files,
    root: &Path,
    options: &ProbeOptions,
    own_test: Option<&str>,
) -> Result<(Runner, PathBuf), ProbeError> {
    let own_test =
        own_test.filter(|_| options.test.is_none()).map(|test| normalized(&root.join(test)));
    let starts =
        [own_test.as_deref(), options.folder.as_deref(), Some(root), options.test.as_deref()];
    let runners = options.runner.as_ref().map_or(&Runner::ALL[..], std::slice::from_ref);
    let found =
        starts.into_iter().flatten().find_map(|start| Runner::detect(files, runners, start, root));
    let (runner, module) =
        found.or(options.runner.map(|runner| (runner, root))).ok_or_else(|| {
            let (names, root) = (listed(Runner::ALL.map(Runner::build_file)), root.display());
            ProbeError::Usage(format!(
                "no test runner: {root} has none of {names}; name one with `--runner`"
            ))
        })?;
    Ok((runner, module.to_owned()))
}

/// `PATH` as it is once a virtual environment is active, so that a test finds the project's scripts.
fn path_with_scripts_of(python: &Path) -> Option<OsString> {
    let others = std::env::var_os("PATH")?;
    let folders =
        std::iter::once(python.parent()?.to_owned()).chain(std::env::split_paths(&others));
    std::env::join_paths(folders).ok()
}
