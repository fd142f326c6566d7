//! Whom the server answers, and how much it takes on.

use crate::client::{Reply, Server, target};
use crate::common::Sandbox;

const SEARCH: &str = "GET /api/search?q=owl";

fn start(flags: &[&str]) -> (Sandbox, Server) {
    let sandbox = Sandbox::with_titles(&["barn owl"]);
    let server = Server::start(&sandbox, flags);
    (sandbox, server)
}

#[test]
fn loopback_answers_only_under_its_own_names() {
    let (_sandbox, server) = start(&["--allow-host", "Search.Example.org"]);
    assert!(server.address.starts_with("127.0.0.1:"));
    let status = |request, host| server.send(request, &[&format!("Host: {host}")]).status;
    for host in ["localhost", "LOCALHOST:9000", "[::1]:7650", "127.0.0.1", "search.example.org:443"]
    {
        assert_eq!(status(SEARCH, host), 200, "{host}");
    }
    for host in ["example.org", "localhost.example.org", "127.0.0.1.example.org", "0.0.0.0", ""] {
        assert_eq!([status(SEARCH, host), status("GET /", host)], [403, 403], "{host}");
    }
}

#[test]
fn unsafe_or_malformed_settings_are_refused_before_listening() {
    let sandbox = Sandbox::with_titles(&["barn owl"]);
    let refusal = |flags: &[&str]| sandbox.exits(2, &[&["serve", "--port", "0"], flags].concat()).1;
    assert!(refusal(&["--host", "0.0.0.0"]).contains("--public"));
    assert!(refusal(&["--token", ""]).contains("token"));
    assert!(refusal(&["--cors", "example.org"]).contains("https://example.org"));
}

#[test]
fn a_token_guards_all_that_comes_from_the_index() {
    let (_sandbox, server) = start(&["--token", "sesame"]);
    for path in server.json("/openapi.json")["paths"].as_object().unwrap().keys() {
        assert_eq!(
            server.get(path).status,
            if path == "/api/health" { 200 } else { 401 },
            "{path}"
        );
    }
    let send = |credentials| server.send(SEARCH, &[&format!("Authorization: {credentials}")]);
    for wrong in ["Bearer sesam", "Bearer sesame2", "Bearer SESAME", "Bearer", "Basic sesame"] {
        assert_eq!(send(wrong).header("www-authenticate"), Some("Bearer"), "{wrong}");
    }
    assert_eq!(send("bearer sesame").json()["total"], 1);
    assert_eq!(server.get("/").status, 200);
}

#[test]
fn other_origins_read_only_if_named() {
    let allowed = |reply: Reply| reply.header("access-control-allow-origin").map(String::from);
    let from_app = ["Origin: https://app.example"];
    let (sandbox, closed) = start(&[]);
    assert_eq!(allowed(closed.send(SEARCH, &from_app)), None);
    assert_eq!(allowed(closed.send("OPTIONS /api/search", &from_app)), None);

    let open = Server::start(&sandbox, &["--cors", "https://app.example/", "--token", "sesame"]);
    assert_eq!(allowed(open.send(SEARCH, &from_app)).unwrap(), "https://app.example");
    assert_eq!(allowed(open.send(SEARCH, &["Origin: https://other.example"])), None);
    // A browser sends no token with its preflight.
    let preflight = open.send("OPTIONS /api/search", &from_app);
    assert_eq!(preflight.status, 204);
    assert!(preflight.header("access-control-allow-headers").unwrap().contains("authorization"));
}

#[test]
fn the_page_is_embedded_whole_under_a_strict_policy() {
    let (_sandbox, server) = start(&[]);
    for file in crate::common::repository("src/server/page").read_dir().unwrap().map(Result::unwrap)
    {
        let name = file.file_name().into_string().unwrap();
        let reply = server.get(&format!("/page/{name}").replace("page/index.html", ""));
        assert_eq!(reply.body, std::fs::read_to_string(file.path()).unwrap(), "{name}");
        let policy = reply.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    }
}

#[test]
fn a_body_past_the_limit_is_refused() {
    let (_sandbox, server) = start(&[]);
    let body = |bytes: usize| format!(r#"{{"text":"{}"}}"#, " ".repeat(bytes - 11));
    assert_eq!(server.post("/api/annotate", "application/json", &body(128 << 10)).status, 200);
    assert!(
        server
            .post("/api/annotate", "application/json", &body((128 << 10) + 1))
            .error(413)
            .contains("131072")
    );
}

#[test]
fn work_past_the_queue_gets_a_503_and_the_server_recovers() {
    let (_sandbox, server) = start(&["--threads", "1"]);
    let slow = format!(
        "GET {}",
        target("/api/annotate", &[("text", &"the bank ran a light line ".repeat(300))])
    );
    // Sent in two steps, so that all 200 requests are complete at nearly the same moment.
    let mut streams: Vec<_> = (0..200).map(|_| server.connect()).collect();
    for piece in [&format!("{slow} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"), "\r\n"] {
        streams
            .iter_mut()
            .for_each(|stream| std::io::Write::write_all(stream, piece.as_bytes()).unwrap());
    }
    let replies: Vec<_> = streams.into_iter().map(Reply::read).collect();
    assert!(replies.iter().any(|reply| reply.status == 200));
    let refused = replies.iter().find(|reply| reply.status != 200).unwrap();
    assert!(refused.error(503).contains("busy"));
    assert_eq!(refused.header("retry-after"), Some("1"));
    assert_eq!(server.send(SEARCH, &[]).json()["total"], 1);
}
