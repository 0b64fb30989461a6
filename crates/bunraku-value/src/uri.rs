//! URIs, read and printed as Ruby's `URI` does.

use crate::arguments::{fields, integer, mismatch, non_empty, optional};
use crate::{Error, Map, Regexp, Result, Value, bail};
use std::fmt;
use std::sync::Arc;

/// The schemes for which Ruby has a class, and their default ports.
const SCHEMES: [(&str, &str, Option<i64>); 8] = [
    ("file", "URI::File", None),
    ("ftp", "URI::FTP", Some(21)),
    ("http", "URI::HTTP", Some(80)),
    ("https", "URI::HTTPS", Some(443)),
    ("ldap", "URI::LDAP", Some(389)),
    ("ldaps", "URI::LDAPS", Some(636)),
    ("mailto", "URI::MailTo", None),
    ("ws", "URI::WS", Some(80)),
];

/// RFC 3986, but for the query, where Ruby allows anything. `@@` stands for the characters that every part allows.
const GRAMMAR: &str = concat!(
    r"\A(?:(?<scheme>[A-Za-z][A-Za-z0-9+.-]*):)?",
    r"(?://(?:(?<userinfo>(?:@@|:)*)@)?(?<host>\[[\h:.]*:[\h:.]*\]|(?:@@)*)(?::(?<port>\d*))?(?=[/?#]|\z)|(?!//))",
    r"(?<path>(?:@@|[:@/])*)(?:\?(?<query>[^#]*))?(?:#(?<fragment>(?:@@|[:@/?])*))?\z"
);

#[derive(Clone, Debug)]
pub struct Uri(Arc<Parts>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Parts {
    scheme: Option<String>,
    userinfo: Option<String>,
    host: Option<String>,
    port: Option<i64>,
    /// Absent only where `opaque` is present.
    path: Option<String>,
    opaque: Option<String>,
    query: Option<String>,
    fragment: Option<String>,
}

impl Uri {
    /// `URI.new`.
    pub fn from_args(args: &[Value]) -> Result<Uri> {
        let signatures =
            ["String[1] uri", "a hash with scheme, userinfo, host, port, path, query, fragment and opaque"];
        match args {
            [Value::Str(text)] if !text.is_empty() => Uri::parse(text),
            [Value::Hash(hash)] if let Some(parts) = Parts::from_hash(hash) => Uri::from_parts(parts),
            _ => Err(mismatch("URI", &signatures)),
        }
    }

    /// Checks the parts by reading them back.
    fn from_parts(parts: Parts) -> Result<Uri> {
        if parts.scheme.as_deref().is_some_and(|scheme| ["ftp", "ldap", "ldaps", "mailto"].contains(&scheme)) {
            return Err(Error::unsupported("Making an ftp, ldap or mailto URI from a hash; give it as a string"));
        }
        let is_relative = parts.path.as_ref().is_some_and(|path| !path.is_empty() && !path.starts_with('/'));
        let has_login = parts.userinfo.is_some() || parts.port.is_some();
        let has_hierarchy = has_login || parts.host.is_some() || parts.path.is_some();
        if parts.userinfo.is_some() && parts.scheme.as_deref() == Some("file") {
            bail!("can not set userinfo for file URI");
        }
        if (is_relative && parts.scheme.is_some()) || (parts.opaque.is_some() && has_hierarchy) {
            bail!("bad component in a URI: expected an absolute path, or else an opaque part");
        }
        let uri = Uri::new(parts);
        Uri::parse(&uri.to_string()).map(|_| uri)
    }

    pub fn parse(text: &str) -> Result<Uri> {
        let grammar = Regexp::new(&GRAMMAR.replace("@@", r"%\h\h|[\w!$&'()*+,;=.~-]"))?;
        let bad = || Error::failed(format!("bad URI(is not URI?): {}", Value::from(text).inspect()));
        let found = grammar.find_at(text, 0)?.filter(|_| text.is_ascii()).ok_or_else(bad)?;
        let part = |name| found.named(name).map(String::from);
        let mut parts = Parts {
            scheme: found.named("scheme").map(str::to_ascii_lowercase),
            userinfo: part("userinfo"),
            host: part("host").filter(|host| !host.is_empty()),
            port: found.named("port").and_then(|digits| digits.parse().ok()),
            path: part("path"),
            opaque: None,
            query: part("query"),
            fragment: part("fragment"),
        };
        let path = found.named("path").unwrap_or_default();
        if parts.scheme.is_none() && path.split('/').next().is_some_and(|first| first.contains(':')) {
            return Err(bad());
        }
        if parts.scheme.is_some() && !path.is_empty() && !path.starts_with('/') {
            parts.path = None;
            parts.opaque = Some(parts.query.take().map_or(path.into(), |query| format!("{path}?{query}")));
        }
        if parts.query.as_deref().is_some_and(has_bad_escape) {
            bail!("invalid percent escape in the query of {text}");
        }
        Ok(Uri::new(parts))
    }

    fn new(mut parts: Parts) -> Uri {
        parts.port = parts.port.or(parts.default_port());
        parts.query = parts.query.as_deref().map(escape_query);
        if parts.opaque.is_some() {
            parts.query = None;
        } else if parts.path.get_or_insert_default().is_empty() && parts.scheme.as_deref() == Some("ftp") {
            parts.path = Some("/".into());
        }
        if parts.scheme.as_deref() == Some("file") {
            (parts.userinfo, parts.port) = (None, None);
            parts.host = Some(parts.host.filter(|host| host != "localhost").unwrap_or_default());
        }
        Uri(Arc::new(parts))
    }

    /// The part called `name`, undef if the URI lacks it; `None` if there is no such part.
    pub fn member(&self, name: &str) -> Option<Value> {
        let Parts { scheme, userinfo, host, port, path, opaque, query, fragment } = &*self.0;
        Some(match name {
            "scheme" => scheme.as_deref().into(),
            "userinfo" => userinfo.as_deref().into(),
            "host" => host.as_deref().into(),
            "port" => (*port).into(),
            // An FTP path starts from the login's folder.
            "path" if scheme.as_deref() == Some("ftp") => {
                path.as_deref().map(|path| path.strip_prefix('/').unwrap_or(path)).into()
            }
            "path" => path.as_deref().into(),
            "opaque" => opaque.as_deref().into(),
            "query" => query.as_deref().into(),
            "fragment" => fragment.as_deref().into(),
            _ => return None,
        })
    }

    /// Resolves `reference` against this URI.
    pub fn merge(&self, reference: &Uri) -> Result<Uri> {
        let (mut base, reference) = (Parts::clone(&self.0), Parts::clone(&reference.0));
        if reference.scheme.is_some() {
            return Ok(Uri(Arc::new(reference)));
        }
        if base.scheme.is_none() {
            bail!("both URI are relative");
        }
        let path = reference.path.unwrap_or_default();
        let has_authority = reference.userinfo.is_some() || reference.host.is_some() || reference.port.is_some();
        if path.is_empty() && !has_authority && reference.query.is_none() {
            base.fragment = reference.fragment.or(base.fragment);
            return Ok(Uri(Arc::new(base)));
        }
        base.path = if has_authority { Some(path) } else { base.path.map(|base| resolve_path(&base, &path)) };
        base.userinfo = reference.userinfo.or(base.userinfo);
        base.host = reference.host.or(base.host);
        base.port = reference.port.or(base.port);
        (base.query, base.fragment) = (reference.query, reference.fragment);
        Ok(Uri(Arc::new(base)))
    }

    pub(crate) fn ruby_class(&self) -> &'static str {
        self.0.known_scheme().map_or("URI::Generic", |(_, class, _)| class)
    }

    /// What equality looks at.
    fn normalized(&self) -> Parts {
        let path = self.0.path.clone().map(|path| if path.is_empty() { "/".into() } else { path });
        Parts { host: self.0.host.as_deref().map(str::to_ascii_lowercase), path, ..Parts::clone(&self.0) }
    }
}

