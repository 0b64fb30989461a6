//! Users and groups, from whichever sources the host's name service has.

use super::process::Program;
use anyhow::{Result, bail};
use std::cell::RefCell;
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Database {
    Users,
    Groups,
    Passwords,
}

/// A line of a database, split at its colons.
#[derive(Clone)]
pub(crate) struct Record(Vec<String>);

impl Record {
    pub fn field(&self, position: usize) -> &str {
        self.0.get(position).map_or("", String::as_str)
    }

    pub fn name(&self) -> &str {
        self.field(0)
    }

    pub fn id(&self) -> Option<u32> {
        self.field(2).parse().ok()
    }

    /// Of a group.
    pub fn members(&self) -> impl Iterator<Item = &str> {
        self.field(3).split(',').filter(|name| !name.is_empty())
    }
}

impl Database {
    /// The record with that name or number, or all of them.
    pub fn records(self, key: Option<&str>, only_local: bool) -> Result<Vec<Record>> {
        let name = match self {
            Database::Users => "passwd",
            Database::Groups => "group",
            Database::Passwords => "shadow",
        };
        let getent = Program::tool("getent").with(only_local.then_some("--service=files")).with([name, "--"]).with(key);
        let ran = getent.run()?;
        match ran.code {
            0 => Ok(ran.output.lines().map(|line| Record(line.split(':').map(Into::into).collect())).collect()),
            2 => Ok(Vec::new()),
            code => bail!("getent {name} returned {code}: {}", ran.output.trim()),
        }
    }

    pub fn record(self, key: &str, only_local: bool) -> Result<Option<Record>> {
        Ok(self.records(Some(key), only_local)?.into_iter().next())
    }
}

/// Remembers look-ups, as many files share few owners.
#[derive(Default)]
pub(crate) struct Accounts(RefCell<HashMap<(Database, String), Option<Record>>>);

impl Accounts {
    pub fn find(&self, database: Database, key: &str) -> Result<Option<Record>> {
        let mut known = self.0.borrow_mut();
        let key = (database, key.to_owned());
        if let Some(record) = known.get(&key) {
            return Ok(record.clone());
        }
        let record = database.record(&key.1, false)?;
        known.insert(key, record.clone());
        Ok(record)
    }

    /// A number needs no record.
    pub fn id(&self, database: Database, name: &str) -> Result<Option<u32>> {
        match name.parse() {
            Ok(id) => Ok(Some(id).filter(|id| *id != u32::MAX)),
            Err(_) => Ok(self.find(database, name)?.and_then(|record| record.id())),
        }
    }

    pub fn name(&self, database: Database, id: u32) -> Result<String> {
        Ok(self.find(database, &id.to_string())?.map_or_else(|| id.to_string(), |record| record.name().into()))
    }

    pub fn forget(&self) {
        self.0.borrow_mut().clear();
    }
}
