//! hf-hub, and what it lacks: time limits, checksums, `Retry-After` and cancelling.
//!
//! It downloads into a folder here, not into its cache: that way takes no time limit, and stores
//! the page of a failed request as the file.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError, HFRepositorySync, RepoTypeModel};
use mrcsum_core::{ErrorKind, Event, Progress, Result};
use reqwest::redirect::Policy;
use sha2::{Digest, Sha256};

use super::failure::Failure;
use super::{home, is_hex, unavailable, variable};

const AGENT: &str = concat!("mrcsum/", env!("CARGO_PKG_VERSION"));
/// The pause before each further try.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(2)];
/// A hub that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// The seconds of silence after which a request has stalled.
const PATIENCE: u32 = 15;
const REDIRECTS: usize = 10;

pub(super) struct Client<'a> {
    repository: HFRepositorySync<RepoTypeModel>,
    address: String,
    token: Option<String>,
    patience: Duration,
    progress: &'a dyn Progress,
}

impl<'a> Client<'a> {
    pub(super) fn new(id: &str, progress: &'a dyn Progress) -> Result<Self> {
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        let (patience, token) = (Duration::from_secs(seconds.unwrap_or(PATIENCE).into()), token());
        let http = reqwest::Client::builder()
            .user_agent(AGENT)
            .connect_timeout(patience)
            .read_timeout(patience);
        // Its own retries would not wait as long as the hub asks.
        let mut builder = HFClient::builder()
            .endpoint(&endpoint)
            .retry_max_attempts(0)
            .client(http.build().map_err(|cause| Failure::from(cause).into_error())?);
        if let Some(token) = &token {
            builder = builder.token(token);
        }
        let hub =
            builder.build_sync().map_err(|cause| Failure::Hub(cause).into_error().at(&endpoint))?;
        let (owner, name) = hf_hub::split_id(id);
        let address = format!("{}/{id}", endpoint.trim_end_matches('/'));
        Ok(Self { repository: hub.model(owner, name), address, token, patience, progress })
    }

    pub(super) fn commit(&self, revision: &str) -> Result<String> {
        let info = self.retry(|| Ok(self.repository.info().revision(revision).send()?))?;
        info.sha
            .filter(|commit| is_hex(commit, 40))
            .ok_or_else(|| unavailable("the hub names no commit"))
    }

    /// Fetches the file `name` into `folder`, whole or not at all. Returns whether the hub has it.
    pub(super) fn download(&self, commit: &str, name: &str, folder: &Path) -> Result<bool> {
        let staging = folder.join(format!("{}.partial", std::process::id()));
        let result = self.retry(|| {
            match self.transfer(commit, name, &staging) {
                Err(Failure::Hub(HFError::EntryNotFound { context, .. }))
                    if context
                        .as_ref()
                        .and_then(|context| context.error_code.as_deref())
                        .is_none_or(|code| code == "EntryNotFound") =>
                {
                    return Ok(false);
                }
                Err(Failure::Hub(HFError::EntryNotFound { repo_id, context, .. })) => {
                    return Err(HFError::RepoNotFound { repo_id, context }.into());
                }
                result => result?,
            }
            let address = format!("{}/resolve/{commit}/{name}", self.address);
            let checksum = self.retry(|| on_own_thread(|| self.checksum(&address)))?;
            verify(&staging.join(name), checksum)?;
            Ok(std::fs::rename(staging.join(name), folder.join(name)).map(|()| true)?)
        });
        // One that stays is cleared by the next download.
        let _ = std::fs::remove_dir_all(&staging);
        result.map_err(
            |error| if error.kind() == ErrorKind::Cancelled { error } else { error.at(name) },
        )
    }

