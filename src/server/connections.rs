//! Accepts connections. `axum::serve` would bound neither their number nor their silence.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1::Builder;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};

use super::reply::Failure;

/// Half of the usual limit on open files.
const MAX_CONNECTIONS: usize = 512;
/// The request line and the headers together.
const MAX_HEAD_BYTES: usize = 128 << 10;
/// How long a connection may stay idle, or take over a request's head.
const PATIENCE: Duration = Duration::from_secs(30);
/// The same, for a connection past [`MAX_CONNECTIONS`].
const PATIENCE_WHEN_FULL: Duration = Duration::from_secs(1);
/// How long requests in progress have to finish when the server stops.
const GRACE: Duration = Duration::from_secs(5);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(20);

pub async fn serve(listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let refusal = Router::new().fallback(async || Failure::overloaded());
    let stopping = watch::Sender::new(());
    let mut stop = pin!(stop);
    loop {
        let stream = tokio::select! {
            stream = accept(&listener) => stream,
            () = &mut stop => break,
        };
        let place = places.clone().try_acquire_owned().ok();
        let (router, patience) = match place {
            Some(_) => (router.clone(), PATIENCE),
            None => (refusal.clone(), PATIENCE_WHEN_FULL),
        };
        let connection = Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_buf_size(MAX_HEAD_BYTES)
            .keep_alive(place.is_some())
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
        let mut stopping = stopping.subscribe();
        tokio::spawn(async move {
            // An error here is the client's, and ends only its own connection.
            let (_place, mut connection) = (place, pin!(connection));
            tokio::select! {
                _ = connection.as_mut() => return,
                _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
            }
            connection.await.ok();
        });
    }
    drop(listener);
    stopping.send_replace(());
    timeout(GRACE, stopping.closed()).await.ok();
}

async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                stream.set_nodelay(true).ok();
                return stream;
            }
            // Most likely the process is out of files, until some connection closes.
            Err(_) => sleep(PAUSE_AFTER_ERROR).await,
        }
    }
}
