//! A real PuppetDB. Each run asks it anew, and within a run both sides get the same answers.

use super::replies::Replies;
use crate::inventory::{Candidate, Facts, Selector};
use crate::schedule::map_in_parallel;
use anyhow::{Context, Result, bail, ensure};
use bunraku_catalog::{Catalog, Data, Layout, Map};
use bunraku_puppetdb::{Client, Error, NODES_PER_REQUEST};
use bunraku_world::{Database, Digest, Refusal, Reply};
use std::path::Path;
use std::sync::Arc;

/// Enough to hide the network's delay, and few enough for a server in production.
const PARALLEL_REQUESTS: usize = 4;

pub struct PuppetDb {
    client: Arc<Client>,
    replies: Replies,
}

struct Name(String);

impl PuppetDb {
    pub fn new(client: Client) -> Self {
        let client = Arc::new(client);
        let asked = client.clone();
        let respond = move |query: &str| {
            let query = Data::from_json(query.as_bytes());
            let query = query.map_err(|error| Refusal::Unanswered(format!("Cannot send the query: {error}")))?;
            asked.rows(query).map(Data::Array).map_err(|error| match error {
                Error::Rejected(_) => Refusal::Rejected(error.to_string()),
                Error::Unanswered(reason) => Refusal::Unanswered(reason),
            })
        };
        // PuppetDB may answer otherwise the next time, so every answer is kept.
        PuppetDb { client, replies: Replies::new(usize::MAX, respond) }
    }

    pub fn catalog(&self, name: &str) -> Result<Option<Catalog>> {
        Ok(self.client.catalog(name)?)
    }

    /// Writes `NODE.json` for each active node, or for those that the selectors choose if names are enough to tell.
    pub fn save_facts(&self, selectors: &[Selector], folder: &Path) -> Result<()> {
        let names: Vec<_> = self.client.node_names()?.into_iter().map(Name).collect();
        ensure!(!names.is_empty(), "PuppetDB has no active node with facts");
        let selectors = if selectors.iter().all(Selector::goes_by_name) { selectors } else { &[] };
        let names: Vec<_> =
            Selector::choose(selectors, names, 1, |_| Vec::new())?.into_iter().map(|name| name.0).collect();
        let batches: Vec<_> = names.chunks(NODES_PER_REQUEST).collect();
        let save =
            |names: &&[String]| self.client.facts(names)?.into_iter().try_for_each(|row| write_facts(row, folder));
        map_in_parallel(&batches, PARALLEL_REQUESTS, save).into_iter().collect()
    }
}

fn write_facts(row: Data, folder: &Path) -> Result<()> {
    let Data::Map(mut row) = row else { bail!("PuppetDB gave facts in an unknown shape") };
    let (Some(Data::Str(name)), Some(values)) = (row.remove("certname"), row.remove("facts")) else {
        bail!("PuppetDB gave facts in an unknown shape");
    };
    let is_plain = !(name.is_empty() || name.starts_with('.') || name.contains(['/', '\0']));
    ensure!(is_plain, "PuppetDB has a node named {name:?}, which cannot be a file's name; deactivate it");
    let path = folder.join(format!("{name}.json"));
    let environment = row.remove("environment").unwrap_or_default();
    let document = Map::from_iter([("certname", name.into()), ("environment", environment), ("values", values)]);
    let mut text = Data::Map(document).to_json(Layout::Pretty);
    text.push(b'\n');
    std::fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
}

impl Database for PuppetDb {
    fn ask(&self, query: &str) -> Reply {
        self.replies.ask(query)
    }

    fn digest(&self, query: &str) -> Option<Digest> {
        self.replies.digest(query)
    }
}

impl Candidate for Name {
    fn name(&self) -> &str {
        &self.0
    }

    fn facts(&self) -> Result<Facts> {
        bail!("the facts of {} were not fetched yet", self.0)
    }
}
