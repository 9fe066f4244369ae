//! What mrcsum asks of the hub: a revision's commit, which files it has, and their contents.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use mrcsum_core::{Error, ErrorKind, Event, Progress, Result, write_atomically};
use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, RequestBuilder};

use super::{is_hex, unavailable, variable};

const ATTEMPTS: usize = 3;
const CONNECT_TIME: Duration = Duration::from_secs(15);
const ANSWER_TIME: Duration = Duration::from_secs(120);
/// A transfer slower than this, in bytes a second, counts as stalled.
const SLOWEST: u64 = 20_000;

pub(super) struct Client {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
}

/// What the hub says of a file before it is fetched.
struct Expected {
    size: Option<u64>,
    sha256: Option<String>,
}

impl Client {
    pub(super) fn from_environment() -> Self {
        #[allow(deprecated, reason = "aws-lc adds post-quantum key exchange, and a long C build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        // The system's certificates, since company proxies and mirrors bring their own.
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider)
            .build();
        let config = Agent::config_builder()
            .tls_config(tls)
            .timeout_connect(Some(CONNECT_TIME))
            .user_agent(concat!("mrcsum/", env!("CARGO_PKG_VERSION")))
            .build();
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        Self {
            agent: config.into(),
            endpoint: endpoint.trim_end_matches('/').into(),
            token: variable("HF_TOKEN"),
        }
    }

    pub(super) fn commit(&self, id: &str, revision: &str) -> Result<String> {
        let url = format!("{}/api/models/{id}/revision/{revision}", self.endpoint);
        let request = self
            .authorized(self.agent.get(&url))
            .config()
            .timeout_global(Some(ANSWER_TIME))
            .build();
        let body = request.call().and_then(|mut response| response.body_mut().read_to_vec());
        let body = body.map_err(|cause| unavailable(cause).at(&url))?;
        let answer: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        let commit = answer["sha"].as_str().filter(|commit| is_hex(commit, 40));
        commit.map(String::from).ok_or_else(|| unavailable("the answer names no commit").at(&url))
    }

    /// The first of `names` that the hub's folder `remote` has.
    pub(super) fn first_present<'a>(&self, remote: &str, names: &[&'a str]) -> Result<&'a str> {
        for name in names {
            let url = format!("{}/{remote}/{name}", self.endpoint);
            match self.describe(&url) {
                Ok(_) => return Ok(name),
                Err(ureq::Error::StatusCode(404)) => {}
                Err(cause) => return Err(unavailable(cause).at(url)),
            }
        }
        Err(unavailable(format!("it has none of {}", names.join(", "))))
    }

    /// Fetches the file `name` of the hub's folder `remote` into `local`, whole or not at all.
    pub(super) fn download(
        &self,
        remote: &str,
        name: &str,
        local: &Path,
        progress: &dyn Progress,
    ) -> Result<()> {
        let url = format!("{}/{remote}/{name}", self.endpoint);
        let expected = self.describe(&url).map_err(|cause| unavailable(cause).at(&url))?;
        let mut attempts = 0;
        loop {
            attempts += 1;
            match write_atomically(&local.join(name), |out| {
                self.transfer(&url, name, &expected, out, progress)
            }) {
                Err(error) if error.kind() == ErrorKind::Download && attempts < ATTEMPTS => {}
                Err(error) => return Err(error.at(&url)),
                Ok(()) => return Ok(()),
            }
        }
    }

    fn authorized(&self, request: RequestBuilder<WithoutBody>) -> RequestBuilder<WithoutBody> {
        match &self.token {
            Some(token) => request.header("authorization", format!("Bearer {token}")),
            None => request,
        }
    }

    /// A large file's checksum is on the hub's redirect, not on the answer of the store behind it.
    fn describe(&self, url: &str) -> Result<Expected, ureq::Error> {
        let request = self
            .authorized(self.agent.head(url))
            .config()
            .max_redirects(0)
            .timeout_global(Some(ANSWER_TIME));
        let response = request.build().call()?;
        let header = |linked: &str, direct: &str| {
            let direct = response.headers().get(direct).filter(|_| response.status().is_success());
            Some(
                response
                    .headers()
                    .get(linked)
                    .or(direct)?
                    .to_str()
                    .ok()?
                    .trim_matches('"')
                    .to_lowercase(),
            )
        };
        Ok(Expected {
            size: header("x-linked-size", "content-length").and_then(|size| size.parse().ok()),
            sha256: header("x-linked-etag", "etag").filter(|tag| is_hex(tag, 64)),
        })
    }

    fn transfer(
        &self,
        url: &str,
        name: &str,
        expected: &Expected,
        out: &mut dyn Write,
        progress: &dyn Progress,
    ) -> Result<()> {
        let time = ANSWER_TIME + Duration::from_secs(expected.size.unwrap_or(1 << 30) / SLOWEST);
        let request = self.authorized(self.agent.get(url)).config().timeout_global(Some(time));
        let mut body = request.build().call().map_err(unavailable)?.into_body();
        let total = body.content_length().or(expected.size);
        let (mut reader, mut buffer) = (body.as_reader(), vec![0; 1 << 16]);
        let (mut done, mut digest) = (0, Sha256::new());
        loop {
            progress.report(Event::Download { file: name, done, total })?;
            let count = reader.read(&mut buffer).map_err(unavailable)?;
            if count == 0 {
                break;
            }
            out.write_all(&buffer[..count]).map_err(|cause| Error::new(ErrorKind::Io, cause))?;
            digest.update(&buffer[..count]);
            done += count as u64;
        }
        if let Some(total) = total.filter(|&total| total != done) {
            return Err(unavailable(format!("{done} of {total} bytes arrived")));
        }
        if expected
            .sha256
            .as_ref()
            .is_some_and(|sha256| *sha256 != format!("{:x}", digest.finalize()))
        {
            return Err(unavailable("the file does not match its checksum"));
        }
        Ok(())
    }
}
