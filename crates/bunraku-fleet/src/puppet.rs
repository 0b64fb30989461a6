//! Compiles a side's nodes with the installed Puppet. What Puppet reads is unknown, so nothing of it is cached.

use crate::inventory::{Contents, Node};
use crate::outcome::{Message, Outcome};
use crate::pair::Pair;
use crate::side::Side;
use bunraku_catalog::{Catalog, Data, Provenance, ResourceKind};
use bunraku_compile::{Compilation, Settings};
use bunraku_confine::Confinement;
use bunraku_puppet::{Compiled, Defaults, EngineError, Reply, Setup};
use bunraku_value::{EcoString, Error, Level, Map, Value};
use bunraku_world::{Refusal, World};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(600);

/// What compiles the catalogs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Native,
    Puppet,
}

/// How long Puppet took over one node, by its own clocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct PuppetTime {
    pub wall: Duration,
    pub cpu: Duration,
}

/// No process starts until it is needed.
pub(crate) struct Puppet {
    workers: bunraku_puppet::Engine,
    ruby: Option<PathBuf>,
    confinement: Confinement,
    version: OnceLock<Result<String, EngineError>>,
}

impl Puppet {
    pub(crate) fn new(settings: &Settings, ruby: Option<PathBuf>, confinement: &Confinement) -> Self {
        let path = |path: &EcoString| PathBuf::from(path.as_str());
        let workers = bunraku_puppet::Engine::new(Setup {
            ruby: ruby.clone(),
            root: path(&settings.root),
            environment: settings.environment.to_string(),
            manifest: path(&settings.manifest),
            modulepath: settings.modulepath.iter().map(path).collect(),
            vendormoduledir: settings.vendormoduledir.as_ref().map(path),
            hiera_config: settings.hiera_config.as_ref().map(path),
            confdir: path(&settings.confdir),
            defaults: if settings.puppet_version.major() >= 8 { Defaults::Puppet8 } else { Defaults::Puppet7 },
            time_limit: TIME_LIMIT,
            storeconfigs: settings.storeconfigs,
            server_facts: plain_map(&settings.server_facts),
            confinement: confinement.clone(),
        });
        Puppet { workers, ruby, confinement: confinement.clone(), version: OnceLock::new() }
    }

    pub(crate) fn version(&self) -> Result<&str, &EngineError> {
        self.version
            .get_or_init(|| bunraku_puppet::installed_version(self.ruby.as_deref(), &self.confinement))
            .as_deref()
    }

    fn compile(&self, world: &dyn World, node: &bunraku_compile::Node) -> Result<Compiled, EngineError> {
        let (facts, trusted_extensions) = (&plain_map(&node.facts), &plain_map(&node.trusted_extensions));
        let (classes, parameters) = (&classified(&node.classes), &classified(&node.parameters));
        let ask = |query: &str| match world.query(query) {
            Some(Ok(answer)) => Reply::Rows(answer.bytes.clone()),
            Some(Err(Refusal::Rejected(reason))) => Reply::Rejected(reason),
            Some(Err(Refusal::Unanswered(reason))) => Reply::Unanswered(reason),
            None => Reply::Rejected("There is no PuppetDB to ask".to_owned()),
        };
        self.workers.compile_asking(
            &bunraku_puppet::Node { name: &node.name, facts, trusted_extensions, classes, parameters },
            &ask,
        )
    }
}

