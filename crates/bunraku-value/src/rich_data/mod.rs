//! Values as a catalog holds them: plain data, with `__ptype` hashes for everything else.

mod types;

use crate::types::Resolver;
use crate::{Kind, Map, Result, Type, TypeHost, Value, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::sync::Arc;
use std::time::SystemTime;

const TYPE_KEY: &str = "__ptype";
const VALUE_KEY: &str = "__pvalue";

impl Value {
    /// The value as a catalog holds it. The result has only undef, booleans, numbers, strings, arrays and hashes
    /// with string keys; a value that is so already is shared, not copied.
    pub fn to_rich_data(&self) -> Result<Value> {
        Writer::default().write(self)
    }

    /// The reverse of [`Value::to_rich_data`]. `resolve` finds a module's object types.
    pub fn from_rich_data(data: &Value, resolve: &mut Resolver) -> Result<Value> {
        Reader(resolve).read(data)
    }
}

fn is_plain(value: &Value) -> bool {
    match value {
        Value::Undef | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Str(_) => true,
        Value::Array(items) => items.iter().all(is_plain),
        Value::Hash(entries) => entries.iter().all(|(key, value)| is_plain_key(key) && is_plain(value)),
        _ => false,
    }
}

fn is_plain_key(key: &Value) -> bool {
    key.as_str().is_some_and(|key| key != TYPE_KEY)
}

fn tagged(type_name: &str, entries: impl IntoIterator<Item = (Value, Value)>) -> Value {
    [(TYPE_KEY.into(), type_name.into())].into_iter().chain(entries).collect::<Map>().into()
}

fn wrapped(type_name: &str, content: impl Into<Value>) -> Value {
    tagged(type_name, [(VALUE_KEY.into(), content.into())])
}

#[derive(Default)]
struct Writer {
    /// The named types being written, since one may contain itself.
    open: Vec<Type>,
}

impl Writer {
    fn write(&mut self, value: &Value) -> Result<Value> {
        Ok(match value {
            _ if is_plain(value) => value.clone(),
            Value::Default => tagged("Default", []),
            Value::Symbol(name) => name.clone().into(),
            Value::Reference(reference) => reference.to_string().into(),
            Value::Binary(bytes) | Value::Bytes(bytes) => wrapped("Binary", BASE64_STANDARD.encode(bytes)),
            Value::Sensitive(secret) => wrapped("Sensitive", self.write(secret)?),
            Value::Array(items) => self.list(items.iter())?.into(),
            Value::Hash(entries)
                if entries
                    .keys()
                    .all(|key| is_plain_key(key) || matches!(key, Value::Bytes(_) | Value::Reference(_))) =>
            {
                self.entries(entries)?.into()
            }
            Value::Hash(entries) => wrapped("Hash", self.list(entries.iter().flat_map(|(key, value)| [key, value]))?),
            Value::Object(object) => tagged(object.type_name(), self.entries(&object.arguments())?),
            Value::Type(ty) => self.ty(ty)?,
            Value::Iterator(_) => bail!("Use of an Iterator is not supported here"),
            _ => wrapped(Type::of_reduced(value).name(), value.format(&Value::Default)?),
        })
    }

    fn list<'a>(&mut self, items: impl Iterator<Item = &'a Value>) -> Result<Vec<Value>> {
        items.map(|item| self.write(item)).collect()
    }

    fn entries(&mut self, entries: &Map) -> Result<Map> {
        let text = |key: &Value| if key.as_str().is_some() { key.clone() } else { key.to_s().into() };
        entries.iter().map(|(key, value)| Ok((text(key), self.write(value)?))).collect()
    }

    fn ty(&mut self, ty: &Type) -> Result<Value> {
        if matches!(ty.kind(), Kind::Alias(_) | Kind::Object(_)) && self.open.contains(ty) {
            bail!("Endless recursion detected when attempting to serialize the type {}", ty.name());
        }
        self.open.push(ty.clone());
        let written = match ty.kind() {
            Kind::Struct(members) => {
                let element =
                    |member| Ok(tagged("Pcore::StructElement", self.entries(&types::member_attributes(member))?));
                Map::from_iter([("elements".into(), members.iter().map(element).collect::<Result<Vec<_>>>()?.into())])
            }
            _ => self.entries(&types::attributes(ty)?)?,
        };
        self.open.pop();
        Ok(tagged(&types::class_name(ty), written))
    }
}

struct Reader<'a, 'r>(&'a mut Resolver<'r>);

impl Reader<'_, '_> {
    fn read(&mut self, data: &Value) -> Result<Value> {
        let entries = match data {
            Value::Array(items) => {
                return items.iter().map(|item| self.read(item)).collect::<Result<Vec<_>>>().map(Value::from);
            }
            Value::Hash(entries) => entries,
            other => return Ok(other.clone()),
        };
        let mut entries: Map =
            entries.iter().map(|(key, value)| Ok((key.clone(), self.read(value)?))).collect::<Result<_>>()?;
        let Some(Value::Str(type_name)) = entries.get(TYPE_KEY).cloned() else { return Ok(entries.into()) };
        entries.shift_remove(TYPE_KEY);
        match (type_name.as_str(), entries.get(VALUE_KEY)) {
            ("Default", _) => Ok(Value::Default),
            ("Symbol", Some(Value::Str(name))) => Ok(Value::Symbol(name.clone())),
            ("Sensitive", secret) => Ok(Value::Sensitive(Arc::new(secret.cloned().unwrap_or_default()))),
            ("Hash", Some(Value::Array(flat))) => match flat.as_chunks() {
                (pairs, []) => {
                    Ok(pairs.iter().map(|[key, value]| (key.clone(), value.clone())).collect::<Map>().into())
                }
                _ => bail!("A serialized Hash has a key without a value"),
            },
            ("Pcore::StructElement", _) => Ok(entries.into()),
            (name, content) => match name.strip_prefix("Pcore::").and_then(|name| name.strip_suffix("Type")) {
                Some(family) => types::from_attributes(family, &entries).map(Value::from),
                None => self.instantiate(name, content.cloned().unwrap_or_else(|| entries.clone().into())),
            },
        }
    }

    fn instantiate(&mut self, type_name: &str, content: Value) -> Result<Value> {
        match Type::builtin(type_name).map_or_else(|| (self.0)(type_name), |ty| Ok(Some(ty)))? {
            Some(ty) => ty.instantiate(&[content], self),
            None => bail!("No implementation mapping found for Puppet Type {type_name}"),
        }
    }
}

impl TypeHost for Reader<'_, '_> {
    /// Never asked: data always gives `new` an argument.
    fn current_time(&mut self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }
}
