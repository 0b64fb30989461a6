//! How an environment is set up, and what code sees of that in `$settings::`.

use bunraku_value::limits::Allowance;
use bunraku_value::{EcoString, Map, PuppetVersion, Value, eco_format};

/// Paths are absolute.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The environment's folder.
    pub root: EcoString,
    /// The environment's name.
    pub environment: EcoString,
    /// The main manifest: a file, or a folder of them.
    pub manifest: EcoString,
    /// Code to compile in place of the main manifest.
    pub code: Option<EcoString>,
    pub modulepath: Vec<EcoString>,
    /// The modules that come with Puppet. They are on Ruby's load path, and not on the modulepath.
    pub vendormoduledir: Option<EcoString>,
    /// The global Hiera layer.
    pub hiera_config: Option<EcoString>,
    pub confdir: EcoString,
    pub puppet_version: PuppetVersion,
    pub server_facts: Map,
    /// Whether exported resources are kept and collected. The `World` then has a database.
    pub storeconfigs: bool,
    /// For each node's compile.
    pub allowance: Allowance,
}

impl Settings {
    /// The defaults for the environment in `root`.
    pub fn new(root: &str, puppet_version: PuppetVersion) -> Self {
        let server_facts = [
            ("serverversion", puppet_version.as_str()),
            ("servername", "puppet.example.org"),
            ("serverip", "192.0.2.1"),
        ];
        Settings {
            root: root.into(),
            environment: "production".into(),
            manifest: eco_format!("{root}/manifests"),
            code: None,
            modulepath: vec![eco_format!("{root}/modules")],
            vendormoduledir: None,
            hiera_config: None,
            confdir: "/etc/puppetlabs/puppet".into(),
            server_facts: server_facts.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            puppet_version,
            storeconfigs: false,
            allowance: Allowance::default(),
        }
    }

    /// Puppet 8 turns several warnings into errors, an unknown variable among them.
    pub(crate) fn is_strict(&self) -> bool {
        self.puppet_version.major() >= 8
    }

    pub(crate) fn hiera(&self) -> bunraku_hiera::Settings {
        let is_global = self.hiera_config.as_deref() == Some(&format!("{}/hiera.yaml", self.root));
        bunraku_hiera::Settings {
            global_config: self.hiera_config.clone(),
            root: self.root.clone(),
            environment_layer: !is_global,
            version: self.puppet_version.clone(),
        }
    }

    /// `$settings::NAME`, as on a Puppet Server with default settings. `None` for one that we do not know.
    pub(crate) fn variable(&self, name: &str) -> Option<Value> {
        const VARDIR: &str = "/opt/puppetlabs/server/data/puppetserver";
        let in_confdir = |path: &str| Value::Str(eco_format!("{}/{path}", self.confdir));
        let server_name = || self.server_facts.get("servername").map(Value::to_string).unwrap_or_default();
        Some(match name {
            "environment" => self.environment.clone().into(),
            "manifest" => self.manifest.clone().into(),
            "modulepath" => self.modulepath.join(":").into(),
            "confdir" => self.confdir.clone().into(),
            "hiera_config" => self.hiera_config.clone().map_or_else(|| in_confdir("hiera.yaml"), Value::Str),
            "config" => in_confdir("puppet.conf"),
            "autosign" => in_confdir("autosign.conf"),
            "route_file" => in_confdir("routes.yaml"),
            "fileserverconfig" => in_confdir("fileserver.conf"),
            "csr_attributes" => in_confdir("csr_attributes.yaml"),
            "ssldir" => in_confdir("ssl"),
            "certdir" => in_confdir("ssl/certs"),
            "privatekeydir" => in_confdir("ssl/private_keys"),
            "publickeydir" => in_confdir("ssl/public_keys"),
            "localcacert" => in_confdir("ssl/certs/ca.pem"),
            "hostcrl" => in_confdir("ssl/crl.pem"),
            "hostcert" => in_confdir(&format!("ssl/certs/{}.pem", server_name())),
            "hostprivkey" => in_confdir(&format!("ssl/private_keys/{}.pem", server_name())),
            "certname" => server_name().into(),
            "codedir" => "/etc/puppetlabs/code".into(),
            "environmentpath" => "/etc/puppetlabs/code/environments".into(),
            "vardir" => VARDIR.into(),
            "libdir" => format!("{VARDIR}/lib").into(),
            "statedir" => format!("{VARDIR}/state").into(),
            "reportdir" => format!("{VARDIR}/reports").into(),
            "logdir" => "/var/log/puppetlabs/puppetserver".into(),
            "rundir" => "/var/run/puppetlabs/puppetserver".into(),
            "server" | "ca_server" | "report_server" | "user" | "group" => "puppet".into(),
            "serverport" | "masterport" | "ca_port" | "report_port" => Value::Int(8140),
            "runinterval" => Value::Int(1800),
            "storeconfigs_backend" => "puppetdb".into(),
            "digest_algorithm" => "sha256".into(),
            "node_terminus" => "plain".into(),
            "log_level" => "notice".into(),
            "strict" => (if self.is_strict() { "error" } else { "warning" }).into(),
            "strict_variables" => self.is_strict().into(),
            "include_legacy_facts" | "preprocess_deferred" => (!self.is_strict()).into(),
            "storeconfigs" => self.storeconfigs.into(),
            "noop" | "tasks" | "show_diff" | "use_srv_records" | "trace" | "splay" => false.into(),
            "rich_data" | "static_catalogs" | "report" | "pluginsync" => true.into(),
            _ => return None,
        })
    }
}

/// Puppet's other settings. Their values depend on a server that we do not see.
const OTHER_SETTINGS: &str = include_str!("other_settings.txt");

pub(crate) fn is_puppet_setting(name: &str) -> bool {
    OTHER_SETTINGS.split_whitespace().any(|setting| setting == name)
}
