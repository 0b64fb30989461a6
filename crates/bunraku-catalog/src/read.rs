//! Catalog files, in the shapes that Puppet, Puppet Server and PuppetDB have written.

use crate::json::{self, Parsed, Parser, distinct};
use crate::{Catalog, Data, Edge, JsonError, Map, Resource, ResourceKind, capitalize, split_reference};
use bunraku_value::Value;
use bunraku_yaml::Mode;
use ecow::EcoString;
use rustc_hash::FxHashMap;
use std::io::Read;

/// The most that a gzipped catalog may unpack to.
const MAX_UNPACKED: u64 = 512 << 20;

/// Names the place of a fault, never a value, which may be a secret.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot unpack the gzipped catalog: {0}")]
    Gzip(#[from] std::io::Error),
    #[error("the gzipped catalog unpacks to more than 512 MiB")]
    TooLarge,
    #[error("not valid JSON: {0}")]
    Json(#[from] JsonError),
    #[error("neither JSON nor valid YAML: {0}")]
    Yaml(#[from] bunraku_yaml::Error),
    #[error("not a catalog: {0}")]
    Shape(String),
}

fn shape(problem: impl Into<String>) -> ReadError {
    ReadError::Shape(problem.into())
}

impl Catalog {
    /// Reads JSON, PSON or YAML, gzipped or not. The content decides, not the file's name.
    pub fn read(bytes: &[u8]) -> Result<Catalog, ReadError> {
        if !bytes.starts_with(&[0x1f, 0x8b]) {
            return parse(bytes);
        }
        let mut unpacked = Vec::new();
        flate2::read::MultiGzDecoder::new(bytes).take(MAX_UNPACKED + 1).read_to_end(&mut unpacked)?;
        if unpacked.len() as u64 > MAX_UNPACKED {
            return Err(ReadError::TooLarge);
        }
        parse(&unpacked)
    }

    /// Finds the catalog in a parsed document.
    pub fn from_data(document: Data) -> Result<Catalog, ReadError> {
        let mut fields = unwrap_document(document)?;
        let entries = list(fields.remove("resources")).ok_or_else(|| shape("`resources` is not a list"))?;
        let resources = entries.into_iter().enumerate().map(|(index, entry)| Draft::of(entry).finish(index));
        Catalog::from_fields(fields, resources.collect::<Result<_, _>>()?)
    }

    fn from_fields(mut fields: Map, resources: Vec<Resource>) -> Result<Catalog, ReadError> {
        let edges = match fields.remove("edges") {
            None | Some(Data::Null) => Vec::new(),
            edges => list(edges).ok_or_else(|| shape("`edges` is not a list"))?,
        };
        let certname = fields.remove("certname").and_then(text);
        Ok(Catalog {
            from_puppetdb: certname.is_some(),
            name: certname.or(fields.remove("name").and_then(text)).unwrap_or_default(),
            environment: fields.remove("environment").and_then(text).unwrap_or_default(),
            version: fields.remove("version").unwrap_or_default(),
            code_id: fields.remove("code_id").and_then(text),
            tags: fields.remove("tags").and_then(texts).unwrap_or_default(),
            classes: fields.remove("classes").and_then(texts).unwrap_or_default(),
            metadata: static_metadata(fields.remove("metadata")),
            recursive_metadata: static_metadata(fields.remove("recursive_metadata")),
            edges: containment(&edges, &resources)?,
            resources,
        })
    }
}

fn parse(bytes: &[u8]) -> Result<Catalog, ReadError> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if bytes.trim_ascii().is_empty() {
        return Err(shape("the file is empty"));
    }
    match bytes.trim_ascii_start().first() {
        Some(b'{') => match json::read(bytes, document)? {
            (fields, Some(resources)) => Catalog::from_fields(fields, resources?),
            (fields, None) => Catalog::from_data(Data::Map(fields)),
        },
        Some(b'[') => Catalog::from_data(Data::from_json(bytes)?),
        // YAML's reader knows UTF-16, which is how PowerShell saves a command's output, and JSON is YAML too.
        _ => Catalog::from_data(from_yaml(&bunraku_yaml::from_yaml(bytes, Mode::Objects)?)?),
    }
}

type Listed = Result<Vec<Resource>, ReadError>;

/// The fields of a JSON object. A list of `resources`, which is most of a catalog, never becomes `Data`.
fn document(parser: &mut Parser) -> Parsed<(Map, Option<Listed>)> {
    let (mut fields, mut listed) = (Vec::new(), None);
    parser.peek();
    parser.members(|parser, key| {
        if key != "resources" || parser.peek() != Some(b'[') {
            listed.take_if(|_| key == "resources");
            return parser.value(1).map(|value| fields.push((key.into(), value)));
        }
        let listed = listed.insert(Ok(Vec::new()));
        parser.elements(|parser| {
            let draft = Draft::read(parser)?;
            if let Ok(resources) = listed {
                match draft.finish(resources.len()) {
                    Ok(resource) => resources.push(resource),
                    Err(error) => *listed = Err(error),
                }
            }
            Ok(())
        })
    })?;
    Ok((distinct(fields), listed))
}

fn from_yaml(value: &Value) -> Result<Data, ReadError> {
    Ok(match value {
        Value::Undef => Data::Null,
        Value::Bool(flag) => Data::Bool(*flag),
        Value::Int(number) => Data::Int(*number),
        Value::Float(number) => Data::Float(*number),
        Value::Str(text) | Value::Symbol(text) => Data::Str(text.clone()),
        Value::Bytes(bytes) | Value::Binary(bytes) => Data::from_bytes(bytes.to_vec()),
        Value::Array(items) => Data::Array(items.iter().map(from_yaml).collect::<Result<_, _>>()?),
        Value::Hash(entries) => {
            let entry = |(key, value)| {
                Ok((text(from_yaml(key)?).ok_or_else(|| shape("a key is not a string"))?, from_yaml(value)?))
            };
            Data::Map(distinct(entries.iter().map(entry).collect::<Result<_, ReadError>>()?))
        }
        _ => return Err(shape("it holds a Ruby object that is not data")),
    })
}

fn unwrap_document(document: Data) -> Result<Map, ReadError> {
    match document {
        Data::Map(fields) if fields.get("resources").is_some() => Ok(fields),
        Data::Map(mut fields) => match fields.remove("catalog").or_else(|| fields.remove("data")) {
            Some(inner) => unwrap_document(inner),
            None => Err(shape("it has no `resources`")),
        },
        Data::Array(items) => match <[Data; 1]>::try_from(items) {
            Ok([only]) => unwrap_document(only),
            Err(items) => Err(shape(format!("it is a list of {} items, where one catalog was expected", items.len()))),
        },
        _ => Err(shape("it is not a mapping with `resources`")),
    }
}

/// PuppetDB's query API puts lists under `data`.
fn list(data: Option<Data>) -> Option<Vec<Data>> {
    match data? {
        Data::Array(items) => Some(items),
        Data::Map(mut fields) => list(fields.remove("data")),
        _ => None,
    }
}

fn text(data: Data) -> Option<EcoString> {
    match data {
        Data::Str(text) => Some(text),
        other => other.scalar_text().map(|text| text.as_ref().into()),
    }
}

fn texts(data: Data) -> Option<Vec<EcoString>> {
    let Data::Array(items) = data else { return None };
    items.into_iter().map(text).collect()
}

/// Puppet 3's wrapper has a `metadata` of its own, which holds only `api_version`.
fn static_metadata(data: Option<Data>) -> Map {
    let Some(Data::Map(entries)) = data else { return Map::default() };
    entries.0.into_iter().filter(|(_, value)| value.as_map().is_some()).collect()
}

/// A resource, as its fields come in.
#[derive(Default)]
struct Draft {
    resource: Resource,
    title: Option<EcoString>,
    problem: Option<&'static str>,
}

impl Draft {
    fn of(entry: Data) -> Self {
        let mut draft = Draft::default();
        match entry {
            Data::Map(fields) => fields.0.into_iter().for_each(|(key, value)| draft.set(&key, value)),
            _ => draft.problem = Some("is not a mapping"),
        }
        draft
    }

    fn read(parser: &mut Parser) -> Parsed<Self> {
        if parser.peek() != Some(b'{') {
            return parser.value(2).map(Draft::of);
        }
        let mut draft = Draft::default();
        parser.members(|parser, key| parser.value(3).map(|value| draft.set(key, value)))?;
        Ok(draft)
    }

    fn set(&mut self, key: &str, value: Data) {
        let resource = &mut self.resource;
        let mut names = |value, problem| {
            let names = texts(value);
            self.problem = self.problem.or(names.is_none().then_some(problem));
            names.unwrap_or_default()
        };
        match (key, value) {
            (_, Data::Null) => {}
            ("type", value) => resource.type_name = text(value).unwrap_or_default(),
            ("title", value) => self.title = text(value),
            ("tags", value) => {
                resource.tags = names(value, "has `tags` that are not a list of strings").iter().collect()
            }
            ("file", value) => resource.file = text(value).filter(|file| !file.is_empty()),
            ("line", Data::Int(line)) => resource.line = line.try_into().ok(),
            ("line", value) => resource.line = value.as_str().and_then(|line| line.parse().ok()),
            ("exported", value) => resource.exported = value != Data::Bool(false),
            ("kind", value) => resource.kind = value.as_str().and_then(ResourceKind::parse),
            ("parameters", Data::Map(parameters)) => resource.parameters = parameters,
            ("parameters", _) => self.problem = Some("has `parameters` that are not a mapping"),
            ("sensitive_parameters", value) => {
                resource.sensitive_parameters =
                    names(value, "has `sensitive_parameters` that are not a list of strings");
            }
            _ => {}
        }
    }

    fn finish(self, index: usize) -> Result<Resource, ReadError> {
        let Draft { mut resource, title, problem } = self;
        let fault = |problem: &str| shape(format!("resource {} {problem}", index + 1));
        if let Some(problem) = problem.or(resource.type_name.is_empty().then_some("has no `type`")) {
            return Err(fault(problem));
        }
        if !resource.type_name.starts_with(|first: char| first.is_ascii_uppercase()) {
            resource.type_name = capitalize(&resource.type_name);
        }
        resource.title = title.ok_or_else(|| fault("has no `title` in UTF-8"))?;
        // Puppet spells the main class both ways, depending on how often the catalog was read and written.
        if resource.type_name == "Class" && resource.title == "Main" {
            resource.title = "main".into();
        }
        Ok(resource)
    }
}

fn containment(edges: &[Data], resources: &[Resource]) -> Result<Vec<Edge>, ReadError> {
    let mut positions = FxHashMap::with_capacity_and_hasher(resources.len(), Default::default());
    for (position, resource) in resources.iter().enumerate() {
        if positions.insert((resource.type_name.as_str(), resource.title.as_str()), position).is_some() {
            return Err(shape(format!("{resource} is listed twice")));
        }
    }
    let find = |(type_name, title): (&str, &str)| {
        positions.get(&(type_name, title)).copied().or_else(|| {
            let type_name = capitalize(type_name);
            let title = match type_name.as_str() {
                "Class" if title.eq_ignore_ascii_case("main") => "main".into(),
                "Class" => capitalize(title),
                _ => title.into(),
            };
            positions.get(&(type_name.as_str(), title.as_str())).copied()
        })
    };
    let mut found = Vec::with_capacity(edges.len());
    for (index, edge) in edges.iter().enumerate() {
        // PuppetDB's other kinds of edge repeat the resources' own parameters.
        if edge.get("relationship").and_then(Data::as_str).is_some_and(|kind| kind != "contains") {
            continue;
        }
        let end = |name| edge_end(edge, name).ok_or_else(|| shape(format!("edge {} has no `{name}`", index + 1)));
        // A catalog from which resources were trimmed keeps their edges.
        found.extend(find(end("source")?).zip(find(end("target")?)).map(|(source, target)| Edge { source, target }));
    }
    Ok(found)
}

fn edge_end<'e>(edge: &'e Data, name: &str) -> Option<(&'e str, &'e str)> {
    let field = |data: &'e Data, key: &str| data.get(key)?.as_str();
    match edge.get(name) {
        Some(Data::Str(reference)) => split_reference(reference),
        Some(end) => field(end, "type").zip(field(end, "title")),
        None => field(edge, &format!("{name}_type")).zip(field(edge, &format!("{name}_title"))),
    }
}
