//! Wraps every request, to log its duration and to work around faults of tower-lsp 0.20: it outlives
//! `exit`, leaves `$/` requests unanswered, cannot read all that is legal, and dies of any panic.

use std::panic::AssertUnwindSafe;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::BoxFuture;
use tower::Service;
use tower_lsp::jsonrpc::{Error, Request, Response};

use super::normalize::normalized;
use crate::load::exit::exit;
use crate::text::escape::one_line;

pub(super) struct Guard<S> {
    inner: S,
    is_shut_down: bool,
}

impl<S> Guard<S> {
    pub(super) fn new(inner: S) -> Self {
        Self { inner, is_shut_down: false }
    }
}

impl<S> Service<Request> for Guard<S>
where
    S: Service<Request, Response = Option<Response>>,
    S::Future: Send + 'static,
    S::Error: Send + 'static,
{
    type Response = Option<Response>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Self::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let id = request.id().cloned();
        match (request.method(), &id) {
            ("exit", _) => {
                // The answer to `shutdown` may still be on its way out.
                let code = i32::from(!self.is_shut_down);
                std::thread::spawn(move || {
                    std::thread::sleep(Duration::from_millis(20));
                    exit(code)
                });
                return std::future::pending().boxed();
            }
            ("shutdown", Some(_)) => self.is_shut_down = true,
            (method, Some(id)) if method.starts_with("$/") => {
                let refusal = Response::from_error(id.clone(), Error::method_not_found());
                return std::future::ready(Ok(Some(refusal))).boxed();
            }
            _ => {}
        }
        let name = log_name(&request);
        let started = Instant::now();
        let answer = AssertUnwindSafe(self.inner.call(normalized(request))).catch_unwind();
        Box::pin(async move {
            let answer = answer.await;
            if id.is_some() {
                tracing::debug!("{name} took {:.1?}", started.elapsed());
            }
            let after_panic = |id| Response::from_error(id, Error::internal_error());
            answer.unwrap_or_else(|_| Ok(id.map(after_panic)))
        })
    }
}

/// The method, and the command if it runs one. Other parameters may hold credentials.
fn log_name(request: &Request) -> String {
    match request.params().and_then(|params| params.get("command")?.as_str()) {
        Some(command) => one_line(&format!("{} {command}", request.method())),
        None => one_line(request.method()),
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    struct Faulty;

    impl Service<Request> for Faulty {
        type Response = Option<Response>;
        type Error = Infallible;
        type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

        fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
            Poll::Ready(Ok(()))
        }

        fn call(&mut self, _: Request) -> Self::Future {
            async { panic!("a fault in a handler") }.boxed()
        }
    }

    #[test]
    fn a_panic_becomes_the_answer_to_its_request() {
        let answer = Guard::new(Faulty).call(Request::build("m").id(7).finish()).now_or_never();
        assert_eq!(answer, Some(Ok(Some(Response::from_error(7.into(), Error::internal_error())))));
    }
}
