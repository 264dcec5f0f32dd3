//! `workspace/executeCommand`: what lenses, code actions and the editor plugins ask for.

mod flow;
mod overview;
pub(super) mod probe;

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::ExecuteCommandParams;

use super::engine::Engine;
use crate::ide::flow::{PREVIEW, WRITE_ARTIFACTS};
use crate::ide::{RUN_PROBE, SHOW_PROMPT};

pub(super) const NAMES: &[&str] = &[
    "flowline.fetch",
    "flowline.overview",
    "flowline.items",
    "flowline.trace",
    "flowline.isBorrowed",
    PREVIEW,
    "flowline.composition",
    "flowline.duties",
    WRITE_ARTIFACTS,
    RUN_PROBE,
    SHOW_PROMPT,
];

pub(super) async fn execute(
    engine: &Engine,
    params: ExecuteCommandParams,
) -> Result<Option<Value>> {
    match params.command.as_str() {
        "flowline.fetch" => {
            engine.ask(|session| session.background.ask_again()).await.map(|()| None)
        }
        "flowline.overview" => engine.ask(|session| Some(overview::overview(session))).await,
        "flowline.items" => {
            engine.ask(move |session| overview::items(session, &params.arguments)).await
        }
        "flowline.trace" => {
            engine.ask(move |session| overview::trace(session, &params.arguments)).await
        }
        "flowline.isBorrowed" => {
            engine.ask(move |session| overview::is_borrowed(session, &params.arguments)).await
        }
        PREVIEW => engine.ask(move |s| flow::preview(s, &params.arguments)).await?.map(Some),
        "flowline.composition" => {
            engine.ask(move |s| flow::composition(s, &params.arguments)).await?.map(Some)
        }
        "flowline.duties" => {
            engine.ask(move |s| flow::duties(s, &params.arguments)).await?.map(Some)
        }
        WRITE_ARTIFACTS => {
            engine.ask(move |s| flow::write_artifacts(s, &params.arguments)).await?.map(Some)
        }
        RUN_PROBE => probe::run(engine, params).await,
        SHOW_PROMPT => {
            engine.ask(move |session| probe::show_prompt(session, &params.arguments)).await
        }
        other => Err(Error::invalid_params(format!("there is no command `{other}`"))),
    }
}
