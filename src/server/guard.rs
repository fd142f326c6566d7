//! Who is answered, and the headers that keep a browser from misusing the answer.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::reply::Failure;
use super::{Config, Error, api};

/// Trusted Types make a browser refuse to read any string as markup, whatever the page's code does.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const ALWAYS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

const PREFLIGHT: [(HeaderName, &str); 3] = [
    (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
    (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type"),
    (header::ACCESS_CONTROL_MAX_AGE, "600"),
];

pub struct Guard {
    /// The names allowed besides loopback's own. Off loopback the server cannot know its names,
    /// so it checks them only if it was given some.
    hosts: Option<Vec<String>>,
    origins: Vec<String>,
    token: Option<String>,
}

impl Guard {
    pub fn new(config: &Config) -> Result<Self, Error> {
        let ip = config.address.ip();
        let is_loopback = ip.to_canonical().is_loopback();
        if !is_loopback && config.token.is_none() && !config.public {
            return Err(Error::Config(format!(
                "other machines could read the whole index at {ip}; set PORUL_TOKEN to require a token, or add --public"
            )));
        }
        let is_sendable =
            |token: &String| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        if !config.token.iter().all(is_sendable) {
            return Err(Error::Config(
                "a token is one or more ASCII letters, digits or symbols, without spaces".into(),
            ));
        }
        let host = |text: &String| {
            host_name(text).ok_or_else(|| {
                Error::Config(format!("{text:?} is not a host name, such as search.example.org"))
            })
        };
        let origin = |text: &String| {
            origin(text).ok_or_else(|| {
                Error::Config(format!(
                    "{text:?} is not an origin, such as https://example.org, or *"
                ))
            })
        };
        let hosts: Vec<_> = config.hosts.iter().map(host).collect::<Result<_, _>>()?;
        Ok(Self {
            hosts: (is_loopback || !hosts.is_empty()).then_some(hosts),
            origins: config.origins.iter().map(origin).collect::<Result<_, _>>()?,
            token: config.token.clone(),
        })
    }

    /// Any site can point its own name at 127.0.0.1, but its requests then still bear that name.
    fn knows_host(&self, headers: &HeaderMap) -> bool {
        let name = || host_name(text(headers, header::HOST)?);
        self.hosts.as_ref().is_none_or(|hosts| {
            name().is_some_and(|name| is_loopback_name(&name) || hosts.contains(&name))
        })
    }

    fn authorises(&self, request: &Request) -> bool {
        let path = request.uri().path();
        let Some(token) =
            self.token.as_ref().filter(|_| path.starts_with("/api/") && path != api::HEALTH)
        else {
            return true;
        };
        text(request.headers(), header::AUTHORIZATION)
            .and_then(|credentials| credentials.split_once(' '))
            .is_some_and(|(scheme, given)| {
                scheme.eq_ignore_ascii_case("bearer") && equal_in_constant_time(given.trim(), token)
            })
    }

    fn allowed_origin(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        let origin = headers.get(header::ORIGIN)?;
        self.origins
            .iter()
            .any(|allowed| allowed == "*" || origin == allowed)
            .then(|| origin.clone())
    }
}

/// The middleware in front of every route.
pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let origin = guard.allowed_origin(request.headers());
    let mut response = if !guard.knows_host(request.headers()) {
        let message =
            "the Host header names another server; to serve under that name, add --allow-host";
        Failure::new(StatusCode::FORBIDDEN, message).into_response()
    } else if origin.is_some() && request.method() == Method::OPTIONS {
        (StatusCode::NO_CONTENT, PREFLIGHT).into_response()
    } else if !guard.authorises(&request) {
        let message = "this server needs its token, as `Authorization: Bearer TOKEN`";
        Failure::new(StatusCode::UNAUTHORIZED, message).into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.extend(ALWAYS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    if let Some(origin) = origin {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(header::VARY, header::ORIGIN.into());
    }
    response
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Without the port, which a tunnel or a proxy may change.
fn host_name(authority: &str) -> Option<String> {
    Some(authority.parse::<Authority>().ok()?.host().to_ascii_lowercase())
}

fn is_loopback_name(name: &str) -> bool {
    let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
    address.is_ok_and(|ip| ip.to_canonical().is_loopback())
        || name == "localhost"
        || name.ends_with(".localhost")
}

/// As a browser sends it: in lower case, with no final slash and no default port.
fn origin(text: &str) -> Option<String> {
    if text == "*" {
        return Some(text.into());
    }
    let uri: Uri = text.to_ascii_lowercase().parse().ok()?;
    let (scheme, authority) = (uri.scheme_str()?, uri.authority()?);
    let authority = match (scheme, authority.port_u16()) {
        ("http", Some(80)) | ("https", Some(443)) => authority.host(),
        _ => authority.as_str(),
    };
    (uri.path() == "/").then(|| format!("{scheme}://{authority}"))
}

/// So that the time of a refusal does not tell how much of a guess was right.
fn equal_in_constant_time(a: &str, b: &str) -> bool {
    let differences =
        a.bytes().zip(b.bytes()).fold(0, |bits, (a, b)| std::hint::black_box(bits | (a ^ b)));
    a.len() == b.len() && differences == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_address_needs_a_token_or_consent() {
        let guard = |token: Option<&str>, public| {
            let address = ([0, 0, 0, 0], 80).into();
            Guard::new(&Config {
                address,
                token: token.map(String::from),
                public,
                ..Config::default()
            })
        };
        assert!(guard(None, false).is_err());
        assert!(guard(Some(""), false).is_err());
        assert!(guard(Some("secret"), false).is_ok());
        let headers =
            HeaderMap::from_iter([(header::HOST, HeaderValue::from_static("library.example"))]);
        assert!(guard(None, true).unwrap().knows_host(&headers));
    }

    #[test]
    fn origins_are_spelt_as_browsers_send_them() {
        assert_eq!(origin("HTTPS://Example.org:443/").unwrap(), "https://example.org");
        assert_eq!(origin("http://localhost:5173").unwrap(), "http://localhost:5173");
        assert_eq!(origin("example.org"), None);
        assert_eq!(origin("https://example.org/app"), None);
    }
}
