//! `workspace/executeCommand`: what lenses, code actions and the editor plugins ask for.

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::ExecuteCommandParams;

use super::engine::Engine;

pub(super) const NAMES: &[&str] = &["flowline.fetch"];

pub(super) async fn execute(
    engine: &Engine,
    params: ExecuteCommandParams,
) -> Result<Option<Value>> {
    match params.command.as_str() {
        "flowline.fetch" => {
            engine.ask(|session| session.background.ask_again()).await.map(|()| None)
        }
        other => Err(Error::invalid_params(format!("there is no command `{other}`"))),
    }
}
