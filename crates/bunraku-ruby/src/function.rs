//! Functions of both APIs. Ruby tells their signatures; the choice among them is made here.

use crate::exchange::Role;
use crate::experience::Experience;
use crate::marshal::{PLACEHOLDER, Writer};
use crate::messages::Written;
use crate::questions::strings;
use crate::{Arity, Host, Session};
use bunraku_value::{EcoString, Error, Result, Signature, Size, Type, Value};
use bunraku_world::Digest;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

/// The API that a function is written for, which its folder tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// `lib/puppet/functions`
    Modern,
    /// `lib/puppet/parser/functions`
    Legacy,
}

/// A loaded function, good for the session that loaded it.
pub struct Function {
    pub(crate) name: EcoString,
    /// Relative to the root.
    pub(crate) path: EcoString,
    /// Of all the code that it loaded.
    pub(crate) digest: Digest,
    pub(crate) repeatable: bool,
    pub(crate) api: Api,
    dispatches: Vec<Dispatch>,
    /// It overrides `call`, so its arguments reach it unchecked.
    pub(crate) dispatches_itself: bool,
    pub(crate) experience: Arc<Experience>,
}

struct Dispatch {
    method: EcoString,
    signature: Signature,
    returns: Option<Type>,
    /// It exists only to word a mismatch.
    refuses: bool,
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the function {}", self.name)
    }
}

impl Function {
    /// What the signature that accepts the arguments promises.
    pub fn return_type(&self, arguments: &[Value]) -> Option<&Type> {
        self.dispatches.iter().find(|it| it.signature.accepts_arguments(arguments))?.returns.as_ref()
    }

    /// The position of the first signature that fits.
    pub(crate) fn choose(&self, arguments: &[Value], block: Option<Arity>) -> Result<usize> {
        let count = |Arity { min, max }| Size { min: Some(min as i64), max: max.map(|max| max as i64) };
        let block = block.map(|arity| Type::callable(Vec::new(), count(arity)));
        self.dispatches.iter().position(|it| it.signature.accepts(arguments, block.as_ref())).ok_or_else(|| {
            let signatures = self.dispatches.iter().filter(|it| !it.refuses).map(|it| &it.signature);
            Error::failed(Signature::describe_call(&self.name, signatures, arguments, block.as_ref()))
        })
    }

    pub(crate) fn check_result(&self, choice: Option<usize>, result: &Value) -> Result<()> {
        match choice.and_then(|choice| self.dispatches.get(choice)) {
            Some(Dispatch { method, returns: Some(ty), .. }) => {
                ty.assert_instance(format_args!("value returned from function '{method}'"), result)
            }
            _ => Ok(()),
        }
    }
}

impl Session {
    pub fn load_function(&self, host: &mut dyn Host, name: &str, path: &str, api: Api) -> Result<Rc<Function>> {
        let code = file_digest(host, path)?;
        let path = EcoString::from(host.world().tree().portable(path));
        let request = Written::new(host.world().tree(), |given| {
            let mut writer = Writer::message(given, "describe", 3);
            writer.text(name).text(&path).value(&(api == Api::Legacy).into());
            writer.finish()
        })?;
        let loaded = self.send(host, &format_args!("the function {name}"), code, request, Role::Load)?;
        let description = loaded.value.unwrap_or_default();
        let Some([aliases, Value::Array(dispatches), dispatches_itself]) = description.as_array() else {
            return Err(undescribed(name));
        };
        let aliases = strings(aliases);
        let dispatches = dispatches.iter().map(|dispatch| read_dispatch(host, name, dispatch, &aliases));
        Ok(Rc::new(Function {
            name: name.into(),
            path,
            digest: loaded.digest,
            repeatable: loaded.repeatable,
            api,
            dispatches: dispatches.collect::<Result<_>>()?,
            dispatches_itself: dispatches_itself.is_truthy(),
            experience: self.pool.replays.function(loaded.digest),
        }))
    }
}

pub(crate) fn file_digest(host: &dyn Host, path: &str) -> Result<Digest> {
    let digest = host.world().digest(path).map_err(|error| Error::failed(format!("Could not read {path}: {error}")))?;
    digest.ok_or_else(|| Error::failed(format!("Could not read {path}: there is no such file")))
}

fn undescribed(name: &str) -> Error {
    Error::unsupported(format!("The signatures of the function {name} cannot be read"))
}

fn read_dispatch(host: &mut dyn Host, function: &str, description: &Value, aliases: &[EcoString]) -> Result<Dispatch> {
    let Some([Value::Str(method), Value::Array(parameters), block, returns, refuses]) = description.as_array() else {
        return Err(undescribed(function));
    };
    let mut parse = |source: &str| parse_type(host, function, source, aliases);
    let mut signature = Signature::new();
    for parameter in parameters.iter() {
        let Some([Value::Symbol(kind), Value::Str(source), Value::Str(name)]) = parameter.as_array() else {
            return Err(undescribed(function));
        };
        signature = match kind.as_str() {
            "required" => signature.required(name, parse(source)?),
            "optional" => signature.optional(name, parse(source)?),
            "repeated" => signature.repeated(name, parse(source)?),
            _ => signature.required_repeated(name, parse(source)?),
        };
    }
    if let Some([Value::Str(source), required]) = block.as_array() {
        let callable = parse(source)?;
        signature = if required.is_truthy() { signature.block(callable) } else { signature.optional_block(callable) };
    }
    let returns = returns.as_str().map(parse).transpose()?;
    Ok(Dispatch { method: method.clone(), signature, returns, refuses: refuses.is_truthy() })
}

fn parse_type(host: &mut dyn Host, function: &str, source: &str, aliases: &[EcoString]) -> Result<Type> {
    // A lookup context is only ever a placeholder on this side.
    if source == "Any" || source == PLACEHOLDER {
        return Ok(Type::any());
    }
    match host.parse_type(source, aliases) {
        Ok(Value::Type(ty)) => Ok(ty),
        Ok(_) => Err(undescribed(function)),
        Err(mut error) => {
            error.message = format!(
                "Function Load Error for function '{function}': Parsing of type string '\"{source}\"' failed with \
                 message: <{}>.",
                error.message
            );
            error.location = None;
            Err(error)
        }
    }
}
