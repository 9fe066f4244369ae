//! Stand-ins for the hub and for a proxy, on the loopback address.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;

use mrcsum_tests::{TEXT4, fixture};
use sha2::{Digest, Sha256};

use crate::{Output, Sandbox};

pub(crate) const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
pub(crate) const TOKEN: &str = "hf_made_up";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    None,
    NotFound,
    CutsOff,
    WrongChecksum,
    /// The weights are there only as shards of `pytorch_model.bin`.
    NoSafetensors,
    OnlyVocabulary,
    /// It wants [`TOKEN`].
    Gated,
    /// It has moved, and wants the token there.
    Renamed,
    RenamedAndCorrupt,
    /// This many transfers of the weights stop halfway, and stay open.
    Stalls(usize),
    /// This many are answered with an error page.
    Fails(usize),
    /// The first request is told to come back after this many seconds.
    Busy(usize),
}

pub(crate) struct Request {
    pub(crate) line: String,
    pub(crate) time: Instant,
}

/// Serves the tiny BERT, with the weights behind a redirect as on the real hub.
pub(crate) struct Hub {
    pub(crate) address: String,
    pub(crate) requests: Arc<Mutex<Vec<Request>>>,
    fault: Fault,
}

impl Hub {
    pub(crate) fn start(fault: Fault) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let hub = Self { address, requests: Arc::default(), fault };
        let requests = hub.requests.clone();
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut stream in listener.incoming().map_while(Result::ok) {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let Some(line) = head.first() else { continue };
                let mut requests = requests.lock().unwrap();
                let earlier = requests.iter().filter(|request| request.line == *line).count();
                let (status, mut body) = match fault {
                    Fault::Busy(seconds) if requests.is_empty() => {
                        (format!("429 Busy\r\nRetry-After: {seconds}"), Vec::new())
                    }
                    Fault::Fails(times) if line.starts_with("GET /store") && earlier < times => {
                        ("503 Down".into(), "<html>".into())
                    }
                    _ => answer(&head, fault),
                };
                requests.push(Request { line: line.clone(), time: Instant::now() });
                let head = format!(
                    "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                    body.len()
                );
                let stalls = matches!(fault, Fault::Stalls(times) if earlier < times);
                let stops = line.starts_with("GET /store") && (stalls || fault == Fault::CutsOff);
                body.truncate(if line.starts_with("HEAD") {
                    0
                } else if stops {
                    100
                } else {
                    usize::MAX
                });
                // A client that has cancelled is gone.
                let _ = stream.write_all(&[head.into_bytes(), body].concat());
                stalled.extend((stops && stalls).then_some(stream));
            }
        });
        hub
    }

    pub(crate) fn command(&self, sandbox: &Sandbox, line: &str) -> Command {
        let mut command = sandbox.command(line);
        let patience = if matches!(self.fault, Fault::Stalls(_)) { "1" } else { "60" };
        command
            .env("HF_ENDPOINT", &self.address)
            .env("HF_HOME", sandbox.path("home"))
            .env("HF_HUB_DOWNLOAD_TIMEOUT", patience);
        for name in ["http_proxy", "all_proxy", "no_proxy", "hf_hub_offline", "hf_token_path"] {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        command
    }

    pub(crate) fn run(&self, sandbox: &Sandbox, line: &str) -> Output {
        Output::of(self.command(sandbox, line), TEXT4)
    }
}

/// The status, with any headers, and the body.
fn answer(head: &[String], fault: Fault) -> (String, Vec<u8>) {
    let path = head[0].split(' ').nth(1).unwrap();
    let name = path.rsplit('/').next().unwrap();
    let has_token = head.iter().any(|line| line.ends_with(&format!("Bearer {TOKEN}")));
    let file = |folder: &str| match std::fs::read(fixture(folder).join(name)) {
        Ok(bytes) => ("200 OK".into(), bytes),
        Err(_) => ("404 Not Found\r\nX-Error-Code: EntryNotFound".into(), Vec::new()),
    };
    let bare = |status: &str| (status.to_owned(), Vec::new());
    match (fault, name) {
        (Fault::NotFound, _) => bare("404 Not Found\r\nX-Error-Code: RepoNotFound"),
        (Fault::Renamed | Fault::RenamedAndCorrupt, _) if path.contains("/example/") => {
            bare(&format!("307 Moved\r\nLocation: {}", path.replace("/example/", "/moved/")))
        }
        (Fault::Gated | Fault::Renamed, _) if !has_token => {
            bare("401 Unauthorized\r\nX-Error-Message: ask its authors for access")
        }
        (Fault::NoSafetensors, _) if name.contains("model") => file("layouts/torch-sharded-bf16"),
        (Fault::OnlyVocabulary, "tokenizer.json") => file("layouts"),
        (Fault::OnlyVocabulary, "vocab.txt") => {
            ("200 OK".into(), "[PAD]\n[UNK]\n[CLS]\n[SEP]\nthe\n".into())
        }
        (_, "main") => {
            ("200 OK".into(), format!(r#"{{"id": "example/tiny-bert", "sha": "{COMMIT}"}}"#).into())
        }
        (_, "model.safetensors") if path.contains(COMMIT) => {
            let tag = Sha256::digest(file("encoders/bert").1);
            bare(&format!("302 Found\r\nLocation: /store/{name}\r\nX-Linked-Etag: \"{tag:x}\""))
        }
        (Fault::WrongChecksum | Fault::RenamedAndCorrupt, "model.safetensors") => {
            let (status, mut bytes) = file("encoders/bert");
            *bytes.last_mut().unwrap() ^= 1;
            (status, bytes)
        }
        _ => file("encoders/bert"),
    }
}

/// The address of a SOCKS5 proxy that leads only to `hub`, and a message for each tunnel.
pub(crate) fn socks_proxy(hub: &Hub) -> (String, mpsc::Receiver<()>) {
    let (listener, (opened, tunnels)) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let (address, target) = (
        format!("socks5://{}", listener.local_addr().unwrap()),
        hub.address.replace("http://", ""),
    );
    std::thread::spawn(move || {
        for mut client in listener.incoming().map_while(Result::ok) {
            // The greeting offers one method, and the request is for an IPv4 address.
            for (size, reply) in [(3, &[5, 0][..]), (10, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])] {
                client.read_exact(&mut vec![0; size]).unwrap();
                client.write_all(reply).unwrap();
            }
            opened.send(()).unwrap();
            let server = TcpStream::connect(&target).unwrap();
            for (from, to) in [(&client, &server), (&server, &client)] {
                let [mut from, mut to] = [from, to].map(|stream| stream.try_clone().unwrap());
                std::thread::spawn(move || {
                    std::io::copy(&mut from, &mut to).and_then(|_| to.shutdown(Shutdown::Write))
                });
            }
        }
    });
    (address, tunnels)
}
