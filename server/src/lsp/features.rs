//! What the client can do, read once from its capabilities.

use tower_lsp::lsp_types::{ClientCapabilities, PositionEncodingKind, ResourceOperationKind};

use crate::text::Encoding;

#[derive(Clone, Copy, Default)]
pub(super) struct ClientFeatures {
    pub(super) utf8_positions: bool,
    pub(super) snippets: bool,
    /// A completion may have one range to insert at and another to replace.
    pub(super) insert_or_replace: bool,
    pub(super) definition_links: bool,
    /// It answers `workspace/configuration`.
    pub(super) settings_requests: bool,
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

impl ClientFeatures {
    pub(super) fn new(capabilities: ClientCapabilities) -> Self {
        let encodings = capabilities.general.and_then(|it| it.position_encodings);
        let document = capabilities.text_document.unwrap_or_default();
        let completion = document.completion.and_then(|it| it.completion_item).unwrap_or_default();
        let workspace = capabilities.workspace.unwrap_or_default();
        let edit = workspace.workspace_edit.unwrap_or_default();
        let operations = edit.resource_operations.unwrap_or_default();
        let window = capabilities.window.unwrap_or_default();
        let is_set = |flag: Option<bool>| flag == Some(true);
        Self {
            utf8_positions: encodings.is_some_and(|it| it.contains(&PositionEncodingKind::UTF8)),
            snippets: is_set(completion.snippet_support),
            insert_or_replace: is_set(completion.insert_replace_support),
            definition_links: is_set(document.definition.and_then(|it| it.link_support)),
            settings_requests: is_set(workspace.configuration),
            document_changes: is_set(edit.document_changes) || !operations.is_empty(),
            create_file: operations.contains(&ResourceOperationKind::Create),
            rename_file: operations.contains(&ResourceOperationKind::Rename),
            refresh_inlay_hints: is_set(workspace.inlay_hint.and_then(|it| it.refresh_support)),
            refresh_code_lenses: is_set(workspace.code_lens.and_then(|it| it.refresh_support)),
            refresh_semantic_tokens: is_set(
                workspace.semantic_tokens.and_then(|it| it.refresh_support),
            ),
            progress: is_set(window.work_done_progress),
            show_document: window.show_document.is_some_and(|it| it.support),
            questions: window.show_message.is_some(),
        }
    }

    /// UTF-8 needs no converting, so it is chosen whenever it is offered.
    pub(super) fn encoding(self) -> Encoding {
        if self.utf8_positions { Encoding::Utf8 } else { Encoding::Utf16 }
    }
}
