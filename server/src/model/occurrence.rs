//! Symbols and the places where they occur. Definition, references, highlights and rename use only
//! these.

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum SymbolKind {
    Item,
    Namespace,
    Duty,
    Role,
    Agent,
    /// A step of an IDD recipe.
    Step,
    Variable,
    /// A part of a file, which only outlines list.
    Section,
    Bead,
    /// A whole file that other text refers to, such as an IDD behaviour's file.
    File,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Symbol {
    pub(crate) kind: SymbolKind,
    /// The project or file within which the name means one thing.
    pub(crate) scope: Arc<Path>,
    pub(crate) name: SmolStr,
}

/// A definition or a use of a symbol. If several contain the cursor, the shortest one is chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Occurrence {
    pub(crate) span: Span,
    pub(crate) symbol: Symbol,
    pub(crate) is_definition: bool,
}

impl Symbol {
    pub(crate) fn new(kind: SymbolKind, scope: &Arc<Path>, name: impl Into<SmolStr>) -> Self {
        Self { kind, scope: scope.clone(), name: name.into() }
    }

    pub(crate) fn defined_at(self, span: Span) -> Occurrence {
        Occurrence { span, symbol: self, is_definition: true }
    }

    pub(crate) fn used_at(self, span: Span) -> Occurrence {
        Occurrence { span, symbol: self, is_definition: false }
    }
}