    fn retry<T>(&self, attempt: impl Fn() -> Result<T, Failure>) -> Result<T> {
        for pause in PAUSES {
            let failure = match attempt() {
                Ok(value) => return Ok(value),
                Err(failure) => failure,
            };
            let Some(wait) = failure.wait(pause).filter(|&wait| wait <= LONGEST_WAIT) else {
                return Err(failure.into_error());
            };
            self.progress.report(Event::Note(&format!("trying again in {wait:?}: {failure}")))?;
            std::thread::sleep(wait);
        }
        attempt().map_err(Failure::into_error)
    }

    /// hf-hub reports to a handler that borrows nothing, so this thread relays what that hears.
    fn transfer(&self, commit: &str, name: &str, folder: &Path) -> Result<(), Failure> {
        let (relay, heard) = channel();
        let mut expected = 0;
        let path = std::thread::scope(|scope| {
            let download = scope.spawn(|| {
                let file = self.repository.download_file().filename(name).revision(commit);
                file.local_dir(folder).progress(Relay(relay)).send().map_err(Failure::Hub)
            });
            let relayed = heard.into_iter().try_for_each(|(done, total)| {
                expected = total;
                self.progress.report(Event::Download {
                    file: name,
                    done,
                    total: (total > 0).then_some(total),
                })
            });
            let result = download.join();
            relayed?;
            result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        let found = path.metadata()?.len();
        if expected > 0 && found != expected {
            return Err(Failure::Size { found, expected });
        }
        Ok(())
    }

    /// A large file's SHA-256 is on the hub's redirect to its store, which hf-hub follows unseen.
    fn checksum(&self, address: &str) -> Result<Option<String>, Failure> {
        let client = reqwest::blocking::Client::builder()
            .user_agent(AGENT)
            .timeout(self.patience)
            .redirect(Policy::none())
            .build()?;
        let mut address = reqwest::Url::parse(address).map_err(HFError::from)?;
        for _ in 0..REDIRECTS {
            let mut request = client.head(address.clone());
            if let Some(token) = &self.token {
                request = request.bearer_auth(token);
            }
            let response = request.send()?.error_for_status()?;
            let header = |name: &str| response.headers().get(name)?.to_str().ok();
            let own = header("etag").filter(|_| response.status().is_success());
            if let Some(tag) = header("x-linked-etag").or(own) {
                return Ok(Some(tag.trim_matches('"').to_lowercase()).filter(|tag| is_hex(tag, 64)));
            }
            match header("location").and_then(|next| address.join(next).ok()) {
                Some(next) if next.origin() == address.origin() => address = next,
                _ => break,
            }
        }
        Ok(None)
    }
}

/// The token that hf-hub would find, which it does not tell.
fn token() -> Option<String> {
    let saved = || {
        let path =
            variable("HF_TOKEN_PATH").map(Into::into).or_else(|| Some(home()?.join("token")))?;
        Some(std::fs::read_to_string(path).ok()?.trim().to_owned())
            .filter(|token| !token.is_empty())
    };
    variable("HF_TOKEN")
        .or_else(|| variable("HF_HUB_DISABLE_IMPLICIT_TOKEN").is_none().then(saved)?)
}

fn verify(path: &Path, checksum: Option<String>) -> Result<(), Failure> {
    let (mut file, mut digest) =
        (File::options().read(true).write(true).open(path)?, Sha256::new());
    std::io::copy(&mut file, &mut digest)?;
    if checksum.is_some_and(|checksum| checksum != format!("{:x}", digest.finalize())) {
        return Err(Failure::Checksum);
    }
    Ok(file.sync_all()?)
}

/// reqwest's blocking client panics on a thread of an async runtime.
fn on_own_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Sends on the bytes so far and the file's size.
struct Relay(Sender<(u64, u64)>);

impl ProgressHandler for Relay {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(DownloadEvent::Progress { files }) = event else { return };
        let sent =
            files.iter().try_for_each(|file| self.0.send((file.bytes_completed, file.total_bytes)));
        // Nobody listens once the caller has cancelled, and only unwinding stops hf-hub's transfer.
        if sent.is_err() && cfg!(panic = "unwind") {
            std::panic::resume_unwind(Box::new(()));
        }
    }
}
