//! The language server. Only this module knows tower-lsp and tokio.
//!
//! One thread, the engine, owns the session and its world. Handlers put edits and queries on its
//! queue in the order in which they arrive. A separate task sends diagnostics, so that a slow client
//! never holds up the engine.

mod backend;
mod capabilities;
mod commands;
mod convert;
mod documents;
mod engine;
mod features;
mod guard;
mod handlers;
mod normalize;
mod options;
mod peer;
mod previews;
mod protocol;
mod publish;
mod session;
mod tags;
mod transport;

use std::convert::Infallible;
use std::io;

use tower_lsp::{LspService, Server};

use self::backend::Backend;
use crate::load::exit::{exit, on_signal};
use crate::model::Settings;

/// How many handlers may wait for the engine at once. Cancellation needs more than one.
const CONCURRENT_HANDLERS: usize = 64;

/// Serves one client on standard input and output, and ends the process when it exits or hangs up.
pub(crate) fn serve(settings: Settings) -> io::Result<Infallible> {
    on_signal(|| exit(1));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let _context = runtime.enter();
    let (stdout, writing) = transport::stdout()?;
    runtime.block_on(async {
        let (service, socket) = LspService::build(|client| Backend::new(client, settings))
            .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
            .custom_method("flowline/whenIdle", Backend::when_idle)
            .custom_method(normalize::LOST_CHANGE, Backend::lost_change)
            .finish();
        let server = Server::new(transport::stdin(), stdout, socket);
        server.concurrency_level(CONCURRENT_HANDLERS).serve(guard::Guard::new(service)).await;
    });
    _ = writing.join();
    exit(0)
}
