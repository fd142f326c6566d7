//! Starts the real server on a free port, and speaks just enough HTTP to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::common::Sandbox;

pub struct Server {
    pub process: Child,
    /// `127.0.0.1:port`.
    pub address: String,
}

pub struct Reply {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Server {
    pub fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let mut command = sandbox.command(&[&["serve", "--port", "0"], flags].concat());
        let mut process = command.env_remove("PORUL_TOKEN").stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address =
            line.split(' ').find_map(|word| word.strip_prefix("http://")).expect(&line).into();
        Self { process, address }
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(&self.address).unwrap()
    }

    /// Sends a request such as `GET /path` with these headers, and a `Host` unless they have one.
    pub fn open(&self, request: &str, headers: &[&str]) -> TcpStream {
        let mut head = format!("{request} HTTP/1.1\r\nConnection: close\r\n");
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            head += &format!("Host: {}\r\n", self.address);
        }
        head.extend(headers.iter().flat_map(|header| [header, "\r\n"]));
        let mut stream = self.connect();
        stream.write_all((head + "\r\n").as_bytes()).unwrap();
        stream
    }

    pub fn send(&self, request: &str, headers: &[&str]) -> Reply {
        Reply::read(self.open(request, headers))
    }

    pub fn get(&self, target: &str) -> Reply {
        self.send(&format!("GET {target}"), &[])
    }

    pub fn post(&self, path: &str, media_type: &str, body: &str) -> Reply {
        let headers =
            [format!("Content-Type: {media_type}"), format!("Content-Length: {}", body.len())];
        let mut stream = self.open(&format!("POST {path}"), &[&headers[0], &headers[1]]);
        stream.write_all(body.as_bytes()).unwrap();
        Reply::read(stream)
    }

    /// The body of a request that must succeed.
    pub fn json(&self, target: &str) -> Value {
        let reply = self.get(target);
        assert_eq!(reply.status, 200, "{target}: {}", reply.body);
        reply.json()
    }

    /// One key of each item of a list in such a body.
    pub fn column(&self, target: &str, list: &str, key: &str) -> Vec<String> {
        let body = self.json(target);
        body[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item[key].as_str().unwrap().into())
            .collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

impl Reply {
    pub fn read(mut stream: impl Read) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            head: head.into(),
            body: body.into(),
        }
    }

    /// By its name in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), Some("application/json"));
        serde_json::from_str(&self.body).unwrap()
    }

    /// The message of a reply that must be an error of this status.
    pub fn error(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.body);
        self.json()["error"].as_str().unwrap().into()
    }
}

pub fn target(path: &str, parameters: &[(&str, &str)]) -> String {
    format!(
        "{path}?{}",
        form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish()
    )
}
