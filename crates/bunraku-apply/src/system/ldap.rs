//! One LDAP entry, over a Unix socket with SASL EXTERNAL.

use anyhow::{Context, Result, bail, ensure};
use ldap3::{LdapConn, LdapResult, Mod, Scope, SearchEntry};
use std::time::Duration;

/// Where Debian's libldap takes `ldapi:///` to be.
const DEFAULT_SOCKET: &str = "/var/run/slapd/ldapi";
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) type Attribute = (String, Vec<String>);

pub(crate) struct Connection(LdapConn);

impl Connection {
    pub fn open(url: &str) -> Result<Self> {
        let socket = url.strip_prefix("ldapi://").with_context(|| format!("{url} is not an ldapi:// URL"))?;
        let socket = Some(socket.trim_end_matches('/')).filter(|socket| !socket.is_empty()).unwrap_or(DEFAULT_SOCKET);
        let mut server = LdapConn::new(&format!("ldapi://{}", socket.replace('/', "%2F")))
            .map_err(|error| anyhow::anyhow!("Can't contact the LDAP server at {url}: {error}"))?;
        accepted(server.with_timeout(PATIENCE).sasl_external_bind()?).context("cannot bind")?;
        Ok(Connection(server))
    }

    /// The attributes that hold text.
    pub fn entry(&mut self, name: &str) -> Result<Vec<Attribute>> {
        let found = self.0.with_timeout(PATIENCE).search(name, Scope::Base, "(objectClass=*)", ["*"])?;
        let entry = accepted(found.1).and_then(|()| found.0.into_iter().next().context("this user may not see it"));
        Ok(SearchEntry::construct(entry.with_context(|| format!("cannot read {name}"))?).attrs.into_iter().collect())
    }

    /// Sets all the attributes or none. One without values is deleted.
    pub fn replace(&mut self, name: &str, attributes: &[Attribute]) -> Result<()> {
        let mut changes = Vec::new();
        // The library takes a change's values as a set, which would lose their order.
        for (attribute, values) in attributes {
            let mut values = values.iter();
            changes.push(Mod::Replace(attribute, values.next().into_iter().collect()));
            changes.extend(values.map(|value| Mod::Add(attribute, [value].into())));
        }
        accepted(self.0.with_timeout(PATIENCE).modify(name, changes)?)
    }
}

/// Words a refusal as OpenLDAP's own tools do.
fn accepted(LdapResult { rc: code, text, .. }: LdapResult) -> Result<()> {
    let meaning = match code {
        0 => return Ok(()),
        13 => "Confidentiality required",
        17 => "Undefined attribute type",
        19 => "Constraint violation",
        20 => "Type or value exists",
        21 => "Invalid syntax",
        32 => "No such object",
        50 => "Insufficient access",
        53 => "Server is unwilling to perform",
        65 => "Object class violation",
        _ => "The server reported an error",
    };
    ensure!(text.is_empty(), "{meaning} ({code}): {text}");
    bail!("{meaning} ({code})")
}
