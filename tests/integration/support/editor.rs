//! A small client that behaves as an editor does. Files are named relative to the sandbox.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Sandbox;

/// Only a test that fails waits this long.
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Editor<'a> {
    sandbox: &'a Sandbox,
    pub process: Child,
    inbox: Receiver<Value>,
    log: tempfile::NamedTempFile,
    is_utf8: bool,
    counter: u64,
    buffers: BTreeMap<String, String>,
    /// The latest diagnostics of each file.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// All that the server has sent.
    pub received: Vec<Value>,
    /// The answer to `workspace/configuration`.
    pub settings: Value,
}

fn width(text: &str, is_utf8: bool) -> usize {
    if is_utf8 { text.len() } else { text.encode_utf16().count() }
}

fn offset(text: &str, position: &Value, is_utf8: bool) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let (mut end, mut passed) = (start, 0);
    while passed < column && end < text.len() {
        let next = text.ceil_char_boundary(end + 1);
        passed += width(&text[end..next], is_utf8);
        end = next;
    }
    end
}

pub(super) fn slice<'t>(text: &'t str, range: &Value, is_utf8: bool) -> &'t str {
    &text[offset(text, &range["start"], is_utf8)..offset(text, &range["end"], is_utf8)]
}

impl<'a> Editor<'a> {
    pub fn start(sandbox: &'a Sandbox, root: &str) -> Self {
        Self::start_with(sandbox, json!({"rootUri": sandbox.url(root)}))
    }

    /// The capabilities of a usual editor are added to the parameters of `initialize`.
    pub fn start_with(sandbox: &'a Sandbox, mut params: Value) -> Self {
        let able = &mut params["capabilities"];
        able["workspace"]["workspaceEdit"] =
            json!({"documentChanges": true, "resourceOperations": ["create", "rename"]});
        able["window"]["workDoneProgress"] = true.into();
        let document = &mut able["textDocument"];
        document["hover"] = json!({"contentFormat": ["markdown"]});
        document["completion"]["completionItem"]["documentationFormat"] = json!(["markdown"]);
        document["publishDiagnostics"] =
            json!({"relatedInformation": true, "versionSupport": true});
        document["codeAction"]["codeActionLiteralSupport"] =
            json!({"codeActionKind": {"valueSet": []}});
        Self::start_exactly(sandbox, params)
    }

