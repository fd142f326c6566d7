//! Downloads from the Hugging Face Hub, into the cache that its Python client uses.
//!
//! In a model's folder there, `refs/main` names a commit, `snapshots/COMMIT/` holds its files, and
//! `.no_exist/COMMIT/` records those that it lacks. So a cached model needs no request at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use super::{Error, Result};

/// How long the Hub may stay silent.
const PATIENCE: Duration = Duration::from_secs(30);

/// How far the download of one file has come.
#[derive(Clone, Copy, Debug)]
pub struct Download<'a> {
    /// The file's name within the model.
    pub file: &'a str,
    /// The bytes received.
    pub received: u64,
    /// Its size, if the Hub says.
    pub total: Option<u64>,
}

/// One commit of one model.
pub struct Repository<'a> {
    name: String,
    endpoint: String,
    folder: PathBuf,
    commit: String,
    agent: Agent,
    progress: &'a dyn Fn(Download),
}

/// Whether this can be an owner, a model or a folder on the Hub, and so is safe in paths and URLs.
pub fn is_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    !name.is_empty() && !name.starts_with('.') && name.chars().all(is_allowed)
}

impl<'a> Repository<'a> {
    /// The commit that is in the cache or, failing that, the latest.
    pub fn open(owner: &str, model: &str, progress: &'a dyn Fn(Download)) -> Result<Self> {
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let folder = cache().join(format!("models--{owner}--{model}"));
        let reference = folder.join("refs/main");
        let mut repository = Self {
            name: format!("{owner}/{model}"),
            endpoint: endpoint.trim_end_matches('/').into(),
            commit: fs::read_to_string(&reference).unwrap_or_default(),
            folder,
            agent: agent(),
            progress,
        };
        if !is_name(&repository.commit) {
            repository.commit = repository.latest_commit()?;
            write(&reference, &repository.commit)?;
        }
        Ok(repository)
    }

    /// The path of a file in the cache, or `None` if the model has no such file.
    pub fn get(&self, file: &str) -> Result<Option<PathBuf>> {
        let [path, absence] = ["snapshots", ".no_exist"]
            .map(|part| self.folder.join(part).join(&self.commit).join(file));
        if !path.exists() && !absence.exists() {
            match self.call(self.agent.get(self.url(&self.commit, file)), file)? {
                Some(response) => self.save(response, file, &path)?,
                None => write(&absence, "")?,
            }
        }
        Ok(path.exists().then_some(path))
    }

    fn latest_commit(&self) -> Result<String> {
        let file = "config.json";
        // The Hub names the commit as it redirects to storage, and that header may not be repeated.
        // A renamed model takes a redirect before that.
        for redirects in 0..3 {
            let request = self.agent.head(self.url("main", file)).config();
            let request = request.max_redirects(redirects).max_redirects_will_error(false);
            let response = self.call(request.build(), file)?.ok_or_else(|| self.unknown())?;
            let commit = response.headers().get("x-repo-commit");
            let commit = commit.and_then(|commit| commit.to_str().ok());
            if let Some(commit) = commit.filter(|commit| is_name(commit)) {
                return Ok(commit.into());
            }
        }
        Err(self.failed(file, "the answer is not from a model hub"))
    }

    /// `None` if there is no such file.
    fn call(
        &self,
        mut request: RequestBuilder<WithoutBody>,
        file: &str,
    ) -> Result<Option<Response<Body>>> {
        if is_offline() {
            return Err(Error::Offline {
                name: self.name.clone(),
                file: file.into(),
                cache: cache(),
            });
        }
        if let Some(token) = variable("HF_TOKEN") {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        match request.call() {
            Ok(response) => Ok(Some(response)),
            Err(ureq::Error::StatusCode(404)) => Ok(None),
            // The Hub does not tell strangers whether a model is private or absent.
            Err(ureq::Error::StatusCode(401 | 403)) => Err(self.unknown()),
            Err(error) => Err(self.failed(file, error)),
        }
    }

    /// The file gets its name only when whole. A lock keeps two processes from writing it at once.
    fn save(&self, response: Response<Body>, file: &str, path: &Path) -> Result<()> {
        let unwritable = |cause| unwritable(path, cause);
        let partial = path.with_added_extension("incomplete");
        let mut out = open(&partial).map_err(unwritable)?;
        out.lock().map_err(unwritable)?;
        if path.exists() {
            return Ok(());
        }
        out.set_len(0).map_err(unwritable)?;
        let mut download = Download { file, received: 0, total: response.body().content_length() };
        let (mut body, mut buffer) = (response.into_body().into_reader(), vec![0; 64 << 10]);
        loop {
            let length = body.read(&mut buffer);
            let length = length.map_err(|error| self.failed(file, error))?;
            if length == 0 {
                break;
            }
            out.write_all(&buffer[..length]).map_err(unwritable)?;
            download.received += length as u64;
            (self.progress)(download);
        }
        let saved = out.sync_all().and_then(|()| fs::rename(&partial, path));
        saved.map_err(unwritable)
    }

    fn url(&self, revision: &str, file: &str) -> String {
        format!("{}/{}/resolve/{revision}/{file}", self.endpoint, self.name)
    }

    fn failed(&self, file: &str, cause: impl ToString) -> Error {
        Error::Download {
            name: self.name.clone(),
            file: file.into(),
            endpoint: self.endpoint.clone(),
            cause: cause.to_string(),
        }
    }

    fn unknown(&self) -> Error {
        Error::Unknown { name: self.name.clone(), endpoint: self.endpoint.clone() }
    }
}

fn agent() -> Agent {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but its successor is a large C build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider.into());
    Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("porul/", env!("CARGO_PKG_VERSION")))
        .redirect_auth_headers(ureq::config::RedirectAuthHeaders::SameHost)
        .timeout_resolve(Some(PATIENCE))
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE))
        .build()
        .into()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_offline() -> bool {
    let is_true = |value: String| ["1", "on", "true", "yes"].contains(&&*value.to_lowercase());
    variable("HF_HUB_OFFLINE").is_some_and(is_true)
}

fn cache() -> PathBuf {
    let under = |name, rest| variable(name).map(|folder| Path::new(&folder).join(rest));
    let home = || std::env::home_dir().unwrap_or_default();
    variable("HF_HUB_CACHE")
        .map(PathBuf::from)
        .or_else(|| under("HF_HOME", "hub"))
        .or_else(|| under("XDG_CACHE_HOME", "huggingface/hub"))
        .unwrap_or_else(|| home().join(".cache/huggingface/hub"))
}

/// Opens a file for writing without emptying it, as another process may be using it.
fn open(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = File::options();
    options.write(true).create(true).truncate(false).open(path)
}

fn write(path: &Path, text: &str) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = written.and_then(|()| fs::write(path, text));
    written.map_err(|cause| unwritable(path, cause))
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    let path = path.into();
    Error::Cache { path, cause }
}
