//! The skeleton that an empty composition file is offered, as a completion and as a code action.

use std::path::Path;

use crate::idd::{Form, IddFile};
use crate::model::{Completion, CompletionKind, Completions, Fix};
use crate::text::{Span, TextEdit, expanded_snippet, line_ending, with_line_ending};

const YAML: &str = "composition:
  name: ${1:name}
  intent:
    goal: \"$2\"
    success_criteria: [$3]
    scope_in: [$4]
    scope_out: [$5]
  triggers:
    - activation: ${6:on request}
      confirmation: human
  agents:
    - ref: ${7:self}
";

const MARKDOWN: &str = "# ${1:Name}

## Intent

- Goal: ${2:(none)}
- Success criteria: ${3:(none)}
- In scope: ${4:(none)}
- Out of scope: ${5:(none)}

## Trigger

${6:On request.}

## Agents

1. `${7:self}`
";

const JSON: &str = r#"{
  "intent": {"goal": "$1", "success_criteria": [$2], "scope_in": [$3], "scope_out": [$4]},
  "trigger": {"activation": "${5:on request}", "confirmation": "human"},
  "agents": [{"name": "${6:self}"}]
}
"#;

fn snippet(document: &IddFile) -> String {
    let snippet = match document.form {
        Form::Yaml => YAML,
        Form::Markdown => MARKDOWN,
        Form::Json => JSON,
    };
    with_line_ending(snippet, line_ending(&document.text))
}

/// A file that could not be read has no text either.
fn holds_only(document: &IddFile, text: &str) -> bool {
    !document.compositions.is_empty() && document.text.trim() == text
}

/// The file may hold the start of the word `composition`, which is what makes an editor ask.
pub(super) fn completion(document: &IddFile, offset: usize) -> Option<Completions> {
    let typed = document.text.get(..offset)?.trim_start();
    if !holds_only(document, typed) || !"composition".starts_with(typed) {
        return None;
    }
    let item = Completion::new(CompletionKind::Snippet, "composition")
        .with_detail("a skeleton with the required parts")
        .inserting(snippet(document));
    let span = Span::new(offset - typed.len(), offset);
    Some(Completions { span, is_rest_optional: false, items: vec![item] })
}

pub(super) fn action(document: &IddFile, path: &Path) -> Option<Fix> {
    holds_only(document, "").then(|| {
        let whole = Span::new(0, document.text.len());
        let edit = TextEdit::replace(whole, expanded_snippet(&snippet(document), ""));
        Fix::edit("Insert a composition's skeleton", path, edit)
    })
}
