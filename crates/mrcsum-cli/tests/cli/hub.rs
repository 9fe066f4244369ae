//! Fetching an encoder, from a stand-in for the hub on the loopback address.

use std::ops::ControlFlow;
use std::time::Duration;

use mrcsum::{ErrorKind, Event, Loader, Model};
use mrcsum_tests::{TEXT4, fixture};

use crate::Sandbox;
use crate::mock_hub::{COMMIT, Fault, Hub, TOKEN, socks_proxy};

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
        (Fault::NotFound, "404 Not Found at http://127.0.0.1"),
        (Fault::CutsOff, "model.safetensors"),
        (Fault::WrongChecksum, "checksum"),
        (Fault::Gated, "ask its authors for access"),
        (Fault::Stalls(usize::MAX), "HF_HUB_DOWNLOAD_TIMEOUT"),
        (Fault::Fails(usize::MAX), "503"),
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
    assert_eq!(requests.iter().filter(|request| request.line.starts_with("GET /store")).count(), 1);
}

#[test]
fn documents_that_failed_for_want_of_a_download_are_tried_again() {
    let (sandbox, line) = (sandbox(), "summarize c.jsonl --format json -o out --resume");
    let paper = mrcsum_tests::toy_papers(1).replace("A ", &"Long ".repeat(200));
    let article = mrcsum_tests::toy_corpus(1, 1).replace("The ", "Police said the ");
    std::fs::write(sandbox.path("c.jsonl"), [&*paper, &article, &paper].concat()).unwrap();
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

fn assert_is_cached(sandbox: &Sandbox) {
    let snapshot = sandbox.path(&format!("cache/models--example--tiny-bert/snapshots/{COMMIT}"));
    for name in ["model.safetensors", "tokenizer.json", "config.json"] {
        let expected = std::fs::read(fixture("encoders/bert").join(name)).unwrap();
        assert!(std::fs::read(snapshot.join(name)).unwrap() == expected, "{name}");
    }
    assert_eq!(snapshot.read_dir().unwrap().count(), 3);
}

#[test]
fn a_stall_and_a_passing_failure_are_tried_again() {
    for fault in [Fault::Stalls(1), Fault::Fails(2)] {
        let sandbox = sandbox();
        Hub::start(fault).run(&sandbox, "fetch m").ends(0, &["trying again"]);
        assert_is_cached(&sandbox);
    }
}

#[test]
fn the_hub_is_left_alone_for_as_long_as_it_asks() {
    let (hub, sandbox) = (Hub::start(Fault::Busy(2)), sandbox());
    hub.run(&sandbox, "fetch m").ends(0, &["trying again in 2s"]);
    let requests = hub.requests.lock().unwrap();
    assert!(requests[1].time - requests[0].time >= Duration::from_secs(2));

    let hub = Hub::start(Fault::Busy(86_400));
    hub.run(&self::sandbox(), "fetch m").ends(1, &["Rate limited"]);
    assert_eq!(hub.requests.lock().unwrap().len(), 1);
}

#[test]
fn a_renamed_private_repository_is_followed_with_the_saved_token() {
    let (hub, sandbox) = (Hub::start(Fault::Renamed), sandbox());
    hub.run(&sandbox, "fetch m").ends(1, &["ask its authors for access"]);
    std::fs::create_dir(sandbox.path("home")).unwrap();
    std::fs::write(sandbox.path("home/token"), format!("{TOKEN}\n")).unwrap();
    hub.run(&sandbox, "fetch m").ends(0, &[]);
    assert_is_cached(&sandbox);
}

#[test]
fn a_file_behind_a_redirect_on_the_same_host_is_still_checked() {
    let (hub, sandbox) = (Hub::start(Fault::RenamedAndCorrupt), sandbox());
    hub.run(&sandbox, "fetch m").ends(1, &["model.safetensors", "checksum"]);
    sandbox.pipe("summarize --model m", TEXT4).ends(1, &["HF_HUB_OFFLINE"]);
}

#[test]
fn a_repository_with_only_vocab_txt_is_fetched() {
    let (hub, sandbox) = (Hub::start(Fault::OnlyVocabulary), sandbox());
    hub.run(&sandbox, "fetch m").ends(0, &["vocab.txt"]);
    sandbox.pipe("summarize --model m", TEXT4).ends(0, &[]);
}

#[test]
fn a_socks_proxy_is_used_unless_there_is_one_for_the_scheme() {
    for has_own in [false, true] {
        let (hub, proxy, sandbox) = (Hub::start(Fault::None), Hub::start(Fault::None), sandbox());
        let (socks, tunnels) = socks_proxy(&hub);
        let mut command = hub.command(&sandbox, "fetch m");
        command
            .env("all_proxy", socks)
            .env("http_proxy", if has_own { &proxy.address } else { "" });
        crate::Output::of(command, "").ends(0, &[]);
        let [direct, proxied] = [hub, proxy].map(|one| one.requests.lock().unwrap().len());
        // The stand-ins close each connection, so every request has a tunnel of its own.
        assert_eq!(
            (direct, direct == 0, proxied > 0),
            (tunnels.try_iter().count(), has_own, has_own)
        );
    }
}

/// The library reads the environment, so this test runs itself again with its own.
#[test]
fn the_library_downloads_and_cancels_inside_a_tokio_runtime() {
    if std::env::var_os("MRCSUM_TEST_CHILD").is_none() {
        let (hub, sandbox) = (Hub::start(Fault::None), sandbox());
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        command
            .arg("inside_a_tokio_runtime")
            .env("MRCSUM_TEST_CHILD", "1")
            .current_dir(sandbox.path(""));
        for (name, value) in hub.command(&sandbox, "").get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        crate::Output::of(command, "").ends(0, &[]);
        return assert_is_cached(&sandbox);
    }
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let cancel = |event: Event<'_>| match event {
            Event::Download { file: "model.safetensors", .. } => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        // It is told first, so it can refuse before anything is fetched.
        let refuse = |event: Event<'_>| {
            assert!(matches!(event, Event::Note(note) if note.contains("example/tiny-bert")));
            ControlFlow::Break(())
        };
        assert!(Loader::new().with_progress(&refuse).load("m").is_err());
        assert_eq!(
            Loader::new().with_progress(&cancel).load("m").unwrap_err().kind(),
            ErrorKind::Cancelled
        );
        Model::load("m").unwrap();
    });
}
