//! hiera.yaml version 5.

use super::{Config, Function, LevelSpec, Locations, Text, entries, hash, text, texts, with_defaults};
use bunraku_value::{EcoString, Map, Result, constant_type};

const DEFAULTS: &str = "
defaults: {datadir: data, data_hash: yaml_data}
hierarchy: [{name: Common, path: common.yaml}]";

const FUNCTION_SETTINGS: [&str; 5] = ["data_hash", "lookup_key", "data_dig", "hiera3_backend", "v4_data_hash"];
const FUNCTION_CHOICES: &str = "data_hash, lookup_key, data_dig, or hiera3_backend";
const LOCATION_SETTINGS: [&str; 7] = ["path", "paths", "glob", "globs", "uri", "uris", "mapped_paths"];

fn schema() -> String {
    let members =
        |names: &[&str], of: &str| names.iter().map(|name| format!("Optional[{name}] => {of}, ")).collect::<String>();
    let common = members(&["data_hash", "lookup_key", "data_dig", "datadir"], "String[1]")
        + r"Optional[options] => Hash[Pattern[/\A[A-Za-z](:?[0-9A-Za-z_-]*[0-9A-Za-z])?\z/], Data]";
    let level = [
        members(&["hiera3_backend", "v4_data_hash", "path", "glob", "uri"], "String[1]"),
        members(&["paths", "globs", "uris"], "Array[String[1], 1]"),
        members(&["mapped_paths"], "Array[String[1], 3, 3]"),
    ];
    let hierarchy = format!("Array[Struct[{{name => String[1], {}{common}}}]]", level.concat());
    let hierarchies = members(&["hierarchy", "plan_hierarchy", "default_hierarchy"], &hierarchy);
    format!("Struct[{{version => Integer[5, 5], {hierarchies}Optional[defaults] => Struct[{{{common}}}]}}]")
}

pub fn read(source: Text, settings: &Map) -> Result<Config> {
    let settings = with_defaults(settings, DEFAULTS);
    constant_type!(&schema()).assert_instance(source.subject(), &settings.clone().into())?;
    let defaults = hash(&settings, "defaults").unwrap_or_default();
    check_entry(&source, &defaults, "defaults")?;
    let hierarchy = |name: &str| {
        let levels = entries(&settings, name).map(|entry| level(&source, entry, &defaults));
        let levels = levels.collect::<Result<Vec<_>>>()?;
        source.check_distinct(&levels, "Hierarchy name", "name").map(|()| levels)
    };
    let levels = hierarchy("hierarchy")?;
    entries(&settings, "plan_hierarchy").try_for_each(|entry| level(&source, entry, &defaults).map(drop))?;
    let default_levels = settings.get("default_hierarchy").map(|_| hierarchy("default_hierarchy")).transpose()?;
    Ok(Config { default_levels, ..Config::new(source, 5, levels) })
}

fn check_entry(source: &Text, entry: &Map, place: &str) -> Result<()> {
    let count = |settings: &[&str]| settings.iter().filter(|setting| entry.contains_key(**setting)).count();
    let options = hash(entry, "options").unwrap_or_default();
    let problem = if count(&FUNCTION_SETTINGS) > 1 {
        format!("Only one of {FUNCTION_CHOICES} can be defined in {place}")
    } else if count(&LOCATION_SETTINGS) > 1 {
        format!("Only one of path, paths, glob, globs, uri, uris, or mapped_paths can be defined in {place}")
    } else if let Some(reserved) = ["path", "uri"].into_iter().find(|name| options.contains_key(*name)) {
        format!("Option key '{reserved}' used in {place} is reserved by Puppet")
    } else {
        return Ok(());
    };
    Err(source.error(problem, None))
}

fn level(source: &Text, entry: &Map, defaults: &Map) -> Result<LevelSpec> {
    let name = text(entry, "name").unwrap_or_default();
    check_entry(source, entry, &format!("hierarchy '{name}'"))?;
    if let Some(backend @ ("yaml" | "json" | "hocon")) = text(entry, "hiera3_backend").as_deref() {
        let advice = format!("Use \"data_hash: {backend}_data\" instead of \"hiera3_backend: {backend}\"");
        return Err(source.error_at(advice, "hiera3_backend:"));
    }
    let function_in =
        |entry| FUNCTION_SETTINGS.iter().find_map(|setting| Some(Function::new(setting, text(entry, setting)?)));
    let Some(function) = function_in(entry).or_else(|| function_in(defaults)) else {
        return Err(source.error(format!("One of {FUNCTION_CHOICES} must be defined in hierarchy '{name}'"), None));
    };
    Ok(LevelSpec {
        name,
        function,
        datadir: text(entry, "datadir").or_else(|| text(defaults, "datadir")).unwrap_or("data".into()),
        locations: locations(entry),
        extension: EcoString::new(),
        options: hash(entry, "options").or_else(|| hash(defaults, "options")).unwrap_or_default(),
    })
}

fn locations(entry: &Map) -> Locations {
    match LOCATION_SETTINGS.into_iter().find_map(|setting| Some((setting, texts(entry, setting)?))) {
        Some(("path" | "paths", paths)) => Locations::Paths(paths),
        Some(("glob" | "globs", globs)) => Locations::Globs(globs),
        Some(("uri" | "uris", uris)) => Locations::Uris(uris),
        Some((_, triple)) => <[EcoString; 3]>::try_from(triple)
            .map_or(Locations::None, |[collection, variable, path]| Locations::Mapped { collection, variable, path }),
        None => Locations::None,
    }
}
