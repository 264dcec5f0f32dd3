//! Mends three faults of tower-lsp 0.20: it outlives `exit`, refuses a `shutdown` that has
//! parameters, and dies of a panic in any handler.

use std::panic::AssertUnwindSafe;
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::BoxFuture;
use tower::Service;
use tower_lsp::jsonrpc::{Error, Request, Response};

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

    fn call(&mut self, mut request: Request) -> Self::Future {
        let id = request.id().cloned();
        match (request.method(), &id) {
            ("exit", _) => {
                // The answer to `shutdown` may still be on its way out.
                let code = i32::from(!self.is_shut_down);
                std::thread::spawn(move || {
                    std::thread::sleep(std::time::Duration::from_millis(20));
                    super::exit(code)
                });
                return std::future::pending().boxed();
            }
            ("shutdown", Some(id)) => {
                self.is_shut_down = true;
                request = Request::build("shutdown").id(id.clone()).finish();
            }
            _ => {}
        }
        let failed = move |_| Ok(id.map(|id| Response::from_error(id, Error::internal_error())));
        AssertUnwindSafe(self.inner.call(request))
            .catch_unwind()
            .map(|answer| answer.unwrap_or_else(failed))
            .boxed()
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
