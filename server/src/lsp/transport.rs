//! Standard input and output. A frame that would stop tower-lsp is repaired or dropped.

use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::sync::LazyLock;
use std::thread::JoinHandle;
use std::time::Duration;

use regex::{Captures, Regex};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tower_lsp::jsonrpc::{Request, Response};

use super::normalize::LOST_CHANGE;
use crate::load::exit::exit;

/// tower-lsp hangs at the end of input if a handler awaits the client, so we stop waiting then.
const TIMEOUT_AFTER_EOF: Duration = Duration::from_millis(500);

const BUFFER_BYTES: usize = 1 << 16;

pub(super) fn stdin() -> impl AsyncRead + Unpin {
    let (reader, mut writer) = tokio::io::duplex(BUFFER_BYTES);
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(body)) = read_frame(&mut input) {
            let Some(body) = repaired(&body).or_else(|| in_place_of(&body)) else { continue };
            let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
            if runtime.block_on(writer.write_all(frame.as_bytes())).is_err() {
                break;
            }
        }
        drop(writer);
        std::thread::sleep(TIMEOUT_AFTER_EOF);
        exit(0)
    });
    reader
}

/// The thread ends once the writer is dropped and all has been written.
///
/// tokio's own would split each message at its header, and change threads four times to write it.
pub(super) fn stdout() -> io::Result<(impl AsyncWrite, JoinHandle<()>)> {
    let mut output = File::from(cfg_select! {
        windows => std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?,
        _ => std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?,
    });
    let (mut reader, writer) = tokio::io::duplex(BUFFER_BYTES);
    let runtime = tokio::runtime::Handle::current();
    let thread = std::thread::spawn(move || {
        let mut buffer = vec![0; BUFFER_BYTES];
        while let Ok(len @ 1..) = runtime.block_on(reader.read(&mut buffer)) {
            if output.write_all(&buffer[..len]).is_err() {
                exit(0);
            }
        }
    });
    Ok((writer, thread))
}

/// Skips whatever stands before a `Content-Length` header. Returns `None` at the end of input.
fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    let mut line = Vec::new();
    loop {
        line.clear();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (header.rsplit_once("content-length:"), length) {
            (Some((_, value)), _) => length = value.trim().parse::<u64>().ok(),
            (None, Some(length)) if header.trim().is_empty() => {
                let mut body = Vec::new();
                input.by_ref().take(length).read_to_end(&mut body)?;
                return Ok(Some(body));
            }
            _ => {}
        }
    }
}

/// Replaces bytes that are not UTF-8 and lone surrogates, since dropping an edit would lose sync.
fn repaired(body: &[u8]) -> Option<String> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"\\\\|(?i:\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2}))";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let is_message = |body: &str| {
        serde_json::from_str::<Request>(body).is_ok()
            || serde_json::from_str::<Response>(body).is_ok()
    };
    let body = String::from_utf8_lossy(body).into_owned();
    if is_message(&body) {
        return Some(body);
    }
    let repair = |escape: &Captures<'_>| {
        if escape.get(1).is_some() { r"\ufffd".to_owned() } else { escape[0].to_owned() }
    };
    Some(ESCAPE.replace_all(&body, repair).into_owned()).filter(|body| is_message(body))
}

/// What is passed on for a message that is not JSON-RPC. A lost edit must not go unnoticed.
fn in_place_of(body: &[u8]) -> Option<String> {
    tracing::warn!("dropped a message that is not JSON-RPC");
    let text = String::from_utf8_lossy(body);
    let message: Value = serde_json::from_str(&text).unwrap_or_default();
    let params = json!({"uri": message["params"]["textDocument"]["uri"]});
    let is_edit = text.contains("textDocument/didChange") || text.contains("textDocument/didOpen");
    is_edit.then(|| json!({"jsonrpc": "2.0", "method": LOST_CHANGE, "params": params}).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let message =
            |text: &str| format!(r#"{{"jsonrpc":"2.0","method":"m","params":["{text}"]}}"#);
        let broken = message(r"\ud83d \ud83d\ude00 \\ud83d \ude00");
        assert_eq!(
            repaired(broken.as_bytes()),
            Some(message(r"\ufffd \ud83d\ude00 \\ud83d \ufffd"))
        );
        assert_eq!(repaired(b"{not json"), None);
    }
}
