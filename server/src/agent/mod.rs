//! The front ends for coding agents: a hook, and an MCP server.
//!
//! Their reader has little room, and may take any text for an instruction. So they state facts and
//! give no orders, and all that comes from a user's files goes through `quote`.

pub(crate) mod hook;
pub(crate) mod mcp;
mod quote;
mod remedy;
