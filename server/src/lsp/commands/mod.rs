//! `workspace/executeCommand`: what lenses, code actions and the editor plugins ask for.
//!
//! A command reads its arguments, calls a use case in `app`, and adds URIs to the result.

mod changes;
mod edits;
mod flow;
mod probe;
mod views;

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::ExecuteCommandParams;

use self::changes::CHANGES;
pub(super) use self::edits::{APPLY_EDIT, CREATE_FILE, SHOW_CREATED};
pub(super) use self::probe::cancel as cancel_probe;
use super::convert::request_failed;
use super::engine::Engine;
use super::session::Session;
use crate::app;
use crate::ide::flow::{PREVIEW, SHOW_DIFFERENCE, WRITE_ARTIFACTS};
use crate::ide::{READ_BEADS, RUN_PROBE, SHOW_PROMPT};

/// The command of the lenses that count links. Only a client can carry it out.
pub(super) const SHOW_REFERENCES: &str = "flowline.showReferences";

type Handler = fn(&mut Session, &[Value]) -> Result<Value>;

/// The commands that are answered on the engine's thread. Those that start a program are not.
const COMMANDS: &[(&str, Handler)] = &[
    ("flowline.fetch", fetch),
    ("flowline.overview", views::overview),
    ("flowline.items", views::items),
    ("flowline.trace", views::trace),
    ("flowline.itemAt", views::item_at),
    ("flowline.outline", views::outline),
    ("flowline.search", views::search),
    ("flowline.isBorrowed", views::is_borrowed),
    ("flowline.isInSource", views::is_in_source),
    (PREVIEW, flow::preview),
    ("flowline.composition", flow::composition),
    ("flowline.duties", flow::duties),
    ("flowline.unsavedInputs", flow::unsaved_inputs),
    (SHOW_DIFFERENCE, flow::show_difference),
    (WRITE_ARTIFACTS, flow::write_artifacts),
    (SHOW_PROMPT, probe::show_prompt),
    (APPLY_EDIT, edits::apply_edit),
    (CREATE_FILE, edits::create_file),
    (SHOW_CREATED, edits::show_created),
];

pub(super) fn names() -> Vec<String> {
    let slow = [RUN_PROBE, READ_BEADS, CHANGES];
    COMMANDS.iter().map(|(name, _)| *name).chain(slow).map(str::to_owned).collect()
}

pub(super) async fn execute(
    engine: &Engine<Session>,
    params: ExecuteCommandParams,
) -> Result<Option<Value>> {
    if params.command == RUN_PROBE {
        return probe::run(engine, params).await.map(Some);
    } else if params.command == READ_BEADS {
        return probe::read_beads(engine, params).await.map(Some);
    } else if params.command == CHANGES {
        return changes::run(engine, &params.arguments).await.map(Some);
    }
    if params.command == SHOW_REFERENCES {
        return Err(request_failed("Your editor cannot open this list. Find references instead."));
    }
    let Some((_, handler)) = COMMANDS.iter().find(|(name, _)| *name == params.command) else {
        return Err(Error::invalid_params(format!("there is no command `{}`", params.command)));
    };
    engine.ask(move |session| handler(session, &params.arguments)).await?.map(Some)
}

fn fetch(session: &mut Session, _: &[Value]) -> Result<Value> {
    session.recheck_origins();
    Ok(Value::Null)
}

/// The one place where an error of `app` becomes an error of the protocol.
impl From<app::Error> for Error {
    fn from(error: app::Error) -> Self {
        match error {
            app::Error::Cancelled => Self::request_cancelled(),
            error => Self::invalid_params(error.to_string()),
        }
    }
}
