//! What `openldap_global_conf` resources set in `cn=config`.

use crate::context::applied;
use bunraku_catalog::{Data, Resource};
use bunraku_plan::{Plan, is_absent};

/// One resource that is not absent.
pub(crate) struct GlobalConf<'p> {
    pub id: usize,
    pub resource: &'p Resource,
    pub is_hash: bool,
    /// Each attribute's name without `olc`, and its value.
    pub attributes: Vec<(&'p str, &'p Data)>,
}

/// In the order of the run.
pub(crate) fn global_confs<'p>(plan: &Plan<'p>) -> Vec<GlobalConf<'p>> {
    let conf = |(id, resource): (usize, &'p Resource)| {
        // The provider sees only an array's first item.
        let value = resource.get("value").filter(|value| !is_absent(resource) && !value.is_deferred())?;
        let hash = value.flattened().next()?.unwrapped().as_map();
        let attributes = match hash {
            Some(entries) => entries.iter().map(|(key, value)| (key.as_str(), value)).collect(),
            None => vec![(plan.name(id), value)],
        };
        Some(GlobalConf { id, resource, is_hash: hash.is_some(), attributes })
    };
    applied(plan, "Openldap_global_conf").into_iter().filter_map(conf).collect()
}

/// One resource that is absent.
pub(crate) struct Removal<'p> {
    pub id: usize,
    pub is_hash: bool,
    pub names: Vec<&'p str>,
}

/// In the order of the run.
pub(crate) fn removals<'p>(plan: &Plan<'p>) -> Vec<Removal<'p>> {
    let removal = |(id, resource): (usize, &'p Resource)| {
        let value = resource.get("value");
        let hash = value.and_then(|value| value.flattened().next()?.unwrapped().as_map());
        let names =
            hash.map_or_else(|| vec![plan.name(id)], |entries| entries.keys().map(|key| key.as_str()).collect());
        (is_absent(resource) && !value.is_some_and(Data::is_deferred)).then_some(Removal {
            id,
            is_hash: hash.is_some(),
            names,
        })
    };
    applied(plan, "Openldap_global_conf").into_iter().filter_map(removal).collect()
}

impl Removal<'_> {
    pub fn removes(&self, attribute: &str) -> bool {
        self.names.iter().any(|name| name.eq_ignore_ascii_case(attribute))
    }
}

/// The attributes of slapd 2.5's `olcGlobal`, as it spells them, and the three of `LogFile` that 2.6 adds.
const ATTRIBUTES: &str =
    "Allows ArgsFile AttributeOptions AttributeTypes AuthIDRewrite AuthzPolicy AuthzRegexp Concurrency
    ConfigDir ConfigFile ConnMaxPending ConnMaxPendingAuth Disallows DitContentRules GentleHUP IdleTimeout IndexHash64
    IndexIntLen IndexSubstrAnyLen IndexSubstrAnyStep IndexSubstrIfMaxLen IndexSubstrIfMinLen LdapSyntaxes
    ListenerThreads LocalSSF LogFile LogLevel MaxFilterDepth ObjectClasses ObjectIdentifier PasswordCryptSaltFormat
    PasswordHash PidFile PluginLogFile ReadOnly Referral ReplogFile Requires Restrict ReverseLookup RootDSE SaslAuxprops
    SaslAuxpropsDontUseCopy SaslAuxpropsDontUseCopyIgnore SaslCBinding SaslHost SaslRealm SaslSecProps Security ServerID
    SizeLimit SockbufMaxIncoming SockbufMaxIncomingAuth TCPBuffer ThreadQueues Threads TimeLimit TLSCACertificate
    TLSCACertificateFile TLSCACertificatePath TLSCertificate TLSCertificateFile TLSCertificateKey TLSCertificateKeyFile
    TLSCipherSuite TLSCRLCheck TLSCRLFile TLSDHParamFile TLSECName TLSProtocolMin TLSRandFile TLSVerifyClient
    ToolThreads WriteTimeout LogFileFormat LogFileOnly LogFileRotate";

/// The name in slapd's own case, if we know it.
pub(crate) fn spelling(name: &str) -> &str {
    ATTRIBUTES.split_whitespace().find(|known| known.eq_ignore_ascii_case(name)).unwrap_or(name)
}

/// For a name that slapd does not have, the one that is most like it.
pub(crate) fn nearest_to_unknown(name: &str) -> Option<&'static str> {
    let distance = |known: &&str| strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase());
    ATTRIBUTES.split_whitespace().min_by_key(distance).filter(|nearest| !nearest.eq_ignore_ascii_case(name))
}

impl GlobalConf<'_> {
    pub fn sets(&self, attribute: &str) -> bool {
        self.value(attribute).is_some()
    }

    pub fn value(&self, attribute: &str) -> Option<&Data> {
        self.attributes.iter().find(|(name, _)| name.eq_ignore_ascii_case(attribute)).map(|(_, value)| *value)
    }

    /// The same settings as Puppet code, with one resource for each attribute. A certificate and its key stay
    /// together, as slapd takes a new pair only in one modification.
    pub fn one_resource_per_key(&self) -> String {
        self.resources(TLS_PAIR.iter().all(|half| self.sets(half)))
    }

    /// For a host that has one half of the pair, where a hash of both would be partly set.
    pub fn one_resource_per_key_unpaired(&self) -> String {
        self.resources(false)
    }

    /// The certificate comes first and its key next, as slapd refuses other TLS settings without them.
    fn resources(&self, keeps_pair: bool) -> String {
        let half = |name: &str| TLS_PAIR.iter().position(|half| half.eq_ignore_ascii_case(name));
        let mut singles: Vec<_> =
            self.attributes.iter().filter(|(name, _)| !keeps_pair || half(name).is_none()).collect();
        singles.sort_by_key(|(name, _)| half(name).unwrap_or(TLS_PAIR.len()));
        let entry = |name: &str, value: &Data| format!("{} => {}", quoted(name), self.literal(value));
        let mut resources = Vec::new();
        for (name, value) in singles {
            let is_list = value.flattened().count() > 1;
            resources
                .push((*name, if is_list { format!("{{ {} }}", entry(name, value)) } else { self.literal(value) }));
        }
        if keeps_pair {
            let pair: Vec<_> = TLS_PAIR.iter().filter_map(|name| Some(entry(name, self.value(name)?))).collect();
            resources.insert(0, ("TLSCertificate", format!("{{ {} }}", pair.join(", "))));
        }
        resources
            .iter()
            .map(|(title, value)| format!("\nopenldap_global_conf {{ {}: value => {value} }}", quoted(title)))
            .collect()
    }

    fn literal(&self, value: &Data) -> String {
        let item = |item: &Data| match item.scalar_text() {
            Some(text) if !self.resource.is_sensitive("value") => quoted(&text),
            _ => "...".into(),
        };
        match value.flattened().map(item).collect::<Vec<_>>().as_slice() {
            [only] => only.clone(),
            items => format!("[{}]", items.join(", ")),
        }
    }
}

pub(crate) const CERTIFICATE: &str = "TLSCertificateFile";
pub(crate) const KEY: &str = "TLSCertificateKeyFile";
const TLS_PAIR: [&str; 2] = [CERTIFICATE, KEY];

pub(crate) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}
