//! Sends one query, to one server after another until it is answered.

use crate::tls::{Credentials, TlsConnector};
use anyhow::{Context, ensure};
use bunraku_catalog::{Data, Layout, Map};
use std::io::ErrorKind;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use ureq::Agent;
use ureq::http::Uri;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, TcpConnector};

const QUERY_PATH: &str = "/pdb/query/v4";
const LARGEST_ANSWER: u64 = 512 << 20;

/// Before each try of the servers. A query changes nothing, so it is safe to repeat.
const PAUSES: [Duration; 4] =
    [Duration::ZERO, Duration::from_millis(200), Duration::from_millis(800), Duration::from_secs(2)];

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("PuppetDB refuses the query: {0}")]
    Rejected(String),
    #[error("{0}")]
    Unanswered(String),
}

pub struct Client {
    agent: Agent,
    servers: Vec<Server>,
    timeout: Duration,
    pub(crate) page_size: u32,
    /// The server that answered last.
    preferred: AtomicUsize,
    /// Once no server can be reached, the run's other queries fail at once.
    outage: OnceLock<Error>,
}

struct Server {
    endpoint: Uri,
    /// Without a user's name and password.
    label: String,
}

/// Why one server gave no answer.
struct Mishap {
    reason: String,
    may_pass: bool,
    /// It concerns this query, and others may yet be answered.
    is_local: bool,
}

impl Server {
    fn new(url: &str) -> anyhow::Result<Server> {
        let base = url.trim_end_matches('/').trim_end_matches(QUERY_PATH);
        let endpoint = format!("{base}{QUERY_PATH}").parse::<Uri>();
        let endpoint = endpoint.context("PuppetDB's URL is not of the form https://HOST:PORT")?;
        let scheme = endpoint.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"));
        let place = endpoint.authority().and_then(|authority| authority.as_str().rsplit('@').next());
        let (scheme, place) = scheme.zip(place).context("PuppetDB's URL must start with http:// or https://")?;
        Ok(Server { label: format!("{scheme}://{place}"), endpoint })
    }
}

impl Client {
    /// `timeout` is for each request, and `page_size` is at least 2. Nothing is sent yet.
    pub fn new(
        urls: &[String],
        credentials: &Credentials,
        timeout: Duration,
        page_size: u32,
    ) -> anyhow::Result<Client> {
        let servers = urls.iter().map(|url| Server::new(url)).collect::<anyhow::Result<Vec<_>>>()?;
        ensure!(!servers.is_empty(), "no URL of PuppetDB is given");
        let config = Agent::config_builder()
            .timeout_global(Some(timeout))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .user_agent(concat!("bunraku/", env!("CARGO_PKG_VERSION")))
            .build();
        let needs_tls = servers.iter().any(|server| server.label.starts_with("https"));
        let tls = TlsConnector(needs_tls.then(|| credentials.configuration()).transpose()?);
        let agent = Agent::with_parts(config, TcpConnector::default().chain(tls), DefaultResolver::default());
        Ok(Client { agent, servers, timeout, page_size, preferred: AtomicUsize::new(0), outage: OnceLock::new() })
    }

    /// The rows that answer a query, which is a string of PQL or an array of the AST.
    pub(crate) fn send(&self, query: Data, limit: Option<u32>) -> Result<Vec<Data>, Error> {
        let limit = limit.map(|rows| ("limit", i64::from(rows).into()));
        let body = Data::Map(Map::from_iter([("query", query)].into_iter().chain(limit))).to_json(Layout::Compact);
        let mut mishaps: Vec<Option<Mishap>> = self.servers.iter().map(|_| None).collect();
        let is_worth_trying = |mishap: &Option<Mishap>| mishap.as_ref().is_none_or(|mishap| mishap.may_pass);
        for pause in PAUSES {
            if let Some(outage) = self.outage.get() {
                return Err(outage.clone());
            }
            if !mishaps.iter().any(is_worth_trying) {
                break;
            }
            std::thread::sleep(pause);
            let first = self.preferred.load(Ordering::Relaxed);
            for position in (first..self.servers.len()).chain(0..first) {
                if is_worth_trying(&mishaps[position]) {
                    match self.post(&self.servers[position], &body) {
                        Ok(verdict) => {
                            self.preferred.store(position, Ordering::Relaxed);
                            return verdict;
                        }
                        Err(mishap) => mishaps[position] = Some(mishap),
                    }
                }
            }
        }
        let reasons = self.servers.iter().zip(mishaps.iter().flatten());
        let reasons = reasons.map(|(server, mishap)| format!("PuppetDB at {} {}", server.label, mishap.reason));
        let error = Error::Unanswered(reasons.collect::<Vec<_>>().join("; "));
        if mishaps.iter().flatten().all(|mishap| !mishap.is_local) {
            self.outage.get_or_init(|| error.clone());
        }
        Err(error)
    }

    fn post(&self, server: &Server, body: &[u8]) -> Result<Result<Vec<Data>, Error>, Mishap> {
        let request = self.agent.post(&server.endpoint).header("Accept", "application/json");
        let mut response = request.content_type("application/json").send(body).map_err(|error| self.mishap(error))?;
        let text = response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec();
        let text = text.map_err(|error| self.mishap(error))?;
        // PuppetDB streams its rows, so trouble on the way leaves a list without an end under status 200.
        let garbled = |what: String| Mishap { reason: format!("gave {what}"), may_pass: true, is_local: true };
        match response.status().as_u16() {
            200 => match Data::from_json(&text) {
                Ok(Data::Array(rows)) => Ok(Ok(rows)),
                Ok(_) => Err(garbled("an answer that is not a list".to_owned())),
                Err(error) => Err(garbled(format!("an answer that is not JSON: {error}"))),
            },
            400 => Ok(Err(Error::Rejected(excerpt(&text)))),
            status => Err(Mishap {
                reason: format!("answered with status {status}: {}", excerpt(&text)),
                may_pass: matches!(status, 408 | 429 | 500 | 502..=504),
                is_local: status == 500,
            }),
        }
    }

    fn mishap(&self, error: ureq::Error) -> Mishap {
        let (reason, may_pass) = match &error {
            // Asking again would add to the load of a server that is slow already.
            ureq::Error::Timeout(_) => (format!("did not answer within {} s", self.timeout.as_secs()), false),
            ureq::Error::BodyExceedsLimit(_) => (format!("gave more than {} MiB", LARGEST_ANSWER >> 20), false),
            ureq::Error::Io(cause) if cause.kind() == ErrorKind::InvalidData => {
                (format!("cannot be reached over TLS: {cause}"), false)
            }
            ureq::Error::Io(cause) => (format!("cannot be reached: {cause}"), true),
            other => (format!("cannot be reached: {other}"), true),
        };
        Mishap { reason, may_pass, is_local: matches!(error, ureq::Error::BodyExceedsLimit(_)) }
    }
}

/// The start of an error's text, on one line.
fn excerpt(text: &[u8]) -> String {
    let start = String::from_utf8_lossy(text.get(..400).unwrap_or(text));
    start.split_whitespace().collect::<Vec<_>>().join(" ")
}
