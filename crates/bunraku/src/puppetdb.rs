//! The options that say where PuppetDB is, and what it is asked for.

use anyhow::{Context, Result, bail};
use bunraku_confine::Scratch;
use bunraku_fleet::{Code, Exported, Member, PuppetDb, Selector};
use bunraku_puppetdb::{Client, Conf, Credentials};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// What `--facts` takes in place of a folder.
pub const AS_FACTS: &str = "puppetdb";

const CLIENT_TOOLS_CONF: &str = "client-tools/puppetdb.conf";

#[derive(clap::Args, Clone)]
pub struct Settings {
    /// What answers collectors of exported resources and puppetdb_query [default: puppetdb if one is configured, or off]
    #[arg(long, value_enum, value_name = "SOURCE", help_heading = "Other nodes")]
    exported: Option<Source>,

    /// A PuppetDB or OpenVoxDB, which is only read; can be repeated, and each is tried in turn
    #[arg(long, alias = "puppetdb-url", value_name = "URL", value_delimiter = ',', help_heading = "Other nodes")]
    puppetdb: Vec<String>,

    /// The certificate of the CA that signed PuppetDB's
    #[arg(long, alias = "puppetdb-ca", value_name = "FILE", help_heading = "Other nodes")]
    puppetdb_cacert: Option<PathBuf>,

    /// The certificate to show to PuppetDB
    #[arg(long, value_name = "FILE", help_heading = "Other nodes")]
    puppetdb_cert: Option<PathBuf>,

    /// That certificate's private key
    #[arg(long, value_name = "FILE", help_heading = "Other nodes")]
    puppetdb_key: Option<PathBuf>,

    /// A puppetdb.conf, for what the options leave open [default: that of PuppetDB's client tools, or in --confdir]
    #[arg(long, alias = "puppetdb-conf", value_name = "FILE", help_heading = "Other nodes")]
    puppetdb_config: Option<PathBuf>,

    /// How long PuppetDB may take over one request
    #[arg(long, value_name = "SECONDS", default_value_t = 30, help_heading = "Other nodes")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    puppetdb_timeout: u64,

    /// How many rows to ask PuppetDB for in one request
    #[arg(long, value_name = "ROWS", default_value_t = 5000, help_heading = "Other nodes")]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    puppetdb_page_size: u32,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Source {
    /// Nothing, as in Puppet without storeconfigs
    #[value(alias = "none")]
    Off,
    /// The catalogs and facts of all nodes, compiled from the same code
    Fleet,
    /// What the nodes last stored in PuppetDB
    Puppetdb,
}

/// A run's way to PuppetDB. No file is read and nothing is sent until it is needed.
pub struct Access<'a> {
    settings: &'a Settings,
    confdir: Option<&'a str>,
    /// The code whose settings count. In a diff, the change must not choose where its answers come from.
    trusted: &'a Code,
    connection: OnceCell<Option<Arc<PuppetDb>>>,
    pulled: OnceCell<Scratch>,
}

impl<'a> Access<'a> {
    pub fn new(settings: &'a Settings, confdir: Option<&'a str>, trusted: &'a Code) -> Self {
        Access { settings, confdir, trusted, connection: OnceCell::new(), pulled: OnceCell::new() }
    }

    pub fn exported(&self) -> Result<Exported> {
        Ok(match self.settings.exported {
            Some(Source::Off) => Exported::Off,
            Some(Source::Fleet) => Exported::Fleet(Arc::default()),
            Some(Source::Puppetdb) => Exported::PuppetDb(self.required()?.clone()),
            None => self.configured()?.cloned().map_or(Exported::Off, Exported::PuppetDb),
        })
    }

    pub fn configured(&self) -> Result<Option<&Arc<PuppetDb>>> {
        let connection = match self.connection.get() {
            Some(known) => known,
            None => {
                let client = self.client().context("cannot use the settings for PuppetDB")?;
                self.connection.get_or_init(|| client.map(|client| PuppetDb::new(client).into()))
            }
        };
        Ok(connection.as_ref())
    }

    pub fn required(&self) -> Result<&Arc<PuppetDb>> {
        self.configured()?.context(
            "no PuppetDB is configured: give --puppetdb URL, commit `puppetdb = \"URL\"` in bunraku.toml, \
             or set server_urls in ~/.puppetlabs/client-tools/puppetdb.conf",
        )
    }

    /// Fetches facts into a folder that lasts as long as this does. A fleet that answers needs those of all its nodes.
    pub fn members(&self, selectors: &[Selector]) -> Result<Vec<Member>> {
        let selectors = if self.settings.exported == Some(Source::Fleet) { &[] } else { selectors };
        bunraku_fleet::members(&[self.pull(selectors)?.to_owned()])
    }

    pub fn pull(&self, selectors: &[Selector]) -> Result<&Path> {
        let puppetdb = self.required()?;
        let folder = Scratch::new_in(&std::env::temp_dir(), "bunraku-facts-");
        let folder = folder.context("cannot make a temporary folder")?;
        let folder = self.pulled.get_or_init(|| folder).path();
        puppetdb.save_facts(selectors, folder).context("cannot fetch the facts")?;
        Ok(folder)
    }

    fn client(&self) -> Result<Option<Client>> {
        let (given, conf) = (self.settings, self.conf()?);
        let urls = if given.puppetdb.is_empty() { &conf.urls } else { &given.puppetdb };
        if urls.is_empty() {
            return Ok(None);
        }
        let needs_tls = urls.iter().any(|url| url.starts_with("https:"));
        let read = |given: &Option<PathBuf>, usual: &Option<PathBuf>| {
            given.as_ref().or(usual.as_ref()).filter(|_| needs_tls).map(|path| self.read(path)).transpose()
        };
        let identity = match (read(&given.puppetdb_cert, &conf.cert)?, read(&given.puppetdb_key, &conf.key)?) {
            (Some(cert), Some(key)) => Some((cert, key)),
            (None, None) => None,
            _ => bail!("--puppetdb-cert and --puppetdb-key go together"),
        };
        let credentials = Credentials { cacert: read(&given.puppetdb_cacert, &conf.cacert)?, identity };
        Client::new(urls, &credentials, Duration::from_secs(given.puppetdb_timeout), given.puppetdb_page_size).map(Some)
    }

    fn conf(&self) -> Result<Conf> {
        let usual = [
            std::env::home_dir().map(|home| home.join(".puppetlabs").join(CLIENT_TOOLS_CONF)),
            Some(Path::new("/etc/puppetlabs").join(CLIENT_TOOLS_CONF)),
            self.confdir.map(|confdir| Path::new(confdir).join("puppetdb.conf")),
        ];
        let found = || usual.into_iter().flatten().find(|path| path.is_file());
        let Some(path) = self.settings.puppetdb_config.clone().or_else(found) else { return Ok(Conf::default()) };
        let text = self.read(&path)?;
        let conf = bunraku_fleet::decode(&text).and_then(|text| Conf::parse(&text, path.parent().unwrap_or(&path)));
        conf.with_context(|| format!("cannot read {}", path.display()))
    }

    /// A file of the repository is read as the trusted code has it.
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let (whole, folder) = (std::path::absolute(path)?, self.trusted.user_folder());
        let inside = whole.strip_prefix(&folder).ok().and_then(Path::to_str).filter(|inside| !inside.starts_with(".."));
        let read = || match inside {
            Some(inside) => crate::trust::reviewed_file(self.trusted, inside),
            None => Ok(std::fs::read(path)?),
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }
}
