//! Calling lambdas and functions written in the Puppet language.

use super::Use;
use crate::hosts::Host;
use crate::identity::Moment;
use crate::loader::PuppetFunction;
use crate::scope::{Local, ScopeId, reject_reserved};
use crate::source::SourceId;
use crate::vm::Vm;
use bunraku_ruby::{Arity, RubyBlock};
use bunraku_syntax::ast::{Lambda, Parameter};
use bunraku_value::{Error, ErrorKind, Frame, Kind, Result, Signature, Size, Type, Value, bail, eco_format};
use std::borrow::Cow;
use std::cell::OnceCell;

/// The code passed to a function. It runs in the scope of the call that it came with.
pub struct Block<'b> {
    scope: ScopeId,
    source: SourceId,
    /// Its function has held since then what it passes to it.
    made: Moment,
    code: BlockCode<'b>,
}

enum BlockCode<'b> {
    Lambda {
        lambda: &'b Lambda,
        shape: OnceCell<Shape>,
        usage: Use,
    },
    /// With the block of the Ruby function that made it.
    Ruby(RubyBlock, Option<&'b Block<'b>>),
}

/// The evaluated types of a lambda or function.
pub struct Shape {
    parameters: Vec<Option<Type>>,
    pub returns: Option<Type>,
}

impl Block<'_> {
    pub fn arity(&self) -> Arity {
        match &self.code {
            BlockCode::Lambda { lambda, .. } => arity(&lambda.parameters),
            BlockCode::Ruby(block, _) => block.arity,
        }
    }
}

fn arity(parameters: &[Parameter]) -> Arity {
    Arity {
        min: parameters.iter().filter(|parameter| parameter.default.is_none() && !parameter.captures_rest).count(),
        max: (!parameters.last().is_some_and(|last| last.captures_rest)).then_some(parameters.len()),
    }
}

impl Vm<'_> {
    pub(super) fn lambda_block<'b>(&self, lambda: &'b Lambda, usage: Use) -> Block<'b> {
        Block {
            scope: self.scope,
            source: self.source,
            made: self.mutations.now(),
            code: BlockCode::Lambda { lambda, shape: OnceCell::new(), usage },
        }
    }

    pub fn ruby_block<'b>(&self, block: RubyBlock, outer: Option<&'b Block<'b>>) -> Block<'b> {
        Block {
            scope: self.scope,
            source: self.source,
            made: self.mutations.now(),
            code: BlockCode::Ruby(block, outer),
        }
    }

    pub fn call_block(&mut self, block: &Block, arguments: &[Value]) -> Result<Value> {
        let mut arguments = Cow::Borrowed(arguments);
        if block.made != self.mutations.now() {
            self.catch_up(block.made, arguments.to_mut());
        }
        self.within(block.source, block.scope, |vm| match &block.code {
            BlockCode::Lambda { lambda, shape, usage } => {
                let shape = vm.shape(lambda, shape)?;
                vm.run_closure("block", lambda, shape, arguments.iter().cloned(), *usage)
            }
            BlockCode::Ruby(ruby_block, outer) => vm.ruby.clone().call_block(
                &mut Host { vm, block: *outer, usage: Use::Kept },
                *ruby_block,
                arguments.into_owned(),
            ),
        })
    }

    pub(super) fn call_puppet_function(
        &mut self,
        function: &PuppetFunction,
        arguments: Vec<Value>,
        block: Option<&Block>,
    ) -> Result<Value> {
        let (name, code) = (&function.definition.name, &function.definition.code);
        if block.is_some() {
            bail!("'{name}' does not expect a block");
        }
        let shape = self.function_shape(function)?;
        let Arity { min, max } = arity(&code.parameters);
        if arguments.len() < min || max.is_some_and(|max| arguments.len() > max) {
            return Err(mismatch(name, code, shape, &arguments));
        }
        let result = self.within_bare(function.source, ScopeId::TOP, |vm| {
            vm.run_closure(name, code, shape, arguments.into_iter(), Use::Kept)
        });
        result.or_else(|mut error| match &mut error.kind {
            ErrorKind::Return(value) => Ok(std::mem::take(value)),
            _ => {
                if error.location.is_some() {
                    let location = self.calls.last().map(|call| self.locate(*call));
                    error.trace.push(Frame { what: eco_format!("{name}()"), location });
                }
                Err(error)
            }
        })
    }

    pub fn function_shape<'f>(&mut self, function: &'f PuppetFunction) -> Result<&'f Shape> {
        match function.shape.get() {
            Some(shape) => Ok(shape),
            None => self
                .within_bare(function.source, ScopeId::TOP, |vm| vm.shape(&function.definition.code, &function.shape)),
        }
    }

    fn shape<'s>(&mut self, code: &Lambda, known: &'s OnceCell<Shape>) -> Result<&'s Shape> {
        if let Some(shape) = known.get() {
            return Ok(shape);
        }
        let parameters = self.eval_parameter_types(&code.parameters)?;
        let returns = code.return_type.as_ref().map(|expr| self.eval_type(expr)).transpose()?;
        Ok(known.get_or_init(|| Shape { parameters, returns }))
    }

    fn run_closure(
        &mut self,
        name: &str,
        code: &Lambda,
        shape: &Shape,
        arguments: impl Iterator<Item = Value>,
        usage: Use,
    ) -> Result<Value> {
        let usage = if shape.returns.is_some() { Use::Kept } else { usage };
        let result = self.in_block(|vm| {
            vm.bind_by_position(&code.parameters, arguments)?;
            let bound = vm.temporaries().block_locals();
            if !fits(&code.parameters, shape, bound) {
                return Err(mismatch(name, code, shape, &as_arguments(&code.parameters, bound)));
            }
            vm.eval_block(&code.body, usage)
        });
        let value = result.or_else(|mut error| match &mut error.kind {
            ErrorKind::Next(value) => Ok(std::mem::take(value)),
            _ => Err(error),
        })?;
        if let Some(returns) = &shape.returns {
            returns.assert_instance(format_args!("value returned from {name}"), &value)?;
        }
        Ok(value)
    }

    fn bind_by_position(&mut self, parameters: &[Parameter], mut arguments: impl Iterator<Item = Value>) -> Result<()> {
        let mut is_complete = true;
        for parameter in parameters {
            let value = if parameter.captures_rest {
                let rest: Vec<_> = arguments.by_ref().collect();
                (parameter.default.is_none() || !matches!(rest[..], [] | [Value::Undef])).then(|| rest.into())
            } else {
                arguments.next()
            };
            reject_reserved(&parameter.name)?;
            is_complete &= value.is_some();
            self.temporaries().locals.push(Local { name: parameter.name.clone(), value });
        }
        if is_complete {
            return Ok(());
        }
        for (index, parameter) in parameters.iter().enumerate() {
            if self.temporaries().block_locals()[index].value.is_some() {
                continue;
            }
            let Some(default) = &parameter.default else {
                return self
                    .fail(parameter.span, format!("Parameter ${} is required but no value was given", parameter.name));
            };
            let value = self.eval_default(default)?;
            let needs_wrapping = parameter.captures_rest && value.as_array().is_none();
            self.temporaries().block_locals()[index].value =
                Some(if needs_wrapping { vec![value].into() } else { value });
        }
        Ok(())
    }
}

