//! Calling a loaded function, with as little of its arguments written out as will do.

use crate::exchange::{Finished, Request, Role};
use crate::marshal::{Given, Mode, Writer};
use crate::messages::{Key, Known, Purpose, Written, size_if_small};
use crate::outline::has_outline;
use crate::{Api, Arity, Function, Host, RubyBlock, Session};
use bunraku_value::{Error, Result, Value};
use bunraku_world::{Digest, Tree};

impl Session {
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
