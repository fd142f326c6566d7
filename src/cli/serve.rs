//! `porul serve`.

use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;

use porul::server::{self, Config, Server};

use super::flags::{IndexArg, RankArgs, ThreadsArg};
use super::style::say;
use super::{Outcome, Usage};

/// Serves a search page and a read-only JSON API
#[derive(clap::Args)]
#[command(after_help = "\
The server sees each new commit of `porul index` at once. /openapi.json describes the API.
The ranking flags set what a request gets when it does not say.

Examples:
  porul serve                                  # then open http://127.0.0.1:7650
  curl 'http://127.0.0.1:7650/api/search?q=kidney+tumour&limit=5'
  PORUL_TOKEN=$(openssl rand -hex 16) porul serve --host 0.0.0.0")]
pub struct Args {
    /// The port to listen on; 0 takes any free one
    #[arg(long, short, value_name = "N", default_value_t = server::DEFAULT_PORT)]
    port: u16,
    /// The address to listen on; any but loopback needs --token or --public
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = parse_host)]
    host: IpAddr,
    /// Answer only API requests that carry this bearer token; the variable keeps it out of `ps`
    #[arg(long, env = "PORUL_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Let anyone who can reach --host read the index without a token
    #[arg(long)]
    public: bool,
    /// Answer under this host name too, as behind a proxy; repeatable
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Let pages from this origin call the API, or `*` for any; repeatable
    #[arg(long, value_name = "ORIGIN")]
    cors: Vec<String>,
    #[command(flatten)]
    threads: ThreadsArg,
    #[command(flatten)]
    index: IndexArg,
    #[command(flatten)]
    rank: RankArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let config = Config {
        address: (args.host, args.port).into(),
        token: args.token,
        public: args.public,
        hosts: args.allow_host,
        origins: args.cors,
        threads: args.threads.count(),
        defaults: args.rank.options()?,
    };
    // Searches have threads of their own, and one more is enough for the sockets.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(serve(&args.index.path, config))?;
    Ok(Outcome::Done)
}

async fn serve(folder: &Path, config: Config) -> anyhow::Result<()> {
    let server = match Server::bind(folder, config).await {
        Err(server::Error::Config(message)) => return Err(Usage(message).into()),
        bound => bound?,
    };
    let stop = stop_signal()?;
    let (folder, address) = (folder.display(), server.address());
    say(format_args!("Serving {folder} at http://{address} (Ctrl-C stops it)"));
    server.run(stop).await;
    Ok(())
}

fn parse_host(text: &str) -> Result<IpAddr, &'static str> {
    if text.eq_ignore_ascii_case("localhost") {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    text.trim_matches(['[', ']'])
        .parse()
        .map_err(|_| "give an IP address, such as 127.0.0.1, ::1 or 0.0.0.0")
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
