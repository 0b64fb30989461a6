//! The modules' `metadata.json`. For some faults Puppet leaves a module out, and for others it compiles nothing.
//!
//! They are read once for all nodes and are no node's reads, so that a new version number reaches none.

use crate::Environment;
use crate::loader::modules::is_module_name;
use bunraku_value::text::concat;
use bunraku_value::{EcoString, Error, Result, Value, bail, eco_format};
use bunraku_world::{Digest, Kind, Tree, World};
use std::collections::BTreeMap;

const FILE: &str = "metadata.json";
const REQUIRED: [&str; 5] = ["source", "author", "version", "license", "dependencies"];

#[derive(Debug)]
pub enum Fault {
    HidesModule(EcoString),
    FailsEveryNode(&'static str),
    /// It fails a node once the module's code needs a function or a type from elsewhere.
    NamelessDependency,
}

/// By the module's name.
pub type MetadataFaults = BTreeMap<EcoString, Fault>;

impl Environment {
    /// Stands for all that compiles take from the metadata without reading it. A kept result must have the same.
    pub fn metadata_digest(&self, tree: &Tree) -> Digest {
        Digest::of(format!("{:?}", self.metadata_faults(tree)).as_bytes())
    }

    /// The folder of a module that Puppet uses. One that it leaves out still hides the later ones of its name.
    pub fn module_folder(&self, world: &dyn World, name: &str) -> Option<EcoString> {
        self.first_folder(world, name).filter(|_| self.why_hidden(world.tree(), name).is_none())
    }

    pub(crate) fn first_folder(&self, world: &dyn World, name: &str) -> Option<EcoString> {
        let mut candidates = self.settings.modulepath.iter().map(|folder| concat([folder, "/", name]));
        candidates.find(|path| world.kind(path) == Some(Kind::Folder))
    }

    pub(crate) fn why_hidden(&self, tree: &Tree, name: &str) -> Option<&str> {
        let Fault::HidesModule(why) = self.metadata_faults(tree).get(name)? else { return None };
        Some(why)
    }

    /// Puppet reads the metadata of every module, also of those that the node does not use.
    pub(crate) fn check_metadata(&self, tree: &Tree) -> Result<()> {
        self.metadata_faults(tree).iter().try_for_each(|(name, fault)| match fault {
            Fault::HidesModule(_) => Ok(()),
            Fault::FailsEveryNode(why) => bail!("Puppet can load no module, since the {FILE} of {name} {why}"),
            Fault::NamelessDependency => {
                Err(Error::unsupported(format!("A dependency in the {FILE} of {name} has no \"name\"")))
            }
        })
    }

    fn metadata_faults(&self, tree: &Tree) -> &MetadataFaults {
        self.metadata_faults.get_or_init(|| {
            let world = tree.recorder();
            let names = self.settings.modulepath.iter().flat_map(|parent| world.children_with(parent, FILE).to_vec());
            let fault_of = |name: &str| match world.file(&concat([&self.first_folder(&world, name)?, "/", FILE])) {
                Ok(file) => fault(&file?.bytes, self.settings.is_strict()),
                Err(_) => Some(Fault::FailsEveryNode("cannot be read")),
            };
            names
                .filter(|name| is_module_name(name))
                .filter_map(|name| Some((name.clone(), fault_of(&name)?)))
                .collect()
        })
    }
}

/// The names of the modules, without their authors'.
pub fn dependencies(text: &[u8]) -> Vec<EcoString> {
    let metadata = parse(text).unwrap_or_default();
    let listed = field(&metadata, "dependencies").and_then(Value::as_array).unwrap_or_default();
    listed.iter().filter_map(|entry| Some(field(entry, "name")?.as_str()?.rsplit(['/', '-']).next()?.into())).collect()
}

fn parse(text: &[u8]) -> Option<Value> {
    bunraku_yaml::from_json(text).ok().filter(|_| !text.starts_with("\u{feff}".as_bytes()))
}

fn fault(text: &[u8], is_strict: bool) -> Option<Fault> {
    let metadata = match parse(text) {
        None => return (is_strict && !text.is_empty()).then(|| Fault::HidesModule("is not valid JSON".into())),
        Some(Value::Hash(entries)) if entries.is_empty() => return None,
        Some(Value::Array(items)) if items.is_empty() => return None,
        Some(metadata) => metadata,
    };
    let is_sound =
        |object: &Value| object.as_hash().is_some() && field(object, "name").is_none_or(|it| it.as_str().is_some());
    if !is_sound(&metadata) {
        return Some(Fault::FailsEveryNode("is not an object with a string as its \"name\""));
    }
    if let Some(key) = REQUIRED.into_iter().find(|key| field(&metadata, key).is_none()) {
        return Some(Fault::HidesModule(eco_format!("lacks \"{key}\"")));
    }
    let Some(dependencies) = field(&metadata, "dependencies").and_then(Value::as_array) else {
        return Some(Fault::HidesModule("has no array as \"dependencies\"".into()));
    };
    if !dependencies.iter().all(is_sound) {
        return Some(Fault::FailsEveryNode("has a dependency that is not an object with a string as its \"name\""));
    }
    dependencies.iter().any(|dependency| field(dependency, "name").is_none()).then_some(Fault::NamelessDependency)
}

fn field<'v>(object: &'v Value, key: &str) -> Option<&'v Value> {
    object.as_hash()?.get(key).filter(|value| !value.is_undef())
}
