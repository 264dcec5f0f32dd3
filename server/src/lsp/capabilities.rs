//! What the server tells the client that it can do.

use tower_lsp::lsp_types::*;

use super::features::{ClientFeatures, TOKEN_TYPES};
use super::{commands, handlers};
use crate::text::Encoding;

pub(super) fn of_server(features: ClientFeatures) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    let commands = commands::names();
    let tokens = SemanticTokensOptions {
        legend: SemanticTokensLegend {
            token_types: TOKEN_TYPES.map(SemanticTokenType::new).into(),
            token_modifiers: vec![SemanticTokenModifier::DECLARATION],
        },
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let rename = RenameOptions {
        prepare_provider: Some(true),
        work_done_progress_options: Default::default(),
    };
    let fix_all = CodeActionKind::new(handlers::FIX_ALL);
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR, fix_all]),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(match features.encoding() {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(sync.into()),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(":=,.@/ '\"".chars().map(String::from).collect()),
            ..Default::default()
        }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        call_hierarchy_provider: Some(true.into()),
        semantic_tokens_provider: Some(tokens.into()),
        // Only a client that has declared these two features may be given their options.
        rename_provider: Some(if features.prepare_rename {
            OneOf::Right(rename)
        } else {
            OneOf::Left(true)
        }),
        code_action_provider: Some(if features.actions.literals {
            actions.into()
        } else {
            true.into()
        }),
        execute_command_provider: Some(ExecuteCommandOptions { commands, ..Default::default() }),
        ..Default::default()
    }
}
