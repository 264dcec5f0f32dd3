//! Tests that drive the real binary, as users and editors do.

mod flow;
mod support;
