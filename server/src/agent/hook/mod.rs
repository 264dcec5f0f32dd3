//! `flowline hook`: one event in, and at most one answer out. It never fails, and never allows.
//!
//! The formats are those that Claude Code, Codex and Gemini CLI document. `docs/agents.md` has them.

mod edits;
mod shell;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{quote, remedy};
use crate::app::check::CheckReport;
use crate::app::conversation::{Conversation, SURELY_SHOWN};
use crate::app::guard::{self, NotOwn};
use crate::app::{Error, Result};
use crate::load::Disk;
use crate::model::{Settings, Severity};
use crate::text::escape::code;
use crate::text::{Text, counted, shortened};

const SIGNING: &str = "A signature records that a person has read and accepted an item, so it needs \
                       a person's approval.";

#[derive(Deserialize)]
struct Event {
    hook_event_name: String,
    cwd: Option<PathBuf>,
    session_id: Option<String>,
    #[serde(default)]
    tool_name: Value,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    stop_hook_active: Value,
}

enum Answer {
    Context(String),
    Deny(String),
    Ask(String),
    Block(String),
}

/// `folder` stands in for a working directory that the event does not name.
pub(crate) fn answer(input: &[u8], settings: &Settings, folder: &Path) -> Option<Value> {
    let event = serde_json::from_str::<Event>(&Text::new(&String::from_utf8_lossy(input)));
    let event = event.map_err(|error| Error::Usage(format!("its input is no hook event: {error}")));
    let answered = event.and_then(|event| {
        let folder = Disk::identify(&folder.join(event.cwd.as_deref().unwrap_or(folder)));
        Ok(event.decide(settings, &folder)?.map(|answer| answer.to_json(&event.hook_event_name)))
    });
    answered.unwrap_or_else(|error| Some(failure(&error.to_string())))
}

/// Tells the user, not the agent, and blocks nothing.
pub(crate) fn failure(why: &str) -> Value {
    json!({"systemMessage": format!("flowline hook checked nothing: {}", shortened(why, 500))})
}

impl Event {
    fn decide(&self, settings: &Settings, folder: &Path) -> Result<Option<Answer>> {
        let id = self.session_id.as_deref().unwrap_or_default();
        let conversation = Conversation { settings, id, folder };
        Ok(match self.hook_event_name.as_str() {
            "SessionStart" => {
                describe(&conversation.start()?, "new", &conversation).map(Answer::Context)
            }
            "PreToolUse" | "BeforeTool" => self.before_tool(settings, folder)?,
            "PostToolUse" | "AfterTool" => {
                let report = conversation.untold_findings()?;
                describe(&report, "new", &conversation).map(Answer::Context)
            }
            "Stop" | "SubagentStop" | "AfterAgent" if self.stop_hook_active != true => {
                let report = conversation.unmended_errors()?;
                describe(&report, "remaining", &conversation).map(Answer::Block)
            }
            _ => None,
        })
    }

    fn before_tool(&self, settings: &Settings, folder: &Path) -> Result<Option<Answer>> {
        let (tool, input) = (self.tool_name.as_str().unwrap_or_default(), &self.tool_input);
        let text = |key: &str| input[key].as_str().unwrap_or_default();
        match tool {
            "Bash" | "run_shell_command" => {
                let reason = || Answer::Ask(format!("This runs `tl ratify`. {SIGNING}"));
                Ok(shell::ratifies(text("command")).then(reason))
            }
            "Agent" | "Task" => launch(settings, folder, text("subagent_type"), text("prompt")),
            _ => {
                let mut ask = None;
                for edit in edits::of_tool(tool, input) {
                    let file = folder.join(&edit.file);
                    if let Some(why) = guard::not_own(settings, folder, &file)? {
                        return Ok(Some(Answer::Deny(describe_not_own(&edit.file, why))));
                    }
                    if guard::changes_a_signature(&file, |old| edit.applied_to(old)) {
                        ask = Some(Answer::Ask(format!(
                            "This adds or alters a signature. {SIGNING}"
                        )));
                    }
                }
                Ok(ask)
            }
        }
    }
}

