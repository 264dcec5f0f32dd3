//! The language server. Only this module knows tower-lsp and tokio.
//!
//! One thread, the engine, owns the world. Handlers put edits and queries on its queue in the order
//! in which they arrive, and a separate task publishes, so that a slow client never holds it up.

mod backend;
mod background;
mod capabilities;
mod commands;
mod convert;
mod documents;
mod engine;
mod guard;
mod handlers;
mod options;
mod outbox;
mod peer;
mod previews;
mod publish;
mod session;
mod transport;

use std::io;

use tower_lsp::{LspService, Server};

use crate::load;
use crate::model::Settings;

/// Above one, cancellation works; this many handlers may wait on the engine at once.
const CONCURRENT_HANDLERS: usize = 64;

/// Serves one client on standard input and output, until it exits or hangs up.
pub(crate) fn serve(settings: Settings) -> io::Result<()> {
    load::exit::on_signal(|| exit(1));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let _context = runtime.enter();
    let (stdout, writing) = transport::stdout()?;
    runtime.block_on(async {
        let (service, socket) = LspService::build(|client| backend::Backend::new(client, settings))
            .custom_method("window/workDoneProgress/cancel", backend::Backend::cancel_progress)
            .finish();
        let server = Server::new(transport::stdin(), stdout, socket);
        server.concurrency_level(CONCURRENT_HANDLERS).serve(guard::Guard::new(service)).await;
    });
    _ = writing.join();
    exit(0)
}

/// The server's one way out, which leaves no process and no scratch file behind.
fn exit(code: i32) -> ! {
    commands::probe::clean_up();
    load::exit::prepare();
    std::process::exit(code)
}
