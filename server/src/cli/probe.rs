//! `flowline probe`: does a coordinator bead really compose its dependencies?

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::invocation::Invocation;
use super::output::{self, Format};
use crate::app;
use crate::app::probe::{
    BeadSource, Cancel, DEFAULT_TIMEOUT, PreparedProbe, ProbeOptions, ProbeReport, ProbeRequest,
    Project, Runner, Verdict,
};
use crate::text::{counted, escape};

const NO_COORDINATORS: &str = "no bead has `metadata.coordinator` set to true";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The coordinator's id, with or without its prefix
    #[arg(required_unless_present_any = ["list", "all"])]
    bead: Option<String>,
    /// List the coordinators, and run nothing
    #[arg(long, conflicts_with_all = ["bead", "all", "test", "entry", "print_prompt"])]
    list: bool,
    /// Probe every coordinator, one after another
    #[arg(long, conflicts_with_all = ["bead", "test", "entry", "print_prompt"])]
    all: bool,
    /// The test to run, in place of the bead's own or a generated one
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Source {
    Auto,
    Bd,
    Jsonl,
}

fn runner_parser() -> impl TypedValueParser<Value = Runner> {
    let named = |name: String| {
        Runner::ALL.into_iter().find(|runner| runner.name() == name).ok_or("no such runner")
    };
    PossibleValuesParser::new(Runner::ALL.map(Runner::name)).try_map(named)
}

fn seconds(text: &str) -> Result<Duration> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).context("it must be a number of seconds above zero")
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let source = match arguments.source {
        Source::Auto => BeadSource::Auto,
        Source::Bd => BeadSource::Bd,
        Source::Jsonl => BeadSource::Jsonl,
    };
    let options = ProbeOptions {
        test: arguments.test.as_deref().map(|path| invocation.existing(path)).transpose()?,
        folder: Some(invocation.folder.clone()),
        runner: arguments.runner,
        timeout: arguments.timeout.unwrap_or(DEFAULT_TIMEOUT),
        is_repeated: arguments.repeat,
        keeps_copy: arguments.keep,
    };
    let project = Project::read(&invocation.folder, source)?;
    warn(&project.setting_warnings);
    match &arguments.bead {
        Some(bead) => probe_one(&project, bead, options, arguments),
        None if arguments.all => probe_all(&project, &options, arguments),
        None => list(&project, arguments.format).map(|()| ExitCode::SUCCESS),
    }
}

fn probe_one(
    project: &Project,
    bead: &str,
    options: ProbeOptions,
    arguments: &Arguments,
) -> Result<ExitCode> {
    let probe =
        project.prepare(ProbeRequest { bead, entry_point: arguments.entry.clone(), options })?;
    if arguments.print_prompt {
        warn(&probe.bead_warnings());
        output::print_exactly(escape::terminal(&probe.prompt()?).as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let report = run_with_spinner(probe)?;
    match arguments.format {
        Format::Json => output::print_json(&report.json())?,
        Format::Text => print(&report, &[])?,
    }
    Ok(report.verdict().exit_code(arguments.strict).into())
}

/// A coordinator that cannot be probed stops no other, but the command does not succeed.
fn probe_all(project: &Project, options: &ProbeOptions, arguments: &Arguments) -> Result<ExitCode> {
    let (coordinators, is_text) = (project.coordinators(), arguments.format == Format::Text);
    let shared_warnings = project.source_warnings();
    if is_text || coordinators.is_empty() {
        warn(&shared_warnings);
    }
    ensure!(!coordinators.is_empty(), NO_COORDINATORS);
    let (mut reports, mut codes, mut passed) = (Vec::new(), Vec::new(), 0);
    for bead in coordinators.iter().map(|coordinator| &coordinator.bead) {
        let request = ProbeRequest { bead, entry_point: None, options: options.clone() };
        match project.prepare(request).and_then(run_with_spinner) {
            Ok(report) => {
                if is_text {
                    print(&report, &shared_warnings)?;
                }
                passed += usize::from(report.verdict() == Verdict::Pass);
                codes.push(report.verdict().exit_code(arguments.strict));
                reports.push(report.json());
            }
            Err(why) => {
                if is_text {
                    output::print(&format!(
                        "{}\n",
                        escape::one_line(&format!("NOT RUN {bead}: {why}"))
                    ))?;
                }
                codes.push(2);
                reports.push(json!({"bead": bead, "verdict": null, "reason": why.to_string()}));
            }
        }
    }
    if is_text {
        output::print(&format!("\n{passed} of {} passed.\n", counted(codes.len(), "coordinator")))?;
    } else {
        output::print_json(&reports)?;
    }
    // A failure matters most, then a probe that did not run, then one without a clear verdict.
    Ok(codes.into_iter().filter(|code| *code != 0).min().unwrap_or(0).into())
}

fn list(project: &Project, format: Format) -> Result<()> {
    warn(&project.source_warnings());
    let coordinators = project.coordinators();
    if format == Format::Json {
        return output::print_json(&coordinators);
    } else if coordinators.is_empty() {
        output::remark(NO_COORDINATORS);
        return Ok(());
    }
    let rows = coordinators.into_iter().map(|it| {
        vec![
            it.bead,
            it.status,
            it.dependencies.len().to_string(),
            it.test.unwrap_or_else(|| "-".into()),
            it.title,
        ]
    });
    output::print(&output::table(&["BEAD", "STATUS", "DEPENDENCIES", "TEST", "TITLE"], rows))
}

fn run_with_spinner(probe: PreparedProbe) -> app::Result<ProbeReport> {
    let (spinner, id) = (output::spinner(), escape::one_line(&probe.bead.id));
    // Ctrl-C ends the whole process, which cleans up, so nothing here needs to cancel.
    probe.run(&Cancel::default(), &|step| spinner.set_message(format!("{id}: {step}")))
}

/// Leaves out the warnings that were `given` already.
fn print(report: &ProbeReport, given: &[String]) -> Result<()> {
    warn(&Vec::from_iter(report.warnings.iter().filter(|it| !given.contains(it)).cloned()));
    output::print(&report.to_string())?;
    if let Some(path) = &report.kept {
        output::remark(&format!("The test is at {path}"));
    }
    Ok(())
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        output::remark(&format!("warning: {}", escape::one_line(warning)));
    }
}
