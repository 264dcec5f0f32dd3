//! The commands behind a probe tag's lenses. Nothing else in the server starts a probe or `bd`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use serde_json::Value;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{ExecuteCommandParams, MessageType, ProgressToken};
use url::Url;

use crate::app;
use crate::app::probe::{BeadId, Cancel, PreparedProbe, ProbeOptions, ProbeReport};
use crate::app::probe::{ProbeRequest, Verdict};
use crate::lsp::engine::Engine;
use crate::lsp::session::{RunningProbe, Session};
use crate::model::PREFERENCES_FILE;
use crate::text::{counted, escape};

type PendingAnswer = oneshot::Receiver<Result<Value>>;

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}

/// Answers with the report, or with null if the probe could not run and the user was told why.
pub(super) async fn run(engine: &Engine<Session>, params: ExecuteCommandParams) -> Result<Value> {
    in_background(engine, params, start).await
}

/// Answers with the number of beads, or with null if `bd` gave none and the user was told why.
pub(super) async fn read_beads(
    engine: &Engine<Session>,
    params: ExecuteCommandParams,
) -> Result<Value> {
    in_background(engine, params, start_reading).await
}

async fn in_background(
    engine: &Engine<Session>,
    params: ExecuteCommandParams,
    start: fn(&mut Session, ExecuteCommandParams, Cancel) -> app::Result<PendingAnswer>,
) -> Result<Value> {
    let cancel = Cancel::default();
    // tower-lsp drops this future when the request is cancelled.
    let _on_drop = CancelOnDrop(cancel.clone());
    let started = engine.ask(move |session| {
        let started = match session.world.settings().is_untrusted {
            true => Err(app::Error::usage("This runs commands, so it needs a trusted workspace.")),
            false => start(session, params, cancel),
        };
        started.inspect_err(|why| warn(session, why))
    });
    match started.await? {
        Ok(answer) => answer.await.map_err(|_| Error::internal_error())?,
        Err(_) => Ok(Value::Null),
    }
}

/// The argument is a project's root. It may be left out if only one project has no export.
fn start_reading(
    session: &mut Session,
    params: ExecuteCommandParams,
    cancel: Cancel,
) -> app::Result<PendingAnswer> {
    let asked = params.arguments.first().and_then(Value::as_str).map(Path::new);
    let without_export = session.world.trackers().filter(|tracker| !tracker.has_file());
    let mut roots = without_export.map(|tracker| tracker.root.clone());
    let root = roots.find(|root| asked.is_none_or(|asked| **root == *asked));
    let root =
        root.ok_or_else(|| app::Error::usage("No project here lacks an export of its beads."))?;
    let progress = session.peer.progress("Reading beads".to_owned());
    let engine = session.engine.clone();
    let (reply, answer) = oneshot::channel();
    std::thread::spawn(move || {
        let read = app::probe::read_through_bd(&root, &cancel);
        drop(progress);
        engine.tell(move |session| {
            let count = read.map(|export| {
                let count = export.ids().len();
                session.world.set_beads(&root, export);
                session.peer.refresh_annotations();
                session.peer.show(MessageType::INFO, format!("Read {}.", counted(count, "bead")));
                Value::from(count)
            });
            _ = reply.send(count.or_else(|error| without_result(session, error)));
        });
    });
    Ok(answer)
}

pub(in crate::lsp) fn cancel(session: &Session, token: &ProgressToken) {
    for probe in session.running_probes.iter().filter(|probe| probe.token == *token) {
        probe.cancel.request();
    }
}

/// Opens the prompt as a document, or shows it as a message, and answers with its text.
pub(super) fn show_prompt(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let prompt = prepare(session, arguments).and_then(|probe| probe.prompt());
    let Ok(prompt) = prompt.inspect_err(|why| warn(session, why)) else { return Ok(Value::Null) };
    if session.peer.features.show_document
        && let Ok(path) = session.previews.open_text("prompt.txt", &prompt)
        && let Ok(uri) = Url::from_file_path(path)
    {
        session.peer.show_document(uri);
    } else {
        session.peer.show(MessageType::INFO, escape::terminal(&prompt));
    }
    Ok(prompt.into())
}

/// The arguments are a bead's id and, if several projects have it, the root of its project.
fn prepare(session: &Session, arguments: &[Value]) -> app::Result<PreparedProbe> {
    let text = |index: usize| arguments.get(index).and_then(Value::as_str);
    let bead = text(0).ok_or_else(|| app::Error::usage("This command needs a bead's id."))?;
    let request = ProbeRequest { bead, entry_point: None, options: ProbeOptions::default() };
    app::probe::prepare_indexed(&session.world, text(1).map(Path::new), request)
}

fn start(
    session: &mut Session,
    params: ExecuteCommandParams,
    cancel: Cancel,
) -> app::Result<PendingAnswer> {
    let probe = prepare(session, &params.arguments)?;
    let bead = probe.bead.clone();
    let id = &bead.id;
    if !probe.has_test_source() {
        return Err(app::Error::Usage(format!(
            "{id} names no test in `metadata.probe`, and {PREFERENCES_FILE} sets no `probe.generator`. \
             To run a test of your own, use `flowline probe {id} --test FILE`."
        )));
    }
    if session.running_probes.iter().any(|running| running.bead == bead) {
        return Err(app::Error::Usage(format!("A probe of {id} is running already.")));
    }
    let client_token = params.work_done_progress_params.work_done_token;
    let progress = session.peer.cancellable_progress(format!("Probing {id}"), client_token);
    let token = progress.token.clone();
    session.running_probes.push(RunningProbe { bead: bead.clone(), token, cancel: cancel.clone() });

    let engine = session.engine.clone();
    let (reply, answer) = oneshot::channel();
    std::thread::spawn(move || {
        // Even after a panic, the bead must stop counting as running.
        let run = AssertUnwindSafe(|| probe.run(&cancel, &|step| progress.report(step)));
        let outcome = catch_unwind(run);
        drop(progress);
        engine.tell(move |session| {
            session.running_probes.retain(|running| running.bead != bead);
            if let Ok(outcome) = outcome {
                _ = reply.send(finish(session, &bead, outcome));
            }
        });
    });
    Ok(answer)
}

fn finish(
    session: &mut Session,
    bead: &BeadId,
    outcome: app::Result<ProbeReport>,
) -> Result<Value> {
    let report = match outcome {
        Ok(report) => report,
        Err(error) => return without_result(session, error),
    };
    session.world.set_verdict(&bead.root, &bead.id, report.headline());
    let warnings =
        report.warnings.iter().map(|why| format!("warning: {}\n", escape::one_line(why)));
    session.peer.log(warnings.chain([report.to_string()]).collect());
    let level = match report.verdict() {
        Verdict::Pass => MessageType::INFO,
        Verdict::Fail | Verdict::FailUnattributed => MessageType::ERROR,
        Verdict::Flaky | Verdict::Advisory => MessageType::WARNING,
    };
    let hint = if level == MessageType::INFO { "" } else { ". The log has the report." };
    session.peer.show(level, report.headline() + hint);
    Ok(report.json())
}

fn without_result(session: &Session, error: app::Error) -> Result<Value> {
    if matches!(error, app::Error::Cancelled) {
        return Err(error.into());
    }
    warn(session, &error);
    Ok(Value::Null)
}

fn warn(session: &Session, error: &app::Error) {
    session.peer.show(MessageType::WARNING, escape::one_line(&error.to_string()));
}
