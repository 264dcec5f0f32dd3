//! Reads frames from standard input, and passes on only those that tower-lsp survives.

use std::io::{self, BufRead, Read};
use std::sync::LazyLock;
use std::time::Duration;

use regex::{Captures, Regex};
use tokio::io::{AsyncRead, AsyncWriteExt};
use tower_lsp::jsonrpc::{Request, Response};

/// tower-lsp hangs at the end of input if a handler awaits the client, so we stop waiting then.
const PATIENCE_AFTER_EOF: Duration = Duration::from_millis(500);

pub(super) fn stdin() -> impl AsyncRead + Unpin {
    let (reader, mut writer) = tokio::io::duplex(1 << 16);
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(body)) = read_frame(&mut input) {
            let Some(body) = repaired(body) else {
                tracing::warn!("dropped a message that is not JSON-RPC");
                continue;
            };
            let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
            if runtime.block_on(writer.write_all(frame.as_bytes())).is_err() {
                break;
            }
        }
        drop(writer);
        std::thread::sleep(PATIENCE_AFTER_EOF);
        super::exit(0)
    });
    reader
}

/// Skips whatever stands before a `Content-Length` header. Gives nothing at the end of input.
fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut length, mut line) = (None, Vec::new());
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
fn repaired(body: Vec<u8>) -> Option<String> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"\\\\|(?i:\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2}))";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let is_message = |body: &str| {
        serde_json::from_str::<Request>(body).is_ok()
            || serde_json::from_str::<Response>(body).is_ok()
    };
    let body = String::from_utf8(body)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    if is_message(&body) {
        return Some(body);
    }
    let mend = |escape: &Captures<'_>| {
        if escape.get(1).is_some() { r"\ufffd".to_owned() } else { escape[0].to_owned() }
    };
    Some(ESCAPE.replace_all(&body, mend).into_owned()).filter(|body| is_message(body))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let message =
            |text: &str| format!(r#"{{"jsonrpc":"2.0","method":"m","params":["{text}"]}}"#);
        let broken = message(r"\ud83d \ud83d\ude00 \\ud83d \ude00");
        assert_eq!(repaired(broken.into()), Some(message(r"\ufffd \ud83d\ude00 \\ud83d \ufffd")));
        assert_eq!(repaired(b"{not json".into()), None);
    }
}