    /// `params` are all the parameters of `initialize`.
    pub fn start_exactly(sandbox: &'a Sandbox, params: Value) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut process = sandbox
            .flowline()
            .arg("server")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.reopen().unwrap())
            .spawn()
            .unwrap();
        // Bounded, so that a client that is not waiting for anything soon stops reading.
        let (sender, inbox) = mpsc::sync_channel(64);
        let mut output = BufReader::new(process.stdout.take().unwrap());
        std::thread::spawn(move || {
            while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        let (buffers, diagnostics, received) = Default::default();
        let mut editor = Self {
            sandbox,
            process,
            inbox,
            log,
            is_utf8: false,
            counter: 0,
            buffers,
            diagnostics,
            received,
            settings: Value::Null,
        };
        editor.is_utf8 =
            editor.request("initialize", params)["capabilities"]["positionEncoding"] == "utf-8";
        editor.notify("initialized", json!({}));
        editor
    }

    /// What the server has written to standard error.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.process.stdin.as_mut().unwrap().write_all(&frame).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_bytes(
            json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes(),
        );
    }

    /// Sends a request without waiting, and gives its id.
    pub fn send_request(&mut self, method: &str, params: Value) -> u64 {
        self.counter += 1;
        self.send_bytes(
            json!({"jsonrpc": "2.0", "id": self.counter, "method": method, "params": params})
                .to_string()
                .as_bytes(),
        );
        self.counter
    }

    /// The whole reply to a request, which may be an error.
    pub fn reply(&mut self, id: u64) -> Value {
        self.wait("a reply", |editor| {
            editor.received.iter().rfind(|one| one["id"] == id && one["method"].is_null()).cloned()
        })
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send_request(method, params);
        let reply = self.reply(id);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].clone()
    }

    pub fn execute(&mut self, command: &str, arguments: Value) -> Value {
        self.request(
            "workspace/executeCommand",
            json!({"command": command, "arguments": arguments}),
        )
    }

    /// Handles messages until `probe` gives something. Only a request for settings gets a real answer.
    pub fn wait<T>(&mut self, what: &str, mut probe: impl FnMut(&mut Self) -> Option<T>) -> T {
        let deadline = Instant::now() + TIMEOUT;
        loop {
            if let Some(found) = probe(self) {
                return found;
            }
            assert!(
                Instant::now() < deadline,
                "waited in vain for {what}; shown: {:#?}",
                self.shown()
            );
            let Ok(message) = self.inbox.recv_timeout(Duration::from_millis(20)) else { continue };
            if message["method"] == "textDocument/publishDiagnostics" {
                let listed = message["params"]["diagnostics"].as_array().unwrap().clone();
                self.diagnostics.insert(self.name(&message["params"]["uri"]), listed);
            } else if message["method"].is_string() && !message["id"].is_null() {
                let is_for_settings = message["method"] == "workspace/configuration";
                let result = is_for_settings.then_some([&self.settings]);
                self.send_bytes(
                    json!({"jsonrpc": "2.0", "id": message["id"], "result": result})
                        .to_string()
                        .as_bytes(),
                );
            }
            self.received.push(message);
        }
    }

    /// Every diagnostic, as: file code `underlined text`.
    pub fn shown(&self) -> Vec<String> {
        let describe = |name: &str, one: &Value| {
            format!(
                "{name} {} `{}`",
                one["code"].as_str().unwrap(),
                self.slice(name, &one["range"])
            )
        };
        self.diagnostics
            .iter()
            .flat_map(|(name, listed)| listed.iter().map(move |one| describe(name, one)))
            .collect()
    }

    /// Waits until exactly these diagnostics are shown, and the server has no more work to do.
    ///
    /// Without the second condition, `expect(&[])` would pass before anything was published.
    pub fn expect(&mut self, expected: &[&str]) {
        self.wait(&format!("{expected:#?}"), |editor| {
            if editor.shown() != expected {
                return None;
            }
            editor.wait_until_idle();
            (editor.shown() == expected).then_some(())
        });
    }

    /// Waits until the server has published all that follows from the messages sent so far.
    pub fn wait_until_idle(&mut self) {
        self.counter += 1;
        let params = json!({"token": self.counter});
        self.notify("flowline/whenIdle", params.clone());
        self.wait("the server to be idle", |editor| {
            let last = editor.received.last()?;
            (last["method"] == "flowline/idle" && last["params"] == params).then_some(())
        });
    }

    /// Waits until work whose title starts so has begun and ended.
    pub fn expect_progress(&mut self, title: &str) {
        self.wait(title, |editor| {
            let reports = || editor.received.iter().map(|one| &one["params"]);
            let is_titled = |report: &&Value| {
                report["value"]["title"].as_str().is_some_and(|shown| shown.starts_with(title))
            };
            let token = &reports().find(is_titled)?["token"];
            reports()
                .position(|report| report["token"] == *token && report["value"]["kind"] == "end")
        });
    }

    /// Waits for a request or a notification from the server, and gives its parameters.
    pub fn message(&mut self, method: &str) -> Value {
        self.wait(method, |editor| {
            editor
                .received
                .iter()
                .find(|one| one["method"] == method)
                .map(|one| one["params"].clone())
        })
    }

    /// Waits for a diagnostic, whatever else is shown.
    pub fn diagnostic(&mut self, name: &str, code: &str) -> Value {
        self.wait(code, |editor| {
            editor.diagnostics.get(name)?.iter().find(|one| one["code"] == code).cloned()
        })
    }

    pub fn name(&self, uri: &Value) -> String {
        let path = tower_lsp::lsp_types::Url::parse(uri.as_str().unwrap())
            .unwrap()
            .to_file_path()
            .unwrap();
        path.strip_prefix(&self.sandbox.root).unwrap_or(&path).to_string_lossy().replace('\\', "/")
    }

    pub fn document(&self, name: &str) -> Value {
        json!({"uri": self.sandbox.url(name)})
    }

    pub fn text(&self, name: &str) -> String {
        let saved = || {
            std::fs::read_to_string(self.sandbox.path(name))
                .unwrap_or_default()
                .trim_start_matches('\u{feff}')
                .to_owned()
        };
        self.buffers.get(name).cloned().unwrap_or_else(saved)
    }

    pub fn slice(&self, name: &str, range: &Value) -> String {
        slice(&self.text(name), range, self.is_utf8).to_owned()
    }

    fn position(&self, text: &str, offset: usize) -> Value {
        let before = &text[..offset];
        json!({"line": before.matches('\n').count(), "character": width(before.rsplit('\n').next().unwrap(), self.is_utf8)})
    }

    pub fn open(&mut self, name: &str) {
        if !self.buffers.contains_key(name) {
            let text = self.text(name);
            let document = json!({"uri": self.sandbox.url(name), "languageId": "plaintext", "version": 0, "text": text});
            self.notify("textDocument/didOpen", json!({"textDocument": document}));
            self.buffers.insert(name.to_owned(), text);
        }
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": self.document(name)}));
    }

    /// Types `new` over the first `old`, without saving.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start =
            self.text(name).find(old).unwrap_or_else(|| panic!("{name} does not hold {old:?}"));
        self.edit(name, start..start + old.len(), new);
    }

    fn edit(&mut self, name: &str, span: std::ops::Range<usize>, new: &str) {
        self.open(name);
        let text = self.text(name);
        let range = json!({"start": self.position(&text, span.start), "end": self.position(&text, span.end)});
        self.buffers.get_mut(name).unwrap().replace_range(span, new);
        self.counter += 1;
        let document = json!({"uri": self.sandbox.url(name), "version": self.counter});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"range": range, "text": new}]}),
        );
    }

    /// The parameters for a cursor at the `$0` in `needle`, or else at its end.
    pub fn cursor(&mut self, name: &str, needle: &str) -> Value {
        self.open(name);
        let text = self.text(name);
        let start = text
            .find(&needle.replace("$0", ""))
            .unwrap_or_else(|| panic!("{name} does not hold {needle:?}"));
        json!({"textDocument": self.document(name), "position": self.position(&text, start + needle.find("$0").unwrap_or(needle.len()))})
    }

    /// A `textDocument/` request at a cursor.
    pub fn at(&mut self, method: &str, name: &str, needle: &str) -> Value {
        let params = self.cursor(name, needle);
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The hover's Markdown without its escapes; empty if there is none.
    pub fn hover(&mut self, name: &str, needle: &str) -> String {
        self.at("hover", name, needle)["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .replace('\\', "")
    }

    /// Waits for a definition, and gives its file and text.
    pub fn definition(&mut self, name: &str, needle: &str) -> (String, String) {
        let found = self
            .wait("a definition", |editor| editor.at("definition", name, needle).get(0).cloned());
        let target = self.name(&found["uri"]);
        (target.clone(), self.slice(&target, &found["range"]))
    }

    /// Waits for a diagnostic, and gives the code actions on it.
    pub fn actions(&mut self, name: &str, code: &str) -> Vec<Value> {
        let diagnostic = self.diagnostic(name, code);
        let params = json!({"textDocument": self.document(name), "range": diagnostic["range"], "context": {"diagnostics": [diagnostic]}});
        self.request("textDocument/codeAction", params).as_array().unwrap().clone()
    }

    /// Applies a workspace edit: text goes into buffers, and files are made and moved on disk.
    pub fn apply(&mut self, edit: &Value) {
        for change in edit["documentChanges"].as_array().unwrap() {
            if change["kind"] == "create" {
                self.sandbox.write(&self.name(&change["uri"]), "");
            } else if change["kind"] == "rename" {
                let [from, to] = ["oldUri", "newUri"].map(|key| self.name(&change[key]));
                std::fs::rename(self.sandbox.path(&from), self.sandbox.path(&to)).unwrap();
                self.close(&from);
            } else {
                let name = self.name(&change["textDocument"]["uri"]);
                let text = self.text(&name);
                let span = |edit: &Value| {
                    ["start", "end"].map(|side| offset(&text, &edit["range"][side], self.is_utf8))
                };
                let mut edits: Vec<_> = change["edits"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|edit| (span(edit), edit))
                    .collect();
                edits.sort_by_key(|(span, _)| *span);
                for ([start, end], edit) in edits.into_iter().rev() {
                    self.edit(&name, start..end, edit["newText"].as_str().unwrap());
                }
            }
        }
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
        // The test harness shows this only if the test failed.
        eprint!("{}", self.log());
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&read| read > 0)?;
    }
    let length = header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
