//! Why a probe ended without a verdict.

use crate::load::process::Cancelled;

#[derive(Debug)]
pub(crate) enum ProbeError {
    /// It cannot run as it was asked to, for this reason.
    Usage(String),
    Cancelled,
}

impl From<Cancelled> for ProbeError {
    fn from(Cancelled: Cancelled) -> Self {
        Self::Cancelled
    }
}
