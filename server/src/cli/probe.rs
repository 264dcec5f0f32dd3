//! `flowline probe`: does a coordinator bead really compose its dependencies?

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::invocation::Invocation;
use super::output::{self, Format};
use crate::app::probe::{
    self, BeadSource, Beads, Cancel, DEFAULT_TIMEOUT, ProbeOptions, ProbeReport, ProbeRequest,
    Runner,
};
use crate::text::escape;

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
    let request = ProbeRequest {
        bead: &arguments.bead,
        entry_point: arguments.entry.clone(),
        options: ProbeOptions {
            test: arguments.test.as_deref().map(|path| invocation.existing(path)).transpose()?,
            runner: arguments.runner,
            timeout: arguments.timeout.unwrap_or(DEFAULT_TIMEOUT),
            is_repeated: arguments.repeat,
            keeps_copy: arguments.keep,
        },
    };
    let probe = probe::prepare(Beads::Read { folder: &invocation.folder, source }, request)?;
    warn(&probe.setting_warnings);
    if arguments.print_prompt {
        warn(&probe.bead_warnings());
        output::print_exactly(escape::terminal(&probe.prompt()?).as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let spinner = output::spinner();
    // Ctrl-C ends the whole process, which cleans up, so nothing here needs to cancel.
    let report = probe.run(&Cancel::default(), &|step| spinner.set_message(step.to_owned()))?;
    drop(spinner);
    print(&report, arguments.format)?;
    Ok(report.verdict().exit_code(arguments.strict).into())
}

fn print(report: &ProbeReport, format: Format) -> Result<()> {
    if format == Format::Json {
        return output::print_json(&report.json());
    }
    warn(&report.warnings);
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
