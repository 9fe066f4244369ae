//! The command line's contract, tested on the built binary.

mod corpora;
mod hub;
mod layouts;
mod mock_hub;
mod nothing_lost;
mod own_model;
mod questions;
mod summarize;
mod tools;

use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::Value;

/// A working folder, in which the binary has an empty hub cache and no network.
struct Sandbox(tempfile::TempDir);

struct Output {
    status: i32,
    out: String,
    err: String,
}

impl Sandbox {
    fn new(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| std::fs::write(sandbox.path(name), text).unwrap());
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_mrcsum"));
        command.current_dir(self.0.path()).args(line.split(' '));
        command
            .env("HF_HUB_CACHE", self.path("cache"))
            .env("HF_HUB_OFFLINE", "1")
            .env_remove("HF_TOKEN");
        command
    }

    fn run(&self, line: &str) -> Output {
        self.pipe(line, "")
    }

    fn pipe(&self, line: &str, input: &str) -> Output {
        Output::of(self.command(line), input)
    }
}

impl Output {
    fn of(command: std::process::Command, input: &str) -> Self {
        let output = Command::from_std(command).write_stdin(input).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    fn ends(self, status: i32, messages: &[&str]) -> Self {
        assert_eq!(self.status, status, "{}", self.err);
        assert!(
            messages.iter().all(|message| self.err.contains(message)),
            "{:?} lacks one of {messages:?}",
            self.err
        );
        self
    }

    fn rows(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
