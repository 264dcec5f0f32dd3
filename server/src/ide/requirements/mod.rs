//! Editor features for requirement graphs.

mod hover;

pub(super) use hover::hover;
