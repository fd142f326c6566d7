//! A read-only JSON API over one index, and the search page that uses it.
//!
//! A request passes through `connections`, then `guard`, to a handler in `api`, which reads its
//! `parameters` and makes one library call on the `engine`. `openapi.json` describes the API, and
//! `page/` holds the page's files, which `assets` embeds.

mod api;
mod assets;
mod connections;
mod engine;
mod guard;
mod options;
mod parameters;
mod reply;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

use tokio::net::TcpListener;

use crate::{index, rank};
use engine::Engine;
use guard::Guard;

/// The port that `porul serve` listens on unless told another.
pub const DEFAULT_PORT: u16 = 7650;

/// Where to listen, whom to answer, and how to search.
#[derive(Clone)]
pub struct Config {
    /// Loopback by default. Any other address needs a `token`, or `public`.
    pub address: SocketAddr,
    /// The bearer token that requests to the API must carry.
    pub token: Option<String>,
    /// Whether anyone who can reach an address other than loopback may search without a token.
    pub public: bool,
    /// The names, besides loopback's own, that a `Host` header may have on loopback.
    pub hosts: Vec<String>,
    /// The origins whose pages may read the API, or `*` for all.
    pub origins: Vec<String>,
    /// How many requests are worked on at once; 0 for one on each core.
    pub threads: usize,
    /// How to search where a request does not say.
    pub defaults: rank::Options,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(),
            token: None,
            public: false,
            hosts: Vec::new(),
            origins: Vec::new(),
            threads: 0,
            defaults: rank::Options::default(),
        }
    }
}

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The [`Config`] is unsafe or malformed.
    #[error("{0}")]
    Config(String),
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {address}: {cause}; choose another with --port or --host")]
    Listen {
        /// As it was configured.
        address: SocketAddr,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// The index could not be opened.
    #[error(transparent)]
    Index(#[from] index::Error),
}

/// A server that is listening, and answers once it is [run](Self::run). It needs a tokio runtime.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    router: axum::Router,
}

impl Server {
    /// Opens the index in this folder, and takes the address.
    pub async fn bind(folder: impl AsRef<Path>, config: Config) -> Result<Self, Error> {
        let (guard, address) = (Arc::new(Guard::new(&config)?), config.address);
        let engine = Engine::open(folder.as_ref(), config.threads, config.defaults)?;
        let refused = |cause| Error::Listen { address, cause };
        let listener = TcpListener::bind(address).await.map_err(refused)?;
        let router = api::routes(Arc::new(engine))
            .merge(assets::routes())
            .fallback(api::unknown_path)
            .method_not_allowed_fallback(api::unknown_method)
            .layer(axum::middleware::from_fn_with_state(guard, guard::check));
        Ok(Self { address: listener.local_addr().map_err(refused)?, listener, router })
    }

    /// Where it listens, with the port that the system chose if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers until `stop` completes, then lets the requests in progress finish.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        connections::serve(self.listener, self.router, stop).await;
    }
}
