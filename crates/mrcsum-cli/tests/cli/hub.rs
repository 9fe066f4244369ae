//! Fetching an encoder, from a stand-in for the hub on the loopback address.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use mrcsum_tests::{TEXT4, fixture};

use crate::{Output, Sandbox};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    NotFound,
    CutsOff,
    WrongChecksum,
    /// The weights are there only as shards of `pytorch_model.bin`.
    NoSafetensors,
}

/// Serves the tiny BERT, with the weights behind a redirect as on the real hub.
struct Hub {
    address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Hub {
    fn start(fault: Fault) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Self {
            address: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = hub.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map_while(Result::ok).take(50) {
                let head: Vec<String> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                requests.lock().unwrap().push(head[0].clone());
                stream.write_all(&answer(&head[0], fault)).unwrap();
            }
        });
        hub
    }

    fn run(&self, sandbox: &Sandbox, line: &str) -> Output {
        let mut command = sandbox.command(line);
        command
            .env("HF_ENDPOINT", &self.address)
            .env("NO_PROXY", "127.0.0.1")
            .env_remove("HF_HUB_OFFLINE");
        Output::of(command, TEXT4)
    }
}

fn answer(request: &str, fault: Fault) -> Vec<u8> {
    let path = request.split(' ').nth(1).unwrap();
    let name = path.rsplit('/').next().unwrap();
    let (status, mut body) = match name {
        _ if fault == Fault::NotFound => ("404 Not Found".into(), Vec::new()),
        _ if fault == Fault::NoSafetensors && name.contains("model") => {
            let file = std::fs::read(fixture("layouts/torch-sharded-bf16").join(name));
            file.map_or(("404 Not Found".into(), Vec::new()), |file| ("200 OK".into(), file))
        }
        "main" => ("200 OK".into(), format!("{{\"sha\": \"{COMMIT}\"}}").into_bytes()),
        "model.safetensors" if path.contains(COMMIT) => {
            let tag = if fault == Fault::WrongChecksum { "0".repeat(64) } else { "none".into() };
            (
                format!("302 Found\r\nLocation: /store/{name}\r\nX-Linked-Etag: \"{tag}\""),
                Vec::new(),
            )
        }
        _ => ("200 OK".into(), std::fs::read(fixture("encoders/bert").join(name)).unwrap()),
    };
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    if request.starts_with("HEAD") || fault == Fault::CutsOff && path.starts_with("/store") {
        body.truncate(if request.starts_with("HEAD") { 0 } else { 100 });
    }
    [head.into_bytes(), body].concat()
}

/// A working folder with the stored model in `m`. It names its encoder by a hub id.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    std::fs::create_dir(sandbox.path("m")).unwrap();
    for file in fixture("stored/v1/model").read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), sandbox.path("m").join(file.file_name())).unwrap();
    }
    sandbox
}

#[test]
fn an_encoder_is_downloaded_once_and_then_needs_no_network() {
    let (hub, sandbox) = (Hub::start(Fault::None), sandbox());
    let first =
        hub.run(&sandbox, "summarize --model m").ends(0, &["downloading model.safetensors"]);
    assert!(
        sandbox
            .path(&format!("cache/models--example--tiny-bert/snapshots/{COMMIT}/config.json"))
            .is_file()
    );
    hub.requests.lock().unwrap().clear();
    assert_eq!(hub.run(&sandbox, "summarize --model m").ends(0, &[]).out, first.out);
    assert_eq!(hub.requests.lock().unwrap().len(), 0);
    assert_eq!(sandbox.pipe("summarize --model m", TEXT4).ends(0, &[]).out, first.out);
}

