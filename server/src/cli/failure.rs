//! The one place where an error becomes a message and an exit code.

use std::process::ExitCode;

use super::output;
use crate::app::Error;
use crate::load;
use crate::text::Span;

/// The project's own files are at fault.
const REFUSED: u8 = 1;
/// Wrong usage, or nothing to work on.
const USAGE: u8 = 2;
/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub(super) fn report(error: &anyhow::Error) -> ExitCode {
    match error.downcast_ref::<Error>() {
        Some(Error::Refused { faults, consequence }) => {
            output::errors(faults);
            if let Some(consequence) = consequence {
                output::remark(consequence);
            }
            return REFUSED.into();
        }
        Some(Error::Cancelled) => return INTERRUPTED.into(),
        Some(Error::NotFound { message, refusals }) => {
            output::errors(refusals);
            output::error(message);
        }
        Some(Error::Ambiguous { .. }) => output::error(&format!("{error} with -C")),
        Some(Error::BadFilter { filter, span, message }) => {
            output::error(&format!("{message}\n{}", underlined(filter, *span)));
        }
        Some(Error::Usage(_)) | None => output::error(&format!("{error:#}")),
    }
    USAGE.into()
}

pub(super) fn exit_interrupted() -> ! {
    load::exit::exit(INTERRUPTED.into())
}

/// The text on one line, with carets under the span on the next.
fn underlined(text: &str, span: Span) -> String {
    let indent = Span::new(0, span.start()).of(text).chars().count();
    let width = span.of(text).chars().count().max(1);
    format!("  {}\n  {}{}", text.replace('\n', " "), " ".repeat(indent), "^".repeat(width))
}
