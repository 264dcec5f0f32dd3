//! Why a use case has no result. Each front end turns these into its own kind of failure, once.

use std::fmt;

use super::refusal::Refusal;
use crate::text::{Span, listed};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) enum Error {
    /// The request cannot be carried out, or there is nothing to work on.
    Usage(String),
    /// The request names something that does not exist, unless it is in what could not be read.
    NotFound {
        message: String,
        refusals: Vec<Refusal>,
    },
    /// The request could mean any of these projects or flows.
    Ambiguous {
        noun: &'static str,
        roots: Vec<String>,
    },
    /// The request's filter is wrong at this span.
    BadFilter {
        filter: String,
        span: Span,
        message: String,
    },
    /// Faults in the project's own files stand in the way.
    Refused {
        faults: Vec<String>,
        consequence: Option<&'static str>,
    },
    Cancelled,
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    pub(super) fn refused(faults: &[impl ToString], consequence: Option<&'static str>) -> Self {
        Self::Refused { faults: faults.iter().map(ToString::to_string).collect(), consequence }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message)
            | Self::NotFound { message, .. }
            | Self::BadFilter { message, .. } => f.write_str(message),
            Self::Ambiguous { noun, roots } => {
                write!(f, "there are several {noun}s here; choose one of {}", listed(roots))
            }
            Self::Refused { faults, .. } => f.write_str(&faults.join("\n")),
            Self::Cancelled => f.write_str("it was cancelled"),
        }
    }
}

impl std::error::Error for Error {}
