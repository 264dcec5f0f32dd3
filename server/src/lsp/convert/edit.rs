//! Converts our changes to a workspace edit, in the richest form that the client can apply.

use std::collections::BTreeMap;
use std::path::Path;

use tower_lsp::lsp_types::*;

use super::Converter;
use crate::model::Change;

impl Converter<'_> {
    /// The error tells the user why the client cannot make one of the changes.
    pub(in crate::lsp) fn workspace_edit(
        &mut self,
        changes: &[Change],
    ) -> Result<WorkspaceEdit, String> {
        let documents = self.documents;
        let uri_of = |path: &Path| {
            documents.uri(path).ok_or_else(|| format!("{} has no URI.", path.display()))
        };
        let unable =
            |verb| Err(format!("This {verb} a file, which your editor cannot do for a server."));
        let mut created = Vec::new();
        let mut moved = Vec::new();
        for change in changes {
            if documents.out_of_step.contains(change.path()) {
                return Err(format!("Close and open {} first.", change.path().display()));
            }
            let uri = uri_of(change.path())?;
            match change {
                Change::Edit { .. } => {}
                Change::Create { .. } if self.features.create_file => {
                    let file = CreateFile { uri, options: None, annotation_id: None };
                    created.push(DocumentChangeOperation::Op(ResourceOp::Create(file)));
                }
                Change::Move { to, .. } if self.features.rename_file => {
                    let new_uri = uri_of(to)?;
                    let file =
                        RenameFile { old_uri: uri, new_uri, options: None, annotation_id: None };
                    moved.push(DocumentChangeOperation::Op(ResourceOp::Rename(file)));
                }
                Change::Create { .. } => return unable("creates"),
                Change::Move { .. } => return unable("also renames"),
            }
        }
        let edits = self.text_edits(changes).into_iter();
        let edits = edits.filter_map(|(path, edits)| Some((documents.uri(path)?, path, edits)));
        if !self.features.document_changes {
            return Ok(WorkspaceEdit::new(edits.map(|(uri, _, edits)| (uri, edits)).collect()));
        }
        let edited = edits.map(|(uri, path, edits)| {
            let version = documents.open.get(path).map(|document| document.version);
            DocumentChangeOperation::Edit(TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
                edits: edits.into_iter().map(OneOf::Left).collect(),
            })
        });
        let steps = created.into_iter().chain(edited).chain(moved).collect();
        let document_changes = Some(DocumentChanges::Operations(steps));
        Ok(WorkspaceEdit { document_changes, ..WorkspaceEdit::default() })
    }

    fn text_edits<'c>(&mut self, changes: &'c [Change]) -> BTreeMap<&'c Path, Vec<TextEdit>> {
        let mut by_path = BTreeMap::<_, Vec<_>>::new();
        for change in changes {
            let edit = match change {
                Change::Edit { path, edit } => {
                    let edit = edit.before_final_break(self.lines(path).text());
                    TextEdit::new(self.range(path, edit.span), edit.text)
                }
                // Neovim adds a blank line unless the range runs past the empty file's one line.
                Change::Create { text, .. } => TextEdit::new(
                    Range::new(Position::new(0, 0), Position::new(0, 1)),
                    text.clone(),
                ),
                Change::Move { .. } => continue,
            };
            by_path.entry(change.path()).or_default().push(edit);
        }
        by_path
    }
}
