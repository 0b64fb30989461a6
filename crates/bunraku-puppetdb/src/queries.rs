//! What bunraku asks. PuppetDB leaves deactivated and expired nodes out of a query that does not ask for them.

use crate::{Client, Error};
use bunraku_catalog::{Catalog, Data};

/// How many nodes' facts to ask for at once.
pub const NODES_PER_REQUEST: usize = 100;

fn list<const N: usize>(items: [Data; N]) -> Data {
    Data::Array(items.into())
}

fn texts<const N: usize>(items: [&str; N]) -> Data {
    list(items.map(Data::from))
}

impl Client {
    /// The active nodes that have facts.
    pub fn node_names(&self) -> Result<Vec<String>, Error> {
        let order = list(["order_by".into(), texts(["certname"])]);
        let rows = self.rows(list(["from".into(), "inventory".into(), texts(["extract", "certname"]), order]))?;
        let names = rows.iter().map(|row| Some(row.get("certname")?.as_str()?.to_owned()));
        names.collect::<Option<_>>().ok_or_else(|| Error::Unanswered("PuppetDB gave a node without a name".to_owned()))
    }

    /// For each of the nodes that is still active, its `certname`, `environment` and `facts`.
    pub fn facts(&self, names: &[String]) -> Result<Vec<Data>, Error> {
        let names = Data::Array(names.iter().map(|name| name.as_str().into()).collect());
        let filter = list(["in".into(), "certname".into(), list(["array".into(), names])]);
        let extract = list(["extract".into(), texts(["certname", "environment", "facts"]), filter]);
        self.send(list(["from".into(), "inventory".into(), extract]), None)
    }

    /// The catalog that was last compiled for an active node.
    pub fn catalog(&self, name: &str) -> Result<Option<Catalog>, Error> {
        let rows = self.send(list(["from".into(), "catalogs".into(), texts(["=", "certname", name])]), None)?;
        let catalog = rows.into_iter().next().map(Catalog::from_data).transpose();
        catalog.map_err(|error| Error::Unanswered(format!("PuppetDB's catalog cannot be read: {error}")))
    }
}
