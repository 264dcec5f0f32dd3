//! A finding's fixes as a report shows them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::report::{CheckReport, Range};
use crate::ide;
use crate::model::{Applicability, Change, Fix, slashed};
use crate::text::{LineIndex, Span};
use crate::world::World;

#[derive(Serialize)]
pub(crate) struct FixView {
    pub(crate) title: String,
    pub(crate) applicability: Applicability,
    /// A file that does not exist yet gets one edit, with all its text.
    pub(crate) edits: Vec<EditView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) moves: Vec<MoveView>,
}

#[derive(Serialize)]
pub(crate) struct EditView {
    pub(crate) file: String,
    pub(crate) range: Range,
    pub(crate) text: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) creates: bool,
}

#[derive(Serialize)]
pub(crate) struct MoveView {
    from: String,
    to: String,
}

impl CheckReport {
    /// Gives each finding its fixes, and names their files relative to `base`.
    pub(crate) fn add_fixes(&mut self, world: &World, base: &Path) {
        let mut viewer = Viewer { world, base, lines: FxHashMap::default() };
        for file in &mut self.files {
            for entry in &mut file.entries {
                let fixes = ide::fixes(world, &entry.path, &entry.finding).into_iter();
                entry.fixes = Some(fixes.map(|fix| viewer.view(fix)).collect());
            }
        }
    }
}

struct Viewer<'a> {
    world: &'a World,
    base: &'a Path,
    lines: FxHashMap<PathBuf, LineIndex>,
}

impl Viewer<'_> {
    fn view(&mut self, Fix { title, applicability, changes }: Fix) -> FixView {
        let mut view = FixView { title, applicability, edits: Vec::new(), moves: Vec::new() };
        for change in changes {
            match change {
                Change::Edit { path, edit } => {
                    view.edits.push(self.edit(path, edit.span, edit.text))
                }
                Change::Create { path, text } => {
                    view.edits
                        .push(EditView { creates: true, ..self.edit(path, Span::default(), text) });
                }
                Change::Move { from, to } => {
                    view.moves.push(MoveView {
                        from: slashed(&from, self.base),
                        to: slashed(&to, self.base),
                    });
                }
            }
        }
        view
    }

    fn edit(&mut self, path: PathBuf, span: Span, text: String) -> EditView {
        let file = slashed(&path, self.base);
        let lines = self
            .lines
            .entry(path)
            .or_insert_with_key(|path| LineIndex::new(self.world.text(path).body));
        EditView { file, range: Range::new(lines, span), text, creates: false }
    }
}
