//! Code actions.

use tower_lsp::lsp_types::*;

use crate::ide;
use crate::lsp::convert::{self, Converter};
use crate::lsp::session::Session;
use crate::model::{Action, Applicability};

pub(in crate::lsp) fn code_actions(
    session: &Session,
    params: CodeActionParams,
) -> Option<CodeActionResponse> {
    let mut converter = Converter::new(session);
    let path = session.documents.path(&params.text_document.uri)?;
    let span = converter.span(&path, params.range);
    let (mut actions, mut last_mended) = (Vec::new(), None);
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
        let mended = finding.map(|finding| converter.diagnostic(&path, &finding));
        let is_preferred = Some(is_safe && mended.is_some() && mended != last_mended);
        let diagnostics = mended.clone().map(|diagnostic| vec![diagnostic]);
        actions.push(CodeAction { kind: Some(kind), diagnostics, is_preferred, ..offer }.into());
        last_mended = mended;
    }
    Some(actions)
}