impl Side<'_> {
    /// The node's outcome in the installed Puppet. It is `unsupported` when Puppet gives no answer.
    pub fn outcome_in_puppet(&self, node: &Node) -> (Outcome, PuppetTime) {
        if let Some(side) = self.delegate(node) {
            return side.outcome_in_puppet(node);
        }
        let mut time = PuppetTime::default();
        let outcome = self.outcome_by(node, |world, node| match self.puppet.compile(world, node) {
            Ok(compiled) => {
                time = PuppetTime { wall: compiled.wall_time, cpu: compiled.cpu_time };
                compilation(compiled)
            }
            Err(error) => {
                let catalog = Err(Error::unsupported(error.to_string()));
                Compilation { catalog, log: Vec::new(), provenance: Provenance::default() }
            }
        });
        (outcome, time)
    }

    /// The node's outcome, from the installed Puppet if that gives one where the side's engine does not.
    pub fn outcome_by_any_engine(&self, node: &Node) -> (Outcome, Engine) {
        let outcome = self.outcome(node);
        if self.engine() == Engine::Native && outcome.needs_puppet() && self.puppet.version().is_ok() {
            let mut puppets = self.outcome_in_puppet(node).0;
            if !puppets.is_unsupported() {
                puppets.provenance.secrets.extend(outcome.provenance.secrets);
                return (puppets, Engine::Puppet);
            }
        }
        (outcome, self.engine())
    }

    /// What selectors see of the node's catalog, if any engine gives one.
    pub fn contents(&self, node: &Node) -> Option<Contents> {
        let native = self.know(node).summary().map(|summary| summary.contents.clone());
        native.or_else(|| Some(self.outcome_by_any_engine(node).0.summary()?.contents))
    }
}

impl Pair<'_> {
    /// If either native outcome is unsupported, has Puppet compile both sides, so that no difference comes from the
    /// engines. If Puppet cannot, the unsupported outcomes get a hint that says why.
    pub(crate) fn fall_back(&self, node: &Node, native: &mut [Outcome; 2]) -> Option<[Outcome; 2]> {
        let reason = native.iter().find(|outcome| outcome.needs_puppet())?.catalog.as_ref().err()?.message.clone();
        if self.new.engine() == Engine::Puppet
            || native.iter().any(Outcome::has_run_away)
            || [&self.old, &self.new].iter().any(|side| side.describe(node).is_err())
        {
            return None;
        }
        match self.outcomes_in_puppet(node, &reason) {
            Ok(mut outcomes) => {
                for (outcome, native) in outcomes.iter_mut().zip(native) {
                    outcome.provenance.secrets.append(&mut native.provenance.secrets);
                }
                Some(outcomes)
            }
            Err(obstacle) => {
                let failures = native.iter_mut().filter_map(|outcome| outcome.catalog.as_mut().err());
                for failure in failures.filter(|failure| failure.is_unsupported) {
                    failure.hint = Some(format!("Puppet would compile this node instead, but {obstacle}"));
                }
                None
            }
        }
    }

    fn outcomes_in_puppet(&self, node: &Node, reason: &str) -> Result<[Outcome; 2], String> {
        let version = self.new.puppet.version().map_err(ToString::to_string)?;
        let text = format!("Compiled with Puppet {version}, because bunraku could not: {reason}");
        let compile = |side: &Side| match side.outcome_in_puppet(node).0 {
            Outcome { catalog: Err(failure), .. } if failure.is_unsupported => Err(failure.message),
            mut outcome => {
                outcome.log.insert(0, Message { level: Level::Notice.name().to_owned(), text: text.clone() });
                Ok(outcome)
            }
        };
        Ok([compile(&self.old)?, compile(&self.new)?])
    }
}

fn compilation(Compiled { catalog, log, secrets, storage, .. }: Compiled) -> Compilation {
    let provenance = Provenance {
        secrets: secrets.into_iter().map(Into::into).collect(),
        defined_types: catalog.as_ref().map(defined_types).unwrap_or_default(),
        storage,
        ..Provenance::default()
    };
    let log = log.into_iter().map(|(level, text)| (Level::from_name(&level).unwrap_or(Level::Warning), text));
    Compilation { catalog: catalog.map_err(Error::failed), log: log.collect(), provenance }
}

fn defined_types(catalog: &Catalog) -> Vec<EcoString> {
    let instances = catalog.resources.iter().filter(|resource| resource.kind == Some(ResourceKind::DefinedType));
    instances.map(|resource| resource.type_name.to_lowercase()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// As YAML, which keeps a classifier's symbols and its keys that are not text.
fn classified(map: &Map) -> String {
    bunraku_yaml::to_yaml(&map.clone().into())
}

/// Facts as JSON holds them. Like Puppet, it makes text of any other kind of value.
pub(crate) fn plain_map(map: &Map) -> bunraku_catalog::Map {
    map.iter()
        .map(|(key, value)| (key.to_string(), Data::from_value(value, Value::to_string, Value::to_string)))
        .collect()
}
