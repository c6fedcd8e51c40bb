//! HTTP, by hyper. One thread has the sockets, and others draw the pages.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rulekit::limits::REQUEST_BYTES;
use rulekit::web::Site;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

use super::network;
use super::rates::{Admitted, Rates};

/// For the head of a request, and again for its body.
const PATIENCE: Duration = Duration::from_secs(10);
/// After this a connection ends, so that one which never reads its answers is not kept for ever.
const LIFETIME: Duration = Duration::from_secs(120);
const THREADS: usize = 48;
const STACK: usize = 4 << 20;

async fn respond(site: Arc<Site>, admitted: &Admitted, request: Request<Incoming>) -> Response<Vec<u8>> {
    if !admitted.may_ask(request.method() == Method::POST) {
        return site.refuse(StatusCode::TOO_MANY_REQUESTS, "Too many requests. Wait a moment.");
    }
    let (head, body) = request.into_parts();
    let too_large = || site.refuse(StatusCode::PAYLOAD_TOO_LARGE, "The form is too large.");
    if body.size_hint().lower() > REQUEST_BYTES as u64 {
        return too_large();
    }
    let request = match timeout(PATIENCE, Limited::new(body, REQUEST_BYTES).collect()).await {
        Ok(Ok(body)) => Request::from_parts(head, body.to_bytes().to_vec()),
        Ok(Err(_)) => return too_large(),
        Err(_) => return site.refuse(StatusCode::REQUEST_TIMEOUT, "The form took too long to arrive."),
    };
    let pages = site.clone();
    let drawn = tokio::task::spawn_blocking(move || pages.respond(&request)).await;
    drawn.unwrap_or_else(|_| site.refuse(StatusCode::INTERNAL_SERVER_ERROR, "Something went wrong in rulekit."))
}

async fn converse(site: Arc<Site>, admitted: Admitted, stream: TcpStream) {
    let service = hyper::service::service_fn(|request| async {
        Ok::<_, Infallible>(respond(site.clone(), &admitted, request).await.map(|body| Full::new(Bytes::from(body))))
    });
    let _ = stream.set_nodelay(true);
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(REQUEST_BYTES);
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service));
    if timeout(LIFETIME, connection.as_mut()).await.is_err() {
        connection.as_mut().graceful_shutdown();
        drop(timeout(LIFETIME, connection).await);
    }
}

/// Serves until the process is stopped.
pub fn run(listener: std::net::TcpListener, site: Site) -> io::Result<Infallible> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(THREADS)
        .thread_stack_size(STACK)
        .build()?;
    tokio::task::LocalSet::new().block_on(&runtime, async {
        let (listener, site, rates) = (TcpListener::from_std(listener)?, Arc::new(site), Rates::default());
        loop {
            match listener.accept().await {
                Ok((stream, peer)) if network::is_near(peer.ip()) => {
                    let admitted = rates.admit(peer.ip());
                    drop(admitted.map(|admitted| tokio::task::spawn_local(converse(site.clone(), admitted, stream))));
                }
                Ok(_) => {}
                // It may be out of files for a moment.
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    })
}