impl Parts {
    fn from_hash(hash: &Map) -> Option<Parts> {
        let [scheme, userinfo, host, port, path, opaque, query, fragment] =
            fields(hash, ["scheme", "userinfo", "host", "port", "path", "opaque", "query", "fragment"])?;
        let text = |field| Some(optional(field, non_empty)?.map(String::from));
        Some(Parts {
            scheme: text(scheme)?.map(|scheme| scheme.to_ascii_lowercase()),
            userinfo: text(userinfo)?,
            host: text(host)?,
            port: optional(port, |port| integer(port).filter(|&port| port >= 0))?,
            path: text(path)?,
            opaque: text(opaque)?,
            query: text(query)?,
            fragment: text(fragment)?,
        })
    }

    fn known_scheme(&self) -> Option<(&'static str, &'static str, Option<i64>)> {
        SCHEMES.into_iter().find(|(scheme, ..)| self.scheme.as_deref() == Some(scheme))
    }

    fn default_port(&self) -> Option<i64> {
        self.known_scheme()?.2
    }
}

/// Ruby objects only where neither of the two characters after a `%` is a hexadecimal digit.
fn has_bad_escape(query: &str) -> bool {
    query.as_bytes().windows(3).any(|escape| escape[0] == b'%' && !escape[1..].iter().any(u8::is_ascii_hexdigit))
}

fn escape_query(query: &str) -> String {
    let mut escaped = String::with_capacity(query.len());
    for byte in query.bytes() {
        match byte {
            b'\t' | b'\r' | b'\n' => {}
            b'!' | b'$'..=b'&' | b'('..=b';' | b'=' | b'?'..=b'_' | b'a'..=b'~' => escaped.push(byte.into()),
            _ => escaped.push_str(&format!("%{byte:02X}")),
        }
    }
    escaped
}

fn resolve_path(base: &str, reference: &str) -> String {
    if reference.is_empty() {
        return base.into();
    }
    let folder = if reference.starts_with('/') { "" } else { base.rsplit_once('/').map_or("", |(folder, _)| folder) };
    let mut segments = Vec::new();
    for segment in folder.split('/').skip(1).chain(reference.strip_prefix('/').unwrap_or(reference).split('/')) {
        match segment {
            "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    if matches!(reference.rsplit('/').next(), Some("." | "..")) {
        segments.push("");
    }
    format!("/{}", segments.join("/"))
}

impl PartialEq for Uri {
    fn eq(&self, other: &Uri) -> bool {
        self.normalized() == other.normalized()
    }
}

impl Eq for Uri {}

impl std::hash::Hash for Uri {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.normalized().hash(state);
    }
}

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { scheme, userinfo, host, port, path, opaque, query, fragment } = &*self.0;
        let mut put = |before: &str, part: Option<&str>, after: &str| {
            part.map_or(Ok(()), |part| write!(f, "{before}{part}{after}"))
        };
        put("", scheme.as_deref(), ":")?;
        if opaque.is_none() {
            let keeps_slashes = host.is_some() || scheme.as_deref() == Some("postgres");
            let port = port.filter(|&port| Some(port) != self.0.default_port()).map(|port| port.to_string());
            put("", keeps_slashes.then_some("//"), "")?;
            put("", userinfo.as_deref(), "@")?;
            put("", host.as_deref(), "")?;
            put(":", port.as_deref(), "")?;
        }
        put("", opaque.as_deref().or(path.as_deref()), "")?;
        put("?", query.as_deref(), "")?;
        put("#", fragment.as_deref(), "")
    }
}
