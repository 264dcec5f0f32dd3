//! The keys and fixed values of the YAML and JSON forms.

use crate::idd::composition::Form;

pub(crate) const CONFIRMATIONS: [&str; 3] = ["auto", "human", "none"];

/// The usual keys of the mappings under a key, for suggestions and completion.
pub(crate) fn keys_under(parent: &str, form: Form) -> &'static [&'static str] {
    match (parent, form) {
        ("composition", Form::Json) => {
            &["intent", "trigger", "agents", "context", "behaviors", "raw_input", "confidence"]
        }
        ("composition", _) => &[
            "name",
            "version",
            "intent",
            "triggers",
            "agents",
            "context",
            "context_flows",
            "behaviors",
            "sequence",
            "confidence",
        ],
        ("intent", _) => {
            &["name", "goal", "success_criteria", "scope_in", "scope_out", "values", "confidence"]
        }
        ("trigger" | "triggers", _) => {
            &["activation", "condition", "pre_conditions", "confirmation", "confidence"]
        }
        ("agents", Form::Json) => &["name", "role", "instruction"],
        ("agents", _) => &[
            "ref",
            "as",
            "role",
            "instruction",
            "context",
            "needs",
            "scope",
            "inputs",
            "outputs",
            "confidence",
        ],
        ("context", _) => &["auto_detected", "provided", "to_discover"],
        ("context_flows", _) => &["from", "to"],
        ("behaviors", Form::Json) => &["name"],
        ("behaviors", _) => &["composition", "role_specific", "agent_specific"],
        ("sequence", _) => &["parallel", "after"],
        _ => &[],
    }
}

/// The usual spelling of a key that has two.
pub(super) fn usual_spelling(key: &str) -> &str {
    match key {
        "objective" => "goal",
        "trigger" => "triggers",
        _ => key,
    }
}
