//! hiera.yaml versions 3 and 4.

use super::{Config, Function, LevelSpec, Locations, Text, entries, hash, text, texts, with_defaults};
use crate::deep_merge::DeepMerge;
use crate::merge::Strategy;
use bunraku_value::{EcoString, Hash, Map, Result, constant_type, eco_format};

const VERSION3_DEFAULTS: &str = "
backends: [yaml]
hierarchy: ['nodes/%{::trusted.certname}', common]
merge_behavior: native
deep_merge_options: {}";

const VERSION3_SCHEMA: &str = "Struct[{
    Optional[version] => Integer[3, 3],
    backends => Variant[String[1], Array[String[1]]],
    Optional[logger] => String[1],
    merge_behavior => Enum[deep, deeper, native],
    deep_merge_options => Hash[String[1], Variant[String, Boolean]],
    hierarchy => Variant[String[1], Array[String[1]]]}]";

const VERSION4_DEFAULTS: &str = "{datadir: data, hierarchy: [{name: common, backend: yaml}]}";

const VERSION4_SCHEMA: &str = "Struct[{
    version => Integer[4, 4],
    datadir => String[1],
    hierarchy => Array[Struct[{
        backend => String[1],
        name => String[1],
        Optional[datadir] => String[1],
        Optional[path] => String[1],
        Optional[paths] => Array[String[1]]}]]}]";

pub fn version3(source: Text, settings: &Map) -> Result<Config> {
    let settings = with_defaults(settings, VERSION3_DEFAULTS);
    let backends = texts(&settings, "backends").unwrap_or_default();
    let mut general = settings.clone();
    for backend in &backends {
        if let Some(options) = general.shift_remove(backend.as_str()) {
            let subject = format!("{} entry '{backend}'", source.subject());
            constant_type!("Hash[String[1], Any]").assert_instance(subject, &options)?;
        }
    }
    constant_type!(VERSION3_SCHEMA).assert_instance(source.subject(), &general.into())?;

    let level = |backend: &EcoString| {
        let options = hash(&settings, backend).unwrap_or_default();
        let is_eyaml = backend == "eyaml";
        let other = || if is_eyaml { ("lookup_key", "eyaml_lookup_key") } else { ("hiera3_backend", backend.as_str()) };
        LevelSpec {
            name: backend.clone(),
            function: file_function(backend).unwrap_or_else(|| Function::new(other().0, other().1.into())),
            datadir: text(&options, "datadir").unwrap_or("hieradata".into()),
            locations: Locations::Paths(texts(&settings, "hierarchy").unwrap_or_default()),
            extension: text(&options, "extension").map_or_else(|| extension(backend), |name| eco_format!(".{name}")),
            options: if is_eyaml { options } else { Hash::default() },
        }
    };
    let levels: Vec<_> = backends.iter().map(level).collect();
    source.check_distinct(&levels, "Backend", "")?;
    let behavior = text(&settings, "merge_behavior").filter(|behavior| behavior != "native");
    let deep =
        behavior.map(|behavior| DeepMerge::new(hash(&settings, "deep_merge_options").as_ref(), behavior == "deep"));
    Ok(Config { hash_merge: deep.transpose()?.map(Strategy::Deep), ..Config::new(source, 3, levels) })
}

pub fn version4(source: Text, settings: &Map) -> Result<Config> {
    let settings = with_defaults(settings, VERSION4_DEFAULTS);
    constant_type!(VERSION4_SCHEMA).assert_instance(source.subject(), &settings.clone().into())?;
    let level = |entry: &Map| {
        let backend = text(entry, "backend").unwrap_or_default();
        let unknown = || source.error_at(format!("No data provider is registered for backend '{backend}'"), &backend);
        let paths = ["paths", "path", "name"].into_iter().find_map(|setting| texts(entry, setting));
        Ok(LevelSpec {
            name: text(entry, "name").unwrap_or_default(),
            function: file_function(&backend).ok_or_else(unknown)?,
            datadir: text(entry, "datadir").or_else(|| text(&settings, "datadir")).unwrap_or_default(),
            locations: Locations::Paths(paths.unwrap_or_default()),
            extension: extension(&backend),
            options: Hash::default(),
        })
    };
    let levels = entries(&settings, "hierarchy").map(level).collect::<Result<Vec<_>>>()?;
    source.check_distinct(&levels, "Hierarchy name", "name")?;
    Ok(Config::new(source, 4, levels))
}

fn file_function(backend: &str) -> Option<Function> {
    matches!(backend, "yaml" | "json" | "hocon").then(|| Function::new("data_hash", eco_format!("{backend}_data")))
}

fn extension(backend: &str) -> EcoString {
    if backend == "hocon" { ".conf".into() } else { eco_format!(".{backend}") }
}
