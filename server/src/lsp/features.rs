//! What the client can do, read once from its capabilities.
//!
//! They are read as plain JSON. Many are open sets, and a value that we do not know is no fault.

use serde_json::Value;

use crate::text::Encoding;

/// The types of semantic token that the server uses.
pub(super) const TOKEN_TYPES: [&str; 5] =
    ["keyword", "namespace", "type", "function", "enumMember"];

#[derive(Clone, Copy, Default)]
pub(super) struct ClientFeatures {
    pub(super) utf8_positions: bool,
    pub(super) markdown_hovers: bool,
    pub(super) definition_links: bool,
    pub(super) related_information: bool,
    pub(super) diagnostic_versions: bool,
    pub(super) prepare_rename: bool,
    pub(super) completion: CompletionFeatures,
    pub(super) actions: ActionFeatures,
    pub(super) document_symbol_kinds: Kinds,
    pub(super) workspace_symbol_kinds: Kinds,
    /// For each of `TOKEN_TYPES`, whether the client lists types and leaves that one out.
    pub(super) unknown_tokens: [bool; TOKEN_TYPES.len()],
    /// It answers `workspace/configuration`.
    pub(super) settings_requests: bool,
    /// It watches files when it is asked to.
    pub(super) watches_files: bool,
    /// It answers `workspace/applyEdit`.
    pub(super) apply_edit: bool,
    /// A workspace edit may be a list of operations, with versions.
    pub(super) document_changes: bool,
    pub(super) create_file: bool,
    pub(super) rename_file: bool,
    pub(super) refresh_inlay_hints: bool,
    pub(super) refresh_code_lenses: bool,
    pub(super) refresh_semantic_tokens: bool,
    pub(super) progress: bool,
    pub(super) show_document: bool,
    /// It shows a message with buttons.
    pub(super) questions: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct CompletionFeatures {
    pub(super) snippets: bool,
    /// A completion may have one range to insert at and another to replace.
    pub(super) insert_or_replace: bool,
    pub(super) markdown: bool,
    pub(super) label_details: bool,
    /// A completion may ask that its later lines be indented.
    pub(super) adjust_indentation: bool,
    /// A completion may ask that its later lines be left as they are.
    pub(super) as_is: bool,
    /// The later lines of a completion that asks for neither are indented.
    pub(super) indents_by_default: bool,
    pub(super) kinds: Kinds,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ActionFeatures {
    /// Without this, a code action can only be a command.
    pub(super) literals: bool,
    /// It shows why an action cannot be taken.
    pub(super) disabled: bool,
    pub(super) preferred: bool,
}

/// The kinds of symbol or of completion that a client has listed, as a bit for each number.
#[derive(Clone, Copy, Default)]
pub(super) struct Kinds(u64);

impl Kinds {
    /// `basic` must be from the protocol's first version, which every client knows.
    pub(super) fn choose<K: serde::Serialize>(self, wanted: K, basic: K) -> K {
        let number = serde_json::to_value(&wanted).unwrap_or_default();
        if self.0 & bit(&number) == 0 { basic } else { wanted }
    }
}

fn bit(number: &Value) -> u64 {
    number.as_u64().filter(|&number| number < 64).map_or(0, |number| 1 << number)
}

impl ClientFeatures {
    pub(super) fn new(capabilities: &Value) -> Self {
        let [general, document, workspace, window] =
            ["general", "textDocument", "workspace", "window"].map(|key| &capabilities[key]);
        let edit = &workspace["workspaceEdit"];
        let operations = &edit["resourceOperations"];
        let tokens = &document["semanticTokens"]["tokenTypes"];
        Self {
            utf8_positions: lists(&general["positionEncodings"], "utf-8"),
            markdown_hovers: prefers_markdown(&document["hover"]["contentFormat"]),
            definition_links: document["definition"]["linkSupport"] == true,
            related_information: document["publishDiagnostics"]["relatedInformation"] == true,
            diagnostic_versions: document["publishDiagnostics"]["versionSupport"] == true,
            prepare_rename: document["rename"]["prepareSupport"] == true,
            completion: CompletionFeatures::new(&document["completion"]),
            actions: ActionFeatures::new(&document["codeAction"]),
            document_symbol_kinds: kinds(&document["documentSymbol"]["symbolKind"]),
            workspace_symbol_kinds: kinds(&workspace["symbol"]["symbolKind"]),
            unknown_tokens: TOKEN_TYPES.map(|kind| tokens.is_array() && !lists(tokens, kind)),
            settings_requests: workspace["configuration"] == true,
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            apply_edit: workspace["applyEdit"] == true,
            document_changes: edit["documentChanges"] == true || entries(operations).count() > 0,
            create_file: lists(operations, "create"),
            rename_file: lists(operations, "rename"),
            refresh_inlay_hints: workspace["inlayHint"]["refreshSupport"] == true,
            refresh_code_lenses: workspace["codeLens"]["refreshSupport"] == true,
            refresh_semantic_tokens: workspace["semanticTokens"]["refreshSupport"] == true,
            progress: window["workDoneProgress"] == true,
            show_document: window["showDocument"]["support"] == true,
            questions: window["showMessage"].is_object(),
        }
    }

    /// UTF-8 needs no converting, so it is chosen whenever it is offered.
    pub(super) fn encoding(self) -> Encoding {
        if self.utf8_positions { Encoding::Utf8 } else { Encoding::Utf16 }
    }
}

impl CompletionFeatures {
    fn new(completion: &Value) -> Self {
        const AS_IS: u8 = 1;
        const ADJUST_INDENTATION: u8 = 2;
        let item = &completion["completionItem"];
        let modes = &item["insertTextModeSupport"]["valueSet"];
        Self {
            snippets: item["snippetSupport"] == true,
            insert_or_replace: item["insertReplaceSupport"] == true,
            markdown: prefers_markdown(&item["documentationFormat"]),
            label_details: item["labelDetailsSupport"] == true,
            adjust_indentation: lists(modes, ADJUST_INDENTATION),
            as_is: lists(modes, AS_IS),
            indents_by_default: completion["insertTextMode"] == ADJUST_INDENTATION,
            kinds: kinds(&completion["completionItemKind"]),
        }
    }
}

impl ActionFeatures {
    fn new(action: &Value) -> Self {
        Self {
            literals: action["codeActionLiteralSupport"].is_object(),
            disabled: action["disabledSupport"] == true,
            // Scripts read this mark without declaring it, and to ignore it harms no client.
            preferred: action["isPreferredSupport"] != false,
        }
    }
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn lists<T>(list: &Value, wanted: T) -> bool
where
    Value: PartialEq<T>,
{
    entries(list).any(|entry| *entry == wanted)
}

fn kinds(capability: &Value) -> Kinds {
    Kinds(entries(&capability["valueSet"]).fold(0, |bits, number| bits | bit(number)))
}

/// The formats are listed in the order of the client's preference.
fn prefers_markdown(formats: &Value) -> bool {
    let known = entries(formats).find(|&format| format == "markdown" || format == "plaintext");
    known.is_some_and(|format| format == "markdown")
}