/// `Array[T, 1, 3] *$rest` and `T *$rest` both take arguments of the type `T`.
fn rest_item_type(declared: &Type) -> (&Type, Option<Size>) {
    match declared.kind() {
        Kind::Array(item, size) => (item, *size),
        _ => (declared, None),
    }
}

fn fits(parameters: &[Parameter], shape: &Shape, bound: &[Local]) -> bool {
    parameters.iter().zip(&shape.parameters).zip(bound).all(|((parameter, declared), local)| {
        match (declared, &local.value) {
            (Some(declared), Some(Value::Array(rest))) if parameter.captures_rest => {
                let (item, size) = rest_item_type(declared);
                size.is_none_or(|size| size.admits(rest.len())) && rest.iter().all(|value| item.is_instance(value))
            }
            (Some(declared), Some(value)) => declared.is_instance(value),
            _ => true,
        }
    })
}

fn as_arguments(parameters: &[Parameter], bound: &[Local]) -> Vec<Value> {
    let unfolded = parameters.iter().zip(bound).flat_map(|(parameter, local)| match &local.value {
        Some(Value::Array(rest)) if parameter.captures_rest => rest.as_slice(),
        value => value.as_slice(),
    });
    unfolded.cloned().collect()
}

#[cold]
fn mismatch(name: &str, code: &Lambda, shape: &Shape, arguments: &[Value]) -> Error {
    let signature =
        code.parameters.iter().zip(&shape.parameters).fold(Signature::new(), |signature, (parameter, declared)| {
            let declared = declared.clone().unwrap_or_else(Type::any);
            match (parameter.captures_rest, rest_item_type(&declared)) {
                (true, (item, Some(size))) if !size.admits(0) => {
                    signature.required_repeated(&parameter.name, item.clone())
                }
                (true, (item, _)) => signature.repeated(&parameter.name, item.clone()),
                (false, _) if parameter.default.is_some() => signature.optional(&parameter.name, declared),
                (false, _) => signature.required(&parameter.name, declared),
            }
        });
    match signature.accepts_arguments(arguments) {
        true => Error::failed(format!("'{name}' got a number of arguments that its last parameter does not allow")),
        false => Error::failed(Signature::describe_call(name, [&signature], arguments, None)),
    }
}
