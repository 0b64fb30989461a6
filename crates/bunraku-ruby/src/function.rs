//! Functions of both APIs. Ruby tells their signatures; the choice among them is made here.

use crate::exchange::{Finished, Request, Role};
use crate::experience::Experience;
use crate::marshal::{Given, Mode, PLACEHOLDER, Writer};
use crate::messages::{Key, Known, Purpose, Written, size_if_small};
use crate::outline::has_outline;
use crate::questions::strings;
use crate::{Arity, Host, RubyBlock, Session};
use bunraku_value::{EcoString, Error, Result, Signature, Size, Type, Value};
use bunraku_world::{Digest, Tree};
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

    /// Checks the arguments and the host's lambda against the function's signatures, and calls it.
    pub fn call(&self, host: &mut dyn Host, function: &Function, arguments: Vec<Value>) -> Result<Value> {
        let block = host.block();
        let choice = (!function.dispatches_itself).then(|| function.choose(&arguments, block)).transpose()?;
        let purpose = Purpose::Call { function: function.digest, salt: self.salt(), choice, block };
        let key = Key { purpose, values: arguments };
        let known = self.messages.borrow_mut().find(&key);
        let result = match known {
            Some(Known::Result(result, _)) => host.detach(result),
            known => {
                let (finished, size) = match known {
                    Some(Known::Message(request)) => self.send_call(host, function, request)?,
                    _ => self.write_call(host, function, choice, &key)?,
                };
                if finished.needed_ruby && finished.repeatable && has_outline(&key.values) {
                    function.experience.count_call();
                }
                if let Some((result, size)) = finished.constant.zip(size) {
                    self.messages.borrow_mut().keep_result(key, result, size);
                }
                finished.value.unwrap_or_default()
            }
        };
        function.check_result(choice, &result).map(|()| result)
    }

    /// Also gives the size of the arguments, unless they are not to be kept.
    fn write_call(
        &self,
        host: &mut dyn Host,
        function: &Function,
        choice: Option<usize>,
        key: &Key,
    ) -> Result<(Finished, Option<usize>)> {
        let arguments = &key.values[..];
        if let Some(finished) = self.call_in_outline(host, function, choice, arguments)? {
            return Ok((finished, size_if_small(arguments)));
        }
        if function.api == Api::Legacy
            && size_if_small(arguments).is_none()
            && let Some(digests) = arguments.iter().map(|it| self.argument_digest(host.world().tree(), it)).collect()
        {
            return Ok((self.call_by_digests(host, function, arguments, digests)?, None));
        }
        let request = Written::new(host.world().tree(), |given| match function.api {
            Api::Modern => modern_request(given, function, choice, arguments, host.block()).finish(),
            Api::Legacy => legacy_request(given, function, arguments)?.finish(),
        })?;
        self.messages.borrow_mut().keep_message(key, &request);
        self.send_call(host, function, request)
    }

    fn send_call(
        &self,
        host: &mut dyn Host,
        function: &Function,
        request: Written,
    ) -> Result<(Finished, Option<usize>)> {
        let size = request.size();
        Ok((self.send(host, function, function.digest, request, Role::Function(function))?, Some(size)))
    }

    /// A large value that every node passes, beside others of the node's own, is then written only for Ruby to read.
    fn call_by_digests(
        &self,
        host: &mut dyn Host,
        function: &Function,
        arguments: &[Value],
        digests: Vec<Digest>,
    ) -> Result<Finished> {
        let key = Digest::of_parts([self.salt(), function.digest].into_iter().chain(digests));
        let body = &|| legacy_request(&mut Given::default(), function, arguments)?.finish();
        let (given, role) = (Given::default(), Role::Function(function));
        self.exchange(host, Request { what: function, key, body, given, role })
    }

    /// `None` for a legacy function's argument that is more to Ruby than a copy.
    fn argument_digest(&self, tree: &Tree, argument: &Value) -> Option<Digest> {
        let key = Key { purpose: Purpose::LegacyArgument, values: vec![argument.clone()] };
        let mut messages = self.messages.borrow_mut();
        if let Some(Known::Message(Written(message, _))) = messages.find(&key) {
            return Some(message.digest);
        }
        let write = |given: &mut Given| {
            let mut writer = Writer::message(given, "argument", 1);
            writer.write(argument, Mode::Legacy);
            writer.finish()
        };
        let written = Written::new(tree, write).ok().filter(|Written(_, given)| given.is_empty())?;
        messages.keep_message(&key, &written);
        Some(written.0.digest)
    }

    /// Runs a block given to [`Host::call_function`], while that call lasts. `host` must answer as that host does:
    /// same scope, same lambda.
    pub fn call_block(&self, host: &mut dyn Host, block: RubyBlock, arguments: Vec<Value>) -> Result<Value> {
        let request = Written::new(host.world().tree(), |given| {
            let mut writer = Writer::message(given, "block", 2);
            writer.value(&block.id.into()).array(arguments.len());
            arguments.iter().for_each(|argument| _ = writer.value(argument));
            writer.finish()
        })?;
        Ok(self.send(host, &"a block", self.salt(), request, Role::Unrecorded)?.value.unwrap_or_default())
    }
}

fn modern_request<'a>(
    given: &'a mut Given,
    function: &Function,
    choice: Option<usize>,
    arguments: &[Value],
    block: Option<Arity>,
) -> Writer<'a> {
    let mut writer = Writer::message(given, "modern", 5);
    writer.text(&function.name).text(&function.path).count(choice).array(arguments.len());
    arguments.iter().for_each(|argument| _ = writer.value(argument));
    match block {
        Some(Arity { min, max }) => writer.array(2).count(Some(min)).count(max),
        None => writer.count(None),
    };
    writer
}

fn legacy_request<'a>(given: &'a mut Given, function: &Function, arguments: &[Value]) -> Result<Writer<'a>> {
    let mut writer = Writer::message(given, "legacy", 3);
    writer.text(&function.name).text(&function.path).array(arguments.len());
    for argument in arguments {
        match argument {
            Value::Undef => writer.text(""),
            Value::Iterator(_) => return Err(Error::failed("Use of an Iterator is not supported here")),
            other => writer.write(other, Mode::Legacy),
        };
    }
    Ok(writer)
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
