//! The commands behind a probe tag's lenses. Nothing else in the server starts a probe.

use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::load::probe::{Cancel, Found, Options, Probe, Stop};
use crate::lsp::engine::Engine;
use crate::lsp::session::Session;
use crate::model::{PREFERENCES_FILE, Severity};
use crate::probe::{Config, ProbeReport, Tracker, Verdict};
use crate::text::escape;

/// How long an exit waits for cancelled probes to clean up.
const CLEANUP: Duration = Duration::from_secs(5);

/// What must not outlive the server. It is global because every way out of the process needs it.
static OPEN: Mutex<Open> = Mutex::new(Open { running: Vec::new(), prompts: None });
static ENDED: Condvar = Condvar::new();

struct Open {
    running: Vec<Running>,
    /// Holds the prompts that were opened as documents.
    prompts: Option<tempfile::TempDir>,
}

struct Running {
    bead: Target,
    token: ProgressToken,
    cancel: Cancel,
}

#[derive(Clone, PartialEq)]
struct Target {
    root: PathBuf,
    id: String,
}

fn open() -> MutexGuard<'static, Open> {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Cancels every probe, and waits until their files and processes are gone.
pub(in crate::lsp) fn clean_up() {
    let mut open = open();
    open.prompts = None;
    open.running.iter().for_each(|running| running.cancel.request());
    drop(ENDED.wait_timeout_while(open, CLEANUP, |open| !open.running.is_empty()));
}

pub(in crate::lsp) fn cancel(token: &ProgressToken) {
    open().running.iter().filter(|one| one.token == *token).for_each(|one| one.cancel.request());
}

/// Answers with the report, or with null if the probe could not run and the user was told why.
pub(super) async fn run(engine: &Engine, params: ExecuteCommandParams) -> Result<Option<Value>> {
    let cancel = Cancel::default();
    // tower-lsp drops this future when the request is cancelled.
    let _on_drop = CancelOnDrop(cancel.clone());
    let started = engine.ask(move |session| {
        let started = start(session, params, cancel);
        started
            .inspect_err(|why| session.peer.show(MessageType::WARNING, escape::one_line(why)))
            .ok()
    });
    match started.await? {
        Some(answer) => answer.await.map_err(|_| Error::internal_error())?,
        None => Ok(None),
    }
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}

/// Takes a probe off the list of those running, however its thread ends.
struct Enrolled(Target);

impl Drop for Enrolled {
    fn drop(&mut self) {
        open().running.retain(|running| running.bead != self.0);
        ENDED.notify_all();
    }
}

type Answer = oneshot::Receiver<Result<Option<Value>>>;
type Refusable<T> = std::result::Result<T, String>;

fn start(session: &Session, params: ExecuteCommandParams, cancel: Cancel) -> Refusable<Answer> {
    if session.world.settings().is_untrusted {
        return Err("A probe runs commands, so it needs a trusted workspace.".to_owned());
    }
    let (bead, config, found) = find(session, &params.arguments)?;
    let id = &bead.id;
    if config.generator.is_none() {
        return Err(format!(
            "No `probe.generator` is set in {PREFERENCES_FILE}. \
             To run a test of your own, use `flowline probe {id} --test FILE`."
        ));
    }
    if open().running.iter().any(|running| running.bead == bead) {
        return Err(format!("A probe of {id} is running already."));
    }
    let probe = Probe::new(session.world.files(), &bead.root, config, Options::default(), found)?;
    let given = params.work_done_progress_params.work_done_token;
    let progress = session.peer.cancellable_progress(format!("Probing {id}"), given);
    let token = progress.token.clone();
    open().running.push(Running { bead: bead.clone(), token, cancel: cancel.clone() });
    let (enrolled, engine) = (Enrolled(bead.clone()), session.engine.clone());
    let (reply, answer) = oneshot::channel();
    std::thread::spawn(move || {
        let outcome = probe.run(&cancel, &|step| progress.report(step));
        drop((enrolled, progress));
        engine.tell(move |session| _ = reply.send(conclude(session, &bead, outcome)));
    });
    Ok(answer)
}

