//! flowline: a language server and checker for requirement graphs and agent flows.
//!
//! `docs/architecture.md` describes the layers. The binary is the product, so the library
//! exports only its entry point.

mod agent;
mod app;
mod cli;
mod flow;
mod idd;
mod ide;
mod load;
mod lsp;
mod model;
mod probe;
mod requirements;
mod syntax;
#[cfg(test)]
mod testing;
mod text;
mod world;

pub use cli::run;