#[test]
fn fetch_writes_a_folder_for_use_offline() {
    let (hub, sandbox) = (Hub::start(Fault::None), sandbox());
    assert_eq!(
        hub.run(&sandbox, "fetch m lite --output encoder").ends(0, &["lite needs no download"]).out,
        "encoder\n"
    );
    std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
    sandbox.pipe("summarize --model m --encoder encoder", TEXT4).ends(0, &[]);
    // The folder's own config.json is not the encoder's, and must stay.
    hub.run(&sandbox, "fetch m --output m").ends(0, &[]);
    std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
    assert!(sandbox.path("m/tiny-bert/config.json").is_file());
    sandbox.pipe("summarize --model m --encoder m", TEXT4).ends(0, &[]);
}

#[test]
fn an_old_sharded_checkpoint_is_fetched_whole() {
    let (hub, sandbox) = (Hub::start(Fault::NoSafetensors), sandbox());
    hub.run(&sandbox, "fetch m --output encoder")
        .ends(0, &["pytorch_model-1.bin", "pytorch_model-2.bin"]);
    sandbox.pipe("summarize --model m", TEXT4).ends(0, &[]);
    sandbox.pipe("summarize --model m --encoder encoder --int8", TEXT4).ends(0, &[]);
}

#[test]
fn a_failed_download_says_why_and_leaves_no_bad_file() {
    for (fault, cause) in [
        (Fault::NotFound, "404"),
        (Fault::CutsOff, "model.safetensors"),
        (Fault::WrongChecksum, "checksum"),
    ] {
        let sandbox = sandbox();
        Hub::start(fault)
            .run(&sandbox, "summarize --model m")
            .ends(1, &["example/tiny-bert", cause, "--model lite"]);
        Hub::start(Fault::None).run(&sandbox, "summarize --model m").ends(0, &[]);
    }
}

#[test]
fn offline_without_a_cache_names_the_way_out() {
    Sandbox::new(&[])
        .pipe("summarize", TEXT4)
        .ends(1, &["all-MiniLM-L6-v2", "HF_HUB_OFFLINE", "--model lite"]);
}

#[test]
fn processes_that_share_a_cold_cache_download_once() {
    let (hub, sandbox) = (Hub::start(Fault::None), sandbox());
    let outputs = std::thread::scope(|scope| {
        let runs = [(); 3].map(|()| scope.spawn(|| hub.run(&sandbox, "summarize --model m")));
        runs.map(|run| run.join().unwrap().ends(0, &[]).out)
    });
    assert!(outputs.iter().all(|out| !out.is_empty() && *out == outputs[0]));
    let requests = hub.requests.lock().unwrap();
    assert_eq!(requests.iter().filter(|request| request.starts_with("GET /store")).count(), 1);
}

#[test]
fn documents_that_failed_for_want_of_a_download_are_tried_again() {
    let (sandbox, line) = (sandbox(), "summarize c.jsonl --format json -o out --resume");
    let paper = mrcsum_tests::toy_papers(1).replace("A ", &"Long ".repeat(200));
    std::fs::write(
        sandbox.path("c.jsonl"),
        [&*paper, &mrcsum_tests::toy_corpus(1, 1), &paper].concat(),
    )
    .unwrap();
    sandbox.run(line).ends(1, &["HF_HUB_OFFLINE", "2 done, 1 failed"]);
    Hub::start(Fault::NotFound).run(&sandbox, line).ends(1, &["404", "2 done, 1 failed"]);
    assert_eq!(sandbox.read("out").lines().count(), 2);
}

#[test]
fn a_cache_with_cut_off_files_heals() {
    let (hub, sandbox) = (Hub::start(Fault::None), sandbox());
    let whole = hub.run(&sandbox, "summarize --model m").out;
    let snapshot = sandbox.path(&format!("cache/models--example--tiny-bert/snapshots/{COMMIT}"));
    for name in ["model.safetensors", "tokenizer.json", "config.json"] {
        let (path, leftover) = (snapshot.join(name), snapshot.join("killed.1-0.partial"));
        std::fs::write(&path, &std::fs::read(&path).unwrap()[..40]).unwrap();
        std::fs::write(&leftover, "half").unwrap();
        assert_eq!(hub.run(&sandbox, "summarize --model m").ends(0, &[name]).out, whole);
        assert!(!leftover.exists());
    }
}