/// The arguments are a bead's id and, if several projects have it, the root of its project.
fn find(session: &Session, arguments: &[Value]) -> Refusable<(Target, Config, Found)> {
    let argument = |index: usize| arguments.get(index).and_then(Value::as_str);
    let id = argument(0).ok_or("This command needs a bead's id.")?;
    let is_meant = |tracker: &&Tracker| match argument(1) {
        Some(root) => *tracker.root == *Path::new(root),
        None => !tracker.export.matching(id).is_empty(),
    };
    let tracker = session.world.trackers().find(is_meant);
    let tracker =
        tracker.ok_or_else(|| format!("No export in this workspace has a bead `{id}`."))?;
    let preferences = session.world.context().preferences(&tracker.root);
    let config = Config::read(preferences);
    let mut faults = preferences.findings.iter().chain(&config.findings);
    if let Some(fault) = faults.find(|finding| finding.severity == Severity::Error) {
        return Err(format!("Mend {PREFERENCES_FILE} first: {}", fault.message));
    }
    let found = Found::in_export(&tracker.export, id)?;
    Ok((
        Target { root: tracker.root.to_path_buf(), id: found.subject.bead.id.to_string() },
        config,
        found,
    ))
}

fn conclude(
    session: &mut Session,
    bead: &Target,
    outcome: std::result::Result<ProbeReport, Stop>,
) -> Result<Option<Value>> {
    let report = match outcome {
        Ok(report) => report,
        Err(Stop::Cancelled) => return Err(Error::request_cancelled()),
        Err(Stop::Usage(why)) => {
            session.peer.show(MessageType::WARNING, escape::one_line(&why));
            return Ok(None);
        }
    };
    session.world.set_verdict(&bead.root, &bead.id, report.headline());
    let warnings =
        report.warnings.iter().map(|why| format!("warning: {}\n", escape::one_line(why)));
    let message = warnings.chain([report.to_string()]).collect();
    session
        .peer
        .notify::<notification::LogMessage>(LogMessageParams { typ: MessageType::INFO, message });
    let (kind, more) = match report.verdict() {
        Verdict::Pass => (MessageType::INFO, ""),
        Verdict::Fail | Verdict::FailUnattributed => {
            (MessageType::ERROR, ". The log has the report.")
        }
        Verdict::Flaky | Verdict::Advisory => (MessageType::WARNING, ". The log has the report."),
    };
    session.peer.show(kind, report.headline() + more);
    Ok(Some(report.json()))
}

/// Opens the prompt as a document, or shows it as a message, and answers with its text.
pub(super) fn show_prompt(session: &Session, arguments: &[Value]) -> Option<Value> {
    let prompt = find(session, arguments).and_then(|(bead, config, found)| {
        Ok(Probe::new(session.world.files(), &bead.root, config, Options::default(), found)?
            .prompt()?)
    });
    let prompt = prompt
        .inspect_err(|why| session.peer.show(MessageType::WARNING, escape::one_line(why)))
        .ok()?;
    match session.can_show_documents().then(|| saved(&prompt)).flatten() {
        Some(uri) => session.show_document(uri),
        None => session.peer.show(MessageType::INFO, escape::terminal(&prompt)),
    }
    Some(prompt.into())
}

fn saved(prompt: &str) -> Option<Url> {
    let mut open = open();
    if open.prompts.is_none() {
        open.prompts = tempfile::Builder::new().prefix("flowline-prompts-").tempdir().ok();
    }
    let mut builder = tempfile::Builder::new();
    let file = builder.prefix("prompt-").suffix(".txt").tempfile_in(open.prompts.as_ref()?).ok()?;
    std::fs::write(&file, prompt).ok()?;
    Url::from_file_path(file.keep().ok()?.1).ok()
}
