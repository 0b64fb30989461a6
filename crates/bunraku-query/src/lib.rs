//! Answers PuppetDB's queries, in its AST or in PQL, from facts and catalogs in memory. Does no I/O.
//!
//! [`as_stored`] makes of a catalog what PuppetDB would hold. A [`Store`] holds that for many nodes, or only the part
//! of it that the [`Needs`] of some queries name, and answers a [`Query`].

mod evaluate;
mod filter;
mod jsonb;
mod needs;
mod pattern;
mod pql;
mod row;
mod schema;
mod select;
mod store;
mod stored;

pub use needs::Needs;
pub use store::{FactTable, Store, StoredNode};
pub use stored::{as_stored, stored_resources};

use bunraku_catalog::Data;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// PuppetDB refuses the query too.
    #[error("{0}")]
    Invalid(String),
    /// What PuppetDB would answer is not known.
    #[error("{0}")]
    Unsupported(String),
}

type Result<T> = std::result::Result<T, Error>;

fn invalid<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(reason.into()))
}

fn unsupported<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Error::Unsupported(format!("{what} is not supported")))
}

/// A query that was understood.
pub struct Query(select::Select);

impl Query {
    /// Takes JSON: a string of PQL, or an array of the AST.
    pub fn parse(json: &str) -> Result<Query> {
        let query = Data::from_json(json.as_bytes())
            .map_err(|error| Error::Unsupported(format!("it cannot be read: {error}")))?;
        select::Select::of_query(&ast_of(query)?).map(Query)
    }
}

/// The AST of a query that is one already, or is a string of PQL or of the AST's JSON.
pub fn ast_of(query: Data) -> Result<Data> {
    match query {
        Data::Str(text) if text.trim_start().starts_with('[') => {
            Data::from_json(text.as_bytes()).or_else(|error| invalid(format!("it is not valid JSON: {error}")))
        }
        Data::Str(text) => pql::parse(&text),
        ast => Ok(ast),
    }
}
