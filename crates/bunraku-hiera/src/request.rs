//! What is asked of Hiera, and its answer.

use bunraku_value::{EcoString, Error, Hash, Map, Result, Signature, Type, Value, bail, constant_type};
use std::fmt::Display;
use std::sync::LazyLock;

/// A value, and where it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub value: Value,
    /// What was merged or interpolated into it; empty for a default.
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub key: EcoString,
    /// The level's path or URI, or else its function's name.
    pub file: EcoString,
}

/// The arguments of one call of `lookup` or of a `hiera` function.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// A key or an array of keys; also the lambda's argument.
    pub name: Value,
    pub value_type: Option<Value>,
    /// A strategy's name, or a hash of options.
    pub merge: Option<Value>,
    pub default: Option<Value>,
    pub overrides: Option<Hash>,
    pub default_values: Option<Hash>,
    pub legacy: Option<Legacy>,
}

/// A call of one of Hiera 3's functions.
#[derive(Clone, Debug)]
pub struct Legacy {
    pub function: EcoString,
    /// Paths to try before those of a version 3 hierarchy.
    pub extra_paths: Vec<Value>,
}

impl Request {
    pub fn key(name: impl Into<EcoString>) -> Self {
        Request { name: Value::Str(name.into()), ..Request::default() }
    }

    /// Reads the arguments of `lookup`, `hiera`, `hiera_array`, `hiera_hash` or `hiera_include`.
    /// With a lambda, the request has no default.
    pub fn from_call(function: &str, arguments: &[Value], has_lambda: bool) -> Result<Self> {
        match function {
            "lookup" => Request::from_lookup(arguments, has_lambda),
            "hiera_array" | "hiera_include" => Request::from_hiera(function, "unique", arguments, has_lambda),
            "hiera_hash" => Request::from_hiera(function, "hash", arguments, has_lambda),
            _ => Request::from_hiera(function, "first", arguments, has_lambda),
        }
    }

    fn from_lookup(arguments: &[Value], has_lambda: bool) -> Result<Self> {
        let signatures = &*LOOKUP_SIGNATURES;
        let accepted = signatures.iter().any(|signature| signature.accepts_arguments(arguments));
        if has_lambda && arguments.len() == 4 {
            bail!("'lookup' does not expect a block together with a default value");
        }
        let given = |index: usize| arguments.get(index).filter(|value| !value.is_undef()).cloned();
        let mut request = match arguments {
            [Value::Hash(options)] if accepted => Request::from_options(options.get("name"), options),
            [name, Value::Hash(options)] if accepted => Request::from_options(Some(name), options),
            [name, ..] if accepted => Request {
                name: name.clone(),
                value_type: given(1),
                merge: given(2),
                default: arguments.get(3).cloned(),
                ..Request::default()
            },
            _ => return Err(Error::failed(Signature::describe_call("lookup", signatures, arguments, None))),
        };
        if has_lambda {
            request.default = None;
        }
        Ok(request)
    }

    fn from_options(name: Option<&Value>, options: &Map) -> Self {
        let given = |option: &str| options.get(option).filter(|value| !value.is_undef()).cloned();
        let hash = |option: &str| if let Some(Value::Hash(entries)) = given(option) { Some(entries) } else { None };
        Request {
            name: name.cloned().unwrap_or_default(),
            value_type: given("value_type"),
            merge: given("merge"),
            default: options.get("default_value").cloned(),
            overrides: hash("override"),
            default_values: hash("default_values_hash"),
            legacy: None,
        }
    }

    fn from_hiera(function: &str, merge: &str, arguments: &[Value], has_lambda: bool) -> Result<Self> {
        let (name, default, paths) = match arguments {
            [name @ Value::Str(_), rest @ ..] if has_lambda && rest.len() <= 1 => (name, None, rest.first()),
            [name @ Value::Str(_), rest @ ..] if !has_lambda && rest.len() <= 2 => (name, rest.first(), rest.get(1)),
            _ => bail!("'{function}' expects (String key, Any default?, Any override?), or a block for the default"),
        };
        let mut extra_paths = Vec::new();
        if let Some(paths) = paths.filter(|paths| !paths.is_undef()) {
            paths.flatten_into(&mut extra_paths);
        }
        Ok(Request {
            name: name.clone(),
            merge: Some(merge.into()),
            default: default.cloned(),
            legacy: Some(Legacy { function: function.into(), extra_paths }),
            ..Request::default()
        })
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &EcoString> {
        let names = self.name.as_array().unwrap_or(std::slice::from_ref(&self.name));
        names.iter().filter_map(|name| if let Value::Str(name) = name { Some(name) } else { None })
    }

    pub(crate) fn checked(&self, subject: impl Display, value: Value) -> Result<Value> {
        if let Some(expected) = self.value_type.as_ref().and_then(Value::as_type) {
            expected.assert_instance(subject, &value)?;
        }
        Ok(value)
    }

    /// The error for a call without a lambda that found nothing.
    pub fn not_found(&self) -> Error {
        let names: Vec<String> = self.names().map(|name| format!("'{name}'")).collect();
        Error::failed(match names.as_slice() {
            [name] => format!("Function lookup() did not find a value for the name {name}"),
            _ => format!("Function lookup() did not find a value for any of the names [{}]", names.join(", ")),
        })
    }

    /// Checks what the lambda returned against the requested type.
    pub fn accept_lambda_value(&self, value: Value) -> Result<Value> {
        self.checked("Value returned from default block", value)
    }
}

const NAME: &str = "Variant[String, Array[String]]";
const MERGE: &str = "Variant[String[1], Hash[String, Scalar]]";

fn option_members() -> String {
    format!(
        "value_type => Optional[Type], default_value => Any, override => Optional[Hash[String, Any]], \
         default_values_hash => Optional[Hash[String, Any]], merge => Optional[{MERGE}]"
    )
}

static LOOKUP_SIGNATURES: LazyLock<[Signature; 4]> = LazyLock::new(|| {
    let (merge, value_type) = (constant_type!(MERGE), constant_type!("Type"));
    let named = || Signature::new().required("name", constant_type!(NAME).clone());
    let options = constant_type!(&format!("Struct[{{{}}}]", option_members()));
    let options_with_name = constant_type!(&format!("Struct[{{name => {NAME}, {}}}]", option_members()));
    [
        named().optional("value_type", value_type.clone()).optional("merge", merge.clone()),
        named()
            .required("value_type", Type::optional(value_type.clone()))
            .required("merge", Type::optional(merge.clone()))
            .required("default_value", Type::any()),
        Signature::new().required("options_hash", options_with_name.clone()),
        named().required("options_hash", options.clone()),
    ]
});
