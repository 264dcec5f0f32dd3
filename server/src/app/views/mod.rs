//! Read-only views of requirement graphs, in the shapes that every front end serialises.
//!
//! Users' scripts and the editor plugins rely on the fields, so a field may be added but never
//! renamed or removed. A view of a graph carries the refusals that make it incomplete.

mod code;
mod columns;
mod found;
mod item;
mod outline;
mod overview;
mod query;
mod show;
mod source;
mod trace;

pub(crate) use code::{CodePlace, Purpose};
pub(crate) use found::{FoundItem, search_workspace};
pub(crate) use item::ItemView;
pub(super) use item::resolve;
pub(crate) use outline::{Branch, BranchRequest, LinkEnd, item_at, outline};
pub(crate) use overview::{ProjectView, overview, register_items};
pub(crate) use query::{Matches, query, search};
pub(crate) use show::{ShownItem, show};
pub(crate) use source::{
    SourceDetails, SourceList, SourceView, failed_sources, is_in_source, sources,
};
pub(crate) use trace::{Direction, NodeKind, Trace, TraceLimit, TraceLink, TraceNode, TraceStep};
pub(crate) use trace::{trace, trace_at};
