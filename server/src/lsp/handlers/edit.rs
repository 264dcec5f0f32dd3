//! Code actions.

use tower_lsp::lsp_types::*;

use crate::ide;
use crate::lsp::convert;
use crate::lsp::session::Session;
use crate::model::{Action, Applicability};

/// The kind of the code action that applies every safe fix in a file.
pub(in crate::lsp) const FIX_ALL: &str = "source.fixAll.flowline";

pub(in crate::lsp) fn code_actions(
    session: &Session,
    params: CodeActionParams,
) -> Option<CodeActionResponse> {
    let mut converter = session.converter();
    let path = session.documents.path(&params.text_document.uri)?;
    let span = converter.span(&path, params.range);
    let mut actions = Vec::new();
    let mut previous_diagnostic = None;
    for (action, finding) in ide::actions(&session.world, &path, span) {
        let kind =
            if finding.is_some() { CodeActionKind::QUICKFIX } else { CodeActionKind::REFACTOR };
        if params.context.only.as_ref().is_some_and(|only| !only.contains(&kind)) {
            continue;
        }
        let is_safe =
            matches!(&action, Action::Fix(fix) if fix.applicability == Applicability::Safe);
        let offer = match action {
            Action::Run(command) => CodeAction {
                title: command.title.clone(),
                command: Some(convert::command(command)),
                ..Default::default()
            },
            Action::Fix(fix) => match converter.workspace_edit(&fix.changes) {
                Some(edit) => {
                    CodeAction { title: fix.title, edit: Some(edit), ..Default::default() }
                }
                None => continue,
            },
        };
        let diagnostic = finding.map(|finding| converter.diagnostic(&path, &finding));
        let is_first_fix = diagnostic.is_some() && diagnostic != previous_diagnostic;
        let action = CodeAction {
            kind: Some(kind),
            diagnostics: diagnostic.clone().map(|diagnostic| vec![diagnostic]),
            is_preferred: Some(is_safe && is_first_fix),
            ..offer
        };
        actions.push(action.into());
        previous_diagnostic = diagnostic;
    }
    // Editors ask for this kind by name, as on saving. It would only be noise in a menu.
    let is_asked = |asked: &CodeActionKind| {
        FIX_ALL
            .strip_prefix(asked.as_str())
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    if params.context.only.iter().flatten().any(is_asked)
        && let Some(fix) = ide::fix_all(&session.world, &path)
        && let Some(edit) = converter.workspace_edit(&fix.changes)
    {
        let (title, kind) = (fix.title, Some(CodeActionKind::new(FIX_ALL)));
        actions.push(CodeAction { title, kind, edit: Some(edit), ..Default::default() }.into());
    }
    Some(actions)
}
