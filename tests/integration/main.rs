//! Tests that drive the real binary, as users and editors do.

mod command_line;
mod fetching;
mod flow;
mod flow_files;
mod idd;
mod layers;
#[cfg(unix)]
mod probe;
#[cfg(unix)]
mod probe_editor;
mod rule_pages;
mod server;
mod support;
