//! The command line, with one module for each command.
//!
//! A command parses its arguments, calls a use case in `app`, prints the result and returns its
//! exit code. `failure` turns every error into a message and an exit code.

mod check;
mod citations;
mod compose;
mod demo;
mod diff;
mod docs;
mod duties;
mod explain;
mod failure;
mod hook;
mod invocation;
mod output;
mod plan;
mod probe;
mod query;
mod rename;
mod report;
mod show;
mod source;
mod trace;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::{CommandFactory, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use self::invocation::Invocation;
use crate::load::{self, Disk};
use crate::model::Behaviour;

/// Checks requirement graphs, agent flows and IDD compositions, in an editor or in CI.
#[derive(Parser)]
#[command(name = "flowline", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Use only cached sources, and contact no origin
    #[arg(long, global = true)]
    offline: bool,
    /// beadloom's onboarding/templates folder
    #[arg(long, global = true, value_name = "DIR")]
    templates: Option<PathBuf>,
    /// Judge format 4 projects as throughline 4.2 does, or as 5 and later do
    #[arg(long, global = true, value_name = "4.2|5")]
    throughline: Option<Behaviour>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve an editor over standard input and output
    Server {
        /// Accepted for clients that pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
    /// Judge every project at or below each path
    Check(check::Arguments),
    /// Print one composed artifact of an agent flow, or write its generated files
    Compose(compose::Arguments),
    /// Show who owes each duty of an agent flow, and who is told it
    Duties(duties::Arguments),
    /// Print merged IDD compositions as waves, with their flows and behaviours
    Plan(plan::Arguments),
    /// Test that a coordinator bead composes its dependencies, and say which broke its promise
    Probe(probe::Arguments),
    /// Refresh the tl: regions of published documents
    Docs(docs::Arguments),
    /// List the items that a filter selects, borrowed ones included
    Query(query::Arguments),
    /// Find items by words of their title or text, borrowed ones included
    Search(query::SearchArguments),
    /// Show one item whole, with its links both ways and its findings
    Show(show::Arguments),
    /// Show what changed in meaning between two revisions, and what follows from it
    Diff(diff::Arguments),
    /// Show where each item is built and tested in code, or renew a citation's stamp
    Citations(citations::Arguments),
    /// Rename a namespace or a duty in every file
    Rename(rename::Arguments),
    /// Answer one hook event of a coding agent, read from standard input
    Hook,
    /// Serve a coding agent's read-only MCP tools over standard input and output
    Mcp,
    /// Show what an item links to, and what links to it
    Trace(trace::Arguments),
    /// List, fetch, add, move and remove a project's sources
    Source(source::Arguments),
    /// Unpack an example workspace and show its findings
    Demo(demo::Arguments),
    /// Print a rule's page, or list the rules
    Explain(explain::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    start_logging();
    dispatch(cli).unwrap_or_else(|error| failure::report(&error))
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    load::exit::survive_size_limit();
    match cli.command {
        // The server sets a handler of its own.
        Command::Server { .. } => {}
        Command::Probe(_) => load::exit::on_signal(|| {
            output::remark("interrupted");
            failure::exit_interrupted()
        }),
        _ => load::exit::on_signal(failure::exit_interrupted),
    }
    let invocation = match cli.invocation() {
        Err(error) if matches!(cli.command, Command::Hook) => return Ok(hook::run(Err(error))),
        invocation => invocation?,
    };
    match cli.command {
        Command::Hook => Ok(hook::run(Ok(invocation))),
        Command::Server { .. } => match crate::lsp::serve(invocation.settings)? {},
        Command::Check(arguments) => check::run(invocation, &arguments),
        Command::Compose(arguments) => compose::run(&invocation, &arguments),
        Command::Duties(arguments) => duties::run(&invocation, &arguments),
        Command::Plan(arguments) => plan::run(&invocation, &arguments),
        Command::Probe(arguments) => probe::run(&invocation, &arguments),
        Command::Docs(arguments) => docs::run(&invocation, &arguments),
        Command::Query(arguments) => query::run(&invocation, &arguments),
        Command::Search(arguments) => query::search(&invocation, &arguments),
        Command::Show(arguments) => show::run(&invocation, &arguments),
        Command::Diff(arguments) => diff::run(&invocation, &arguments),
        Command::Citations(arguments) => citations::run(&invocation, &arguments),
        Command::Rename(arguments) => rename::run(&invocation, &arguments),
        Command::Mcp => {
            crate::agent::mcp::serve(invocation.settings, invocation.folder)?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Trace(arguments) => trace::run(&invocation, &arguments),
        Command::Source(arguments) => source::run(&invocation, arguments),
        Command::Demo(arguments) => demo::run(invocation, &arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "flowline", &mut script);
            output::print_exactly(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

impl Cli {
    /// Enters the folder of `-C`, and lays the global flags over the environment's settings.
    fn invocation(&self) -> Result<Invocation> {
        if let Some(directory) = &self.directory {
            std::env::set_current_dir(directory)
                .with_context(|| format!("cannot enter {}", directory.display()))?;
        }
        let folder = std::env::current_dir().context("there is no working directory")?;
        let folder = Disk::identify(&folder);
        let mut settings = load::settings_from_environment();
        settings.is_offline |= self.offline;
        settings.throughline = self.throughline;
        if let Some(templates) = &self.templates {
            settings.templates = Some(Disk::identify(&folder.join(templates)));
        }
        Ok(Invocation { folder, settings })
    }
}

fn start_logging() {
    let level = std::env::var("FLOWLINE_LOG").ok().and_then(|level| level.parse().ok());
    let level = level.unwrap_or(Level::WARN);
    // The libraries would log whole messages, and with them any credentials in an open file.
    let targets =
        Targets::new().with_target("flowline", level).with_default(level.min(Level::WARN));
    let logger = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false);
    logger.with_max_level(level).finish().with(targets).init();
}