impl Answer {
    fn to_json(&self, event: &str) -> Value {
        let specific = |key: &str, text: &str| json!({"hookSpecificOutput": {"hookEventName": event, key: text}});
        let permission = |decision: &str, reason: &str| {
            let mut answer = specific("permissionDecisionReason", reason);
            answer["hookSpecificOutput"]["permissionDecision"] = decision.into();
            answer
        };
        let is_for_gemini = matches!(event, "BeforeTool" | "AfterAgent");
        match self {
            Self::Context(text) => specific("additionalContext", text),
            // Its hooks cannot put a question to the user.
            Self::Deny(reason) | Self::Ask(reason) | Self::Block(reason) if is_for_gemini => {
                json!({"decision": "deny", "reason": reason})
            }
            Self::Deny(reason) => permission("deny", reason),
            Self::Ask(reason) => permission("ask", reason),
            Self::Block(reason) => json!({"decision": "block", "reason": reason}),
        }
    }
}

/// `which` says how the findings were picked.
fn describe(report: &CheckReport, which: &str, conversation: &Conversation<'_>) -> Option<String> {
    let count = |severity, noun| {
        Some(report.count(severity))
            .filter(|&n| n > 0)
            .map(|n| counted(n, &format!("{which} {noun}")))
    };
    let counts: Vec<_> = count(Severity::Error, "error")
        .into_iter()
        .chain(count(Severity::Warning, "warning"))
        .collect();
    let mut text = String::new();
    if !counts.is_empty() {
        text = format!(
            "flowline finds {} that this conversation did not start with. Paths are from {}.\n{}{}",
            counts.join(" and "),
            code(&shortened(&conversation.scope().to_string_lossy(), 300)),
            quote::findings(report),
            remedy::of(report),
        );
    }
    if report.entries().count() > SURELY_SHOWN {
        text += "`flowline check --new --format short` lists all that the last commit lacks. ";
    }
    if !report.notes.is_empty() {
        let notes = report.notes.iter().take(3).map(|note| shortened(note, 300));
        text += &format!("flowline does not check everything here. {}", quote::lines(notes));
    }
    (!text.is_empty()).then(|| text.trim_end().to_owned())
}

fn describe_not_own(file: &str, why: NotOwn) -> String {
    let file = code(&shortened(file, 300));
    match why {
        NotOwn::Generated { fragment } => format!(
            "{file} is generated by beadloom, so an edit there fails its check. The project's own \
             text belongs in {}, and `flowline compose --write` then regenerates this file.",
            code(&fragment)
        ),
        NotOwn::CachedSource => format!(
            "{file} is in the cached copy of a borrowed source, which the next fetch replaces. The \
             project's own items are beside its `throughline.toml`, which also pins the source."
        ),
        NotOwn::InstalledTemplate { fragment } => format!(
            "{file} is a template of the installed beadloom, which an upgrade replaces. The \
             project's own text belongs in {}.",
            code(&fragment)
        ),
    }
}

fn launch(settings: &Settings, folder: &Path, role: &str, prompt: &str) -> Result<Option<Answer>> {
    let gaps = guard::launch_gaps(settings, folder, role, prompt)?;
    let file = gaps.file.as_deref().unwrap_or("the launched agent's file");
    let untold = gaps
        .untold
        .iter()
        .map(|duty| format!("duty {duty}: owed by this role, and {file} does not carry it"));
    let unfiled = gaps
        .only_in_prompt
        .iter()
        .map(|duty| format!("duty {duty}: marked only in this launch prompt"));
    let lines = quote::lines(untold.chain(unfiled));
    Ok((!lines.is_empty()).then(|| {
        Answer::Context(format!(
            "flowline compared this launch with the flow's duties.\n{lines}A role is told a duty on \
             every launch only if its fragment in `.beadloom/flow/roles/` has a `carries` marker, \
             and `flowline compose --write` has regenerated its file."
        ))
    }))
}
