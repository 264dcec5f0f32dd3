//! Rewrites what clients send into what tower-lsp's types can hold.
//!
//! Those types are narrower than the protocol and than real clients. tower-lsp fails a request that
//! does not fit them, and drops such a notification without a word.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Request;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, DidOpenTextDocumentParams};
use url::Url;

/// Stands in for an opening or a change that cannot be read. Its `uri` is null if that is lost too.
pub(super) const LOST_CHANGE: &str = "flowline/lostChange";

pub(super) fn normalized(request: Request) -> Request {
    let (mut method, id, mut params) = request.into_parts();
    if let Some(params) = &mut params {
        clamp_positions(params);
    }
    match (&*method, &mut params) {
        ("shutdown", _) => params = None,
        ("initialized", _) => params = Some(json!({})),
        ("initialize", Some(given)) => *given = initialize(given),
        ("workspace/didChangeConfiguration", given) => {
            *given = Some(json!({"settings": given.take().unwrap_or_default()["settings"]}));
        }
        // The client's copies of diagnostics are not used, and they may be another server's.
        ("textDocument/codeAction", Some(given @ Value::Object(_))) => {
            given["context"] = json!({"diagnostics": [], "only": given["context"]["only"]});
        }
        ("textDocument/didOpen" | "textDocument/didChange", given) => {
            let given = given.get_or_insert_default();
            if !make_readable(&method, given) {
                *given = json!({"uri": given["textDocument"]["uri"]});
                method = LOST_CHANGE.into();
            }
        }
        _ => {}
    }
    let mut rebuilt = Request::build(method);
    if let Some(id) = id {
        rebuilt = rebuilt.id(id);
    }
    if let Some(params) = params {
        rebuilt = rebuilt.params(params);
    }
    rebuilt.finish()
}

/// Keeps only what the server reads. The capabilities travel whole as `experimental`, the one field
/// that takes any JSON.
fn initialize(given: &Value) -> Value {
    let url = |uri: &Value| Url::parse(uri.as_str()?).ok();
    let listed = given["workspaceFolders"].as_array().into_iter().flatten();
    let folders =
        listed.filter_map(|folder| Some(json!({"uri": url(&folder["uri"])?, "name": ""})));
    let root_path = || Url::from_file_path(given["rootPath"].as_str()?).ok();
    json!({
        "rootUri": url(&given["rootUri"]).or_else(root_path),
        "workspaceFolders": folders.collect::<Vec<_>>(),
        "initializationOptions": given["initializationOptions"],
        "capabilities": {"experimental": given["capabilities"]},
    })
}

/// Some clients write the end of a line or of a document as JavaScript's largest integer.
fn clamp_positions(value: &mut Value) {
    match value {
        Value::Array(entries) => entries.iter_mut().for_each(clamp_positions),
        Value::Object(fields) => {
            for (key, value) in fields {
                match (key.as_str(), value.as_f64()) {
                    ("line" | "character" | "rangeLength", Some(number)) if number >= 0.0 => {
                        *value = (number as u32).into();
                    }
                    _ => clamp_positions(value),
                }
            }
        }
        _ => {}
    }
}

/// Fills in the fields that have no bearing on the text, and says whether the rest can be read.
fn make_readable(method: &str, params: &mut Value) -> bool {
    if let Some(document @ Value::Object(_)) = params.get_mut("textDocument") {
        document["languageId"] = "".into();
        document["version"] = i32::deserialize(&document["version"]).unwrap_or_default().into();
    }
    match method {
        "textDocument/didOpen" => DidOpenTextDocumentParams::deserialize(&*params).is_ok(),
        _ => DidChangeTextDocumentParams::deserialize(&*params).is_ok(),
    }
}
