//! Code actions.

use serde_json::json;
use tower_lsp::lsp_types::*;

use crate::ide;
use crate::lsp::commands::{APPLY_EDIT, CREATE_FILE, SHOW_CREATED};
use crate::lsp::convert::{self, Converter};
use crate::lsp::features::ActionFeatures;
use crate::lsp::session::Session;
use crate::model::{Action, Applicability, Change, Fix};

/// The kind of the code action that applies every safe fix in a file.
pub(in crate::lsp) const FIX_ALL: &str = "source.fixAll.flowline";

pub(in crate::lsp) fn code_actions(
    session: &Session,
    params: CodeActionParams,
) -> Option<CodeActionResponse> {
    let mut converter = session.converter();
    let features = session.peer.features.actions;
    let path = session.documents.path(&params.text_document.uri)?;
    let span = converter.span(&path, params.range);
    let only = params.context.only.as_deref();
    let mut actions = Vec::new();
    let mut previous_diagnostic = None;
    for (action, finding) in ide::actions(&session.world, &path, span) {
        let kind =
            if finding.is_some() { CodeActionKind::QUICKFIX } else { CodeActionKind::REFACTOR };
        if only.is_some_and(|only| !covers(only, kind.as_str())) {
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
            Action::Fix(fix) => fix_action(session, &mut converter, fix),
        };
        let diagnostic = finding.map(|finding| converter.diagnostic(&path, &finding));
        let is_first_fix = diagnostic.is_some() && diagnostic != previous_diagnostic;
        let is_preferred = is_safe && is_first_fix && offer.disabled.is_none();
        actions.push(CodeAction {
            kind: Some(kind),
            diagnostics: diagnostic.clone().map(|diagnostic| vec![diagnostic]),
            is_preferred: features.preferred.then_some(is_preferred),
            ..offer
        });
        previous_diagnostic = diagnostic;
    }
    // Editors ask for this kind by name, as on saving. It would only be noise in a menu.
    if only.is_some_and(|only| covers(only, FIX_ALL))
        && let Some(fix) = ide::fix_all(&session.world, &path)
    {
        let kind = Some(CodeActionKind::new(FIX_ALL));
        actions.push(CodeAction { kind, ..fix_action(session, &mut converter, fix) });
    }
    Some(actions.into_iter().filter_map(|action| in_known_form(action, features)).collect())
}

/// Whether a kind is one of those asked for, or lies below one.
fn covers(asked: &[CodeActionKind], kind: &str) -> bool {
    let mut rests = asked.iter().filter_map(|asked| kind.strip_prefix(asked.as_str()));
    rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The action is disabled, with the reason, if the client cannot make the fix.
fn fix_action(session: &Session, converter: &mut Converter<'_>, fix: Fix) -> CodeAction {
    let features = session.peer.features;
    let mut action = CodeAction { title: fix.title.clone(), ..Default::default() };
    let command = |name: &str, arguments| Command::new(fix.title, name.to_owned(), Some(arguments));
    let created = fix.changes.iter().find_map(|change| match change {
        Change::Create { path, text } => Some((session.documents.uri(path)?, text)),
        _ => None,
    });
    match (converter.workspace_edit(&fix.changes), created) {
        (Err(_), Some((uri, text))) if fix.changes.len() == 1 => {
            action.command = Some(command(CREATE_FILE, vec![json!(uri), json!(text)]));
        }
        (Err(reason), _) => action.disabled = Some(CodeActionDisabled { reason }),
        (Ok(edit), _) if !features.actions.literals => {
            action.command = Some(command(APPLY_EDIT, vec![json!(edit)]));
        }
        (Ok(edit), created) => {
            action.edit = Some(edit);
            let shown = created.filter(|_| features.show_document);
            action.command = shown.map(|(uri, _)| command(SHOW_CREATED, vec![json!(uri)]));
        }
    }
    action
}

/// A client that cannot show an action as disabled would offer it, and then do nothing.
fn in_known_form(action: CodeAction, features: ActionFeatures) -> Option<CodeActionOrCommand> {
    if !features.literals {
        return action.command.map(CodeActionOrCommand::Command);
    }
    (features.disabled || action.disabled.is_none()).then(|| action.into())
}
