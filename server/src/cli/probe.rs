//! `flowline probe`: does a coordinator bead really compose its dependencies?

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;

use super::output::Format;
use super::{INTERRUPTED, Invocation, output};
use crate::load::Disk;
use crate::load::probe::{Cancel, DEFAULT_TIMEOUT, Found, Options, Probe, Source, Stop};
use crate::model::{Files, PREFERENCES_FILE, Preferences, Severity, codes, slashed};
use crate::probe::{Config, ProbeReport, Runner};
use crate::text::{LineIndex, escape};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The coordinator's id, with or without its prefix
    bead: String,
    /// The test to run, in place of a generated one
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// The entry point, in place of the bead's own
    #[arg(long, value_name = "TEXT")]
    entry: Option<String>,
    /// Where to read beads from
    #[arg(long, value_enum, default_value_t = Source::Auto)]
    source: Source,
    /// The test runner, in place of the detected one
    #[arg(long, value_parser = runner_parser())]
    runner: Option<Runner>,
    /// The limit for the generator and for each run [default: 300]
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Run three times even if the first run passes
    #[arg(long)]
    repeat: bool,
    /// Exit 3 if the verdict is flaky or advisory
    #[arg(long)]
    strict: bool,
    /// Leave the test's copy in place
    #[arg(long)]
    keep: bool,
    /// Print the generator's prompt and stop
    #[arg(long)]
    print_prompt: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

fn runner_parser() -> impl TypedValueParser<Value = Runner> {
    let named =
        |name: String| Runner::ALL.into_iter().find(|r| r.name() == name).ok_or("no such runner");
    PossibleValuesParser::new(Runner::ALL.map(Runner::name)).try_map(named)
}

fn seconds(text: &str) -> Result<Duration> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).context("it must be a number of seconds above zero")
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let root = invocation.folder.ancestors().find(|folder| folder.join(".beads").is_dir());
    let root = root.context("no beads to read: there is no .beads folder here or above")?;
    let config = read_config(&invocation.folder, root)?;
    let options = Options {
        test: arguments.test.as_deref().map(|path| invocation.existing(path)).transpose()?,
        runner: arguments.runner,
        timeout: arguments.timeout.unwrap_or(DEFAULT_TIMEOUT),
        is_repeated: arguments.repeat,
        keeps_copy: arguments.keep,
    };
    let cancel = Cancel::default();
    cancel.on_signals().context("cannot listen for Ctrl-C")?;
    match probe(root, config, options, arguments, &cancel) {
        Ok(Told::Prompt(prompt)) => {
            output::print_exactly(escape::terminal(&prompt).as_bytes()).map(|()| ExitCode::SUCCESS)
        }
        Ok(Told::Report(report)) => print(&report, arguments),
        Err(Stop::Usage(why)) => Err(anyhow!(why)),
        Err(Stop::Cancelled) => {
            output::remark("interrupted");
            Ok(INTERRUPTED.into())
        }
    }
}

enum Told {
    Prompt(String),
    Report(Box<ProbeReport>),
}

fn probe(
    root: &Path,
    config: Config,
    options: Options,
    arguments: &Arguments,
    cancel: &Cancel,
) -> Result<Told, Stop> {
    let disk = Disk::default();
    let mut found = Found::read(&disk, root, &arguments.bead, arguments.source, cancel)?;
    found.subject.entry_point = arguments.entry.clone().or(found.subject.entry_point);
    let probe = Probe::new(&disk, root, config, options, found)?;
    if arguments.print_prompt {
        warn(&probe.warnings());
        return Ok(Told::Prompt(crate::text::with_lf(&probe.prompt()?).into_owned()));
    }
    let spinner = ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear);
    if std::io::stderr().is_terminal() {
        spinner.enable_steady_tick(Duration::from_millis(80));
    }
    let report = probe.run(cancel, &|step| spinner.set_message(step.to_owned()))?;
    Ok(Told::Report(Box::new(report)))
}

fn warn(warnings: &[String]) {
    warnings
        .iter()
        .for_each(|warning| output::remark(&format!("warning: {}", escape::one_line(warning))));
}

fn print(report: &ProbeReport, arguments: &Arguments) -> Result<ExitCode> {
    match arguments.format {
        Format::Json => output::print_json(&report.json())?,
        Format::Text => {
            warn(&report.warnings);
            output::print(&report.to_string())?;
            report.kept.iter().for_each(|path| output::remark(&format!("The test is at {path}")));
        }
    }
    Ok(report.verdict().exit_code(arguments.strict).into())
}

/// Nothing is run on settings that could not be read.
fn read_config(folder: &Path, root: &Path) -> Result<Config> {
    let disk = Disk::default();
    let Some(holder) = disk.find_above(folder, PREFERENCES_FILE) else {
        return Ok(Config::default());
    };
    let path = holder.join(PREFERENCES_FILE);
    let preferences = Preferences::read(&disk, &path, &crate::world::rules());
    let config = Config::read(&preferences);
    let lines = LineIndex::new(disk.read(&path).unwrap_or_else(|error| error.salvage()).body);
    let of_file = preferences.findings.iter().filter(|finding| finding.rule != codes::IGNORED_KEY);
    for finding in of_file.chain(&config.findings) {
        let line = lines.line_number(finding.span.start());
        let message = format!("{}:{line}: {}", slashed(&path, root), finding.message);
        if finding.severity == Severity::Error {
            bail!(message);
        }
        warn(&[message]);
    }
    Ok(config)
}
