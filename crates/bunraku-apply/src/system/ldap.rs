//! The three LDAP operations (RFC 4511) that one entry needs, over a Unix socket with SASL EXTERNAL.

use crate::values::percent_decoded;
use anyhow::{Context, Result, bail, ensure};
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

const BOOLEAN: u8 = 0x01;
const INTEGER: u8 = 0x02;
const STRING: u8 = 0x04;
const ENUMERATED: u8 = 0x0a;
const SEQUENCE: u8 = 0x30;
const SET: u8 = 0x31;
const BIND: u8 = 0x60;
const SEARCH: u8 = 0x63;
const SEARCH_ENTRY: u8 = 0x64;
const MODIFY: u8 = 0x66;
const PRESENT_FILTER: u8 = 0x87;
const SASL: u8 = 0xa3;
const REPLACE: u8 = 2;

const DEFAULT_SOCKET: &str = "/var/run/slapd/ldapi";
const LONGEST_ELEMENT: usize = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) type Attribute = (String, Vec<String>);

pub(crate) struct Connection {
    socket: UnixStream,
    last_id: u8,
}

fn element(tag: u8, content: &[u8]) -> Vec<u8> {
    [&[tag, 0x84][..], &(content.len() as u32).to_be_bytes(), content].concat()
}

fn group(tag: u8, parts: &[Vec<u8>]) -> Vec<u8> {
    element(tag, &parts.concat())
}

fn string(text: &str) -> Vec<u8> {
    element(STRING, text.as_bytes())
}

fn read_element(source: &mut impl Read) -> Result<(u8, Vec<u8>)> {
    let mut head = [0; 2];
    source.read_exact(&mut head)?;
    let [tag, first] = head;
    let mut length = usize::from(first);
    if first >= 0x80 {
        let mut digits = vec![0; length - 0x80];
        source.read_exact(&mut digits)?;
        length = digits.iter().fold(0usize, |sum, digit| sum.saturating_mul(256).saturating_add((*digit).into()));
    }
    ensure!(length <= LONGEST_ELEMENT, "the answer is not LDAP");
    let mut content = vec![0; length];
    source.read_exact(&mut content)?;
    Ok((tag, content))
}

fn parts(mut content: &[u8]) -> Result<Vec<Vec<u8>>> {
    std::iter::from_fn(|| (!content.is_empty()).then(|| Ok(read_element(&mut content)?.1))).collect()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Connection {
    pub fn open(url: &str) -> Result<Self> {
        let encoded = url.strip_prefix("ldapi://").with_context(|| format!("{url} is not an ldapi:// URL"))?;
        let path = match encoded.trim_end_matches('/') {
            "" => DEFAULT_SOCKET.into(),
            path => percent_decoded(path),
        };
        let socket = UnixStream::connect(&path).with_context(|| format!("Can't contact the LDAP server at {path}"))?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let mut connection = Connection { socket, last_id: 0 };
        let mechanism = group(SASL, &[string("EXTERNAL"), string("")]);
        connection.ask(group(BIND, &[element(INTEGER, &[3]), string(""), mechanism])).context("cannot bind")?;
        Ok(connection)
    }

    pub fn entry(&mut self, name: &str) -> Result<Vec<Attribute>> {
        let [base_scope, no_aliases, no_size_limit, no_time_limit, with_values] =
            [ENUMERATED, ENUMERATED, INTEGER, INTEGER, BOOLEAN].map(|tag| element(tag, &[0]));
        let (filter, all) = (element(PRESENT_FILTER, b"objectClass"), group(SEQUENCE, &[]));
        let request = [string(name), base_scope, no_aliases, no_size_limit, no_time_limit, with_values, filter, all];
        let entry = self.ask(group(SEARCH, &request)).and_then(|entry| entry.context("this user may not see it"));
        let entry = parts(&entry.with_context(|| format!("cannot read {name}"))?)?;
        let attribute = |attribute: &Vec<u8>| match &parts(attribute)?[..] {
            [name, values] => Ok((text(name), parts(values)?.iter().map(|value| text(value)).collect())),
            _ => bail!("the answer is not LDAP"),
        };
        parts(entry.get(1).context("the answer is not LDAP")?)?.iter().map(attribute).collect()
    }

    /// Sets all the attributes or none. One without values is deleted.
    pub fn replace(&mut self, name: &str, attributes: &[Attribute]) -> Result<()> {
        let change = |(name, values): &Attribute| {
            let values = group(SET, &values.iter().map(|value| string(value)).collect::<Vec<_>>());
            group(SEQUENCE, &[element(ENUMERATED, &[REPLACE]), group(SEQUENCE, &[string(name), values])])
        };
        let changes = group(SEQUENCE, &attributes.iter().map(change).collect::<Vec<_>>());
        self.ask(group(MODIFY, &[string(name), changes])).map(drop)
    }

    /// Gives the entry that came before the result, if any did.
    fn ask(&mut self, request: Vec<u8>) -> Result<Option<Vec<u8>>> {
        self.last_id += 1;
        self.socket.write_all(&group(SEQUENCE, &[element(INTEGER, &[self.last_id]), request]))?;
        let mut entry = None;
        loop {
            let (_, message) = read_element(&mut self.socket).context("no answer from the LDAP server")?;
            let mut fields = message.as_slice();
            let (_id, (tag, body)) = (read_element(&mut fields)?, read_element(&mut fields)?);
            if tag == SEARCH_ENTRY {
                entry = Some(body);
                continue;
            }
            return match &parts(&body)?[..] {
                [code, ..] if code[..] == [0] => Ok(entry),
                [code, _matched, detail, ..] => {
                    let code = code.last().copied().unwrap_or_default();
                    bail!("{} ({code}){}{}", meaning(code), if detail.is_empty() { "" } else { ": " }, text(detail))
                }
                _ => bail!("the answer is not LDAP"),
            };
        }
    }
}

fn meaning(code: u8) -> &'static str {
    match code {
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
    }
}
