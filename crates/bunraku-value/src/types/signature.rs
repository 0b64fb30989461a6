//! What a function accepts, and Puppet's words for a call that does not fit.

use super::{Size, Type};
use crate::Value;
use ecow::EcoString;

/// One way to call a function. Add parameters in order: required, optional, then one that repeats.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    parameters: Vec<(EcoString, Type)>,
    required: usize,
    repeats: bool,
    /// `Optional[Callable]` where the block may be left out.
    block: Option<Type>,
}

impl Signature {
    pub fn new() -> Signature {
        Signature::default()
    }

    pub fn required(self, name: &str, ty: Type) -> Signature {
        Signature { required: self.parameters.len() + 1, ..self }.optional(name, ty)
    }

    pub fn optional(mut self, name: &str, ty: Type) -> Signature {
        self.parameters.push((name.into(), ty));
        self
    }

    /// Takes the remaining arguments, if any.
    pub fn repeated(self, name: &str, ty: Type) -> Signature {
        Signature { repeats: true, ..self }.optional(name, ty)
    }

    /// Takes the remaining arguments, at least one.
    pub fn required_repeated(self, name: &str, ty: Type) -> Signature {
        Signature { repeats: true, ..self }.required(name, ty)
    }

    pub fn block(self, callable: Type) -> Signature {
        Signature { block: Some(callable), ..self }
    }

    pub fn optional_block(self, callable: Type) -> Signature {
        self.block(Type::optional(callable))
    }

    /// How many arguments it takes.
    pub fn count(&self) -> Size {
        Size { min: Some(self.required as i64), max: (!self.repeats).then_some(self.parameters.len() as i64) }
    }

    /// `block` is the type of the call's lambda, from [`Type::callable`].
    pub fn accepts(&self, args: &[Value], block: Option<&Type>) -> bool {
        self.accepts_arguments(args) && self.accepts_block(block)
    }

    pub fn accepts_arguments(&self, args: &[Value]) -> bool {
        self.count().admits(args.len()) && self.slots().zip(args).all(|((_, ty), arg)| ty.is_instance(arg))
    }

    pub fn accepts_block(&self, block: Option<&Type>) -> bool {
        match (&self.block, block) {
            (Some(expected), Some(given)) => expected.is_assignable_from(given),
            (Some(expected), None) => expected.is_instance(&Value::Undef),
            (None, given) => given.is_none(),
        }
    }

    /// The parameter for each position; the last one goes on for ever.
    fn slots(&self) -> impl Iterator<Item = &(EcoString, Type)> {
        self.parameters.iter().chain(self.parameters.last().into_iter().cycle())
    }
}
