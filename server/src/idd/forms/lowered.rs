//! The result of reading a file, whatever its form.

use std::path::Path;

use super::fields::MisspeltKeys;
use crate::idd::codes;
use crate::idd::composition::Composition;
use crate::model::{Finding, Location};
use crate::text::Span;

#[derive(Default)]
pub(crate) struct Lowered {
    pub(crate) compositions: Vec<Composition>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) misspelt_keys: MisspeltKeys,
    /// Why the text does not parse. The compositions are then partial, and only editor features use
    /// them.
    pub(crate) refusal: Option<Finding>,
}

pub(super) fn second_intent(path: &Path, span: Span, first: Span) -> Finding {
    let message =
        "a composition has one intent with one goal; move this to a composition of its own";
    Finding::new(codes::MULTIPLE_INTENTS, span, message)
        .with_related(Location::new(path, first), "the first")
}

/// Makes the composition the subject of each finding that has none. Its name is known only once all
/// of it has been read.
pub(super) fn default_subjects(findings: &mut [Finding], composition: &Composition) {
    for finding in findings.iter_mut().filter(|finding| finding.subject.is_empty()) {
        finding.subject = composition.subject();
    }
}
