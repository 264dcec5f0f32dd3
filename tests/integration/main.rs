//! Tests that drive the real binary, as users and editors do.

mod assist;
mod baselines;
#[cfg(unix)]
mod broken_links;
mod citations;
mod clients;
mod command_line;
mod documents;
#[cfg(unix)]
mod faults;
mod fetching;
mod fixing;
mod flow;
mod flow_files;
mod hook;
mod idd;
mod layers;
mod limits;
mod load;
mod looking_up;
mod moving;
mod outline;
#[cfg(unix)]
mod probe;
#[cfg(unix)]
mod probe_editor;
mod reports;
mod review;
mod rule_pages;
mod server;
#[cfg(unix)]
mod snapshots;
mod sources;
mod support;
#[cfg(unix)]
mod tour;
mod unchecked;
mod untrusted;
