//! Converts our spans, findings and fixes to the protocol's types, and back.

mod edit;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tower_lsp::jsonrpc::{Error, ErrorCode};
use tower_lsp::lsp_types as lsp;

use super::documents::Documents;
use super::features::ClientFeatures;
use crate::model::{Command, Finding, Location, Severity};
use crate::text::{LineIndex, Position, Span};
use crate::world::World;

/// Converts places in any number of files, and reads each file once.
pub(super) struct Converter<'a> {
    world: &'a World,
    documents: &'a Documents,
    pub(super) features: ClientFeatures,
    lines: FxHashMap<PathBuf, LineIndex>,
}

impl<'a> Converter<'a> {
    pub(super) fn new(
        world: &'a World,
        documents: &'a Documents,
        features: ClientFeatures,
    ) -> Self {
        Self { world, documents, features, lines: FxHashMap::default() }
    }

    pub(super) fn lines(&mut self, path: &Path) -> &LineIndex {
        if !self.lines.contains_key(path) {
            self.lines.insert(path.to_owned(), LineIndex::new(self.world.text(path).body));
        }
        &self.lines[path]
    }

    /// The file and offset that a request is about, if the client's text of that file is known.
    pub(super) fn cursor(
        &mut self,
        at: &lsp::TextDocumentPositionParams,
    ) -> Option<(PathBuf, usize)> {
        let path = self.documents.path(&at.text_document.uri)?;
        if self.documents.out_of_step.contains(&path) {
            return None;
        }
        let offset = self.span(&path, lsp::Range::new(at.position, at.position)).start();
        Some((path, offset))
    }

    pub(super) fn span(&mut self, path: &Path, range: lsp::Range) -> Span {
        let encoding = self.features.encoding();
        let lines = self.lines(path);
        let [start, end] = positions(range).map(|position| lines.offset(position, encoding));
        Span::new(start, end)
    }

    pub(super) fn range(&mut self, path: &Path, span: Span) -> lsp::Range {
        let encoding = self.features.encoding();
        let lines = self.lines(path);
        let [start, end] =
            [span.start(), span.end()].map(|offset| lines.position(offset, encoding));
        lsp::Range::new(
            lsp::Position::new(start.line, start.character),
            lsp::Position::new(end.line, end.character),
        )
    }

    pub(super) fn location(&mut self, location: &Location) -> Option<lsp::Location> {
        Some(lsp::Location::new(
            self.documents.uri(&location.path)?,
            self.range(&location.path, location.span),
        ))
    }

    pub(super) fn diagnostic(&mut self, path: &Path, finding: &Finding) -> lsp::Diagnostic {
        let wanted = if self.features.related_information { &finding.related[..] } else { &[] };
        let relate = |(location, message): &(Location, String)| {
            Some(lsp::DiagnosticRelatedInformation {
                location: self.location(location)?,
                message: message.clone(),
            })
        };
        let related: Vec<_> = wanted.iter().filter_map(relate).collect();
        lsp::Diagnostic {
            range: self.range(path, finding.span),
            severity: Some(match finding.severity {
                Severity::Error => lsp::DiagnosticSeverity::ERROR,
                Severity::Warning => lsp::DiagnosticSeverity::WARNING,
                Severity::Information => lsp::DiagnosticSeverity::INFORMATION,
                Severity::Hint => lsp::DiagnosticSeverity::HINT,
            }),
            code: Some(lsp::NumberOrString::String(finding.rule.code.to_owned())),
            source: Some("flowline".to_owned()),
            message: finding.message.clone(),
            related_information: (!related.is_empty()).then_some(related),
            ..lsp::Diagnostic::default()
        }
    }
}

/// The earlier end comes first, whichever way the client wrote them.
pub(super) fn positions(lsp::Range { start, end }: lsp::Range) -> [Position; 2] {
    [start.min(end), start.max(end)]
        .map(|lsp::Position { line, character }| Position { line, character })
}

/// The refusal of a request that is well formed. Clients show the reason to the user.
pub(super) fn request_failed(why: impl Into<String>) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: why.into().into(), data: None }
}

pub(super) fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

pub(super) fn command(command: Command) -> lsp::Command {
    lsp::Command::new(command.title, command.name.to_owned(), Some(command.arguments))
}
