//! Finds a function by its name, and the overload that accepts a call.

use crate::{Call, legacy_arguments};
use bunraku_value::{Error, Result, Signature, Size, Type, Value, text};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// `None` where an overload does not accept the call.
pub type Outcome = Option<Result<Value>>;

/// What `#[builtin]` makes of a function. `F` is `fn(&mut Context, Call) -> Outcome`.
#[derive(Clone, Copy)]
pub struct Overload<F> {
    pub name: &'static str,
    pub legacy: bool,
    /// Adds the parameters to a signature. Only a rejected call needs one.
    pub declare: fn(Signature) -> Signature,
    pub run: F,
}

/// A Puppet function.
pub struct Builtin<F> {
    name: &'static str,
    legacy: bool,
    overloads: Vec<Overload<F>>,
}

pub struct Table<F>(FxHashMap<&'static str, Builtin<F>>);

impl<F> Table<F> {
    pub fn new(overloads: impl IntoIterator<Item = Overload<F>>) -> Table<F> {
        let mut table = FxHashMap::default();
        for overload in overloads {
            let Overload { name, legacy, .. } = overload;
            table.entry(name).or_insert(Builtin { name, legacy, overloads: Vec::new() }).overloads.push(overload);
        }
        Table(table)
    }

    pub fn find(&self, name: &str) -> Option<&Builtin<F>> {
        self.0.get(name)
    }

    /// In no particular order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }
}

impl<F> Builtin<F> {
    /// Runs the first overload that accepts the call. `lambda` is the number of arguments that its lambda takes.
    pub fn call<C: ?Sized>(&self, context: &mut C, args: &[Value], lambda: Option<Size>) -> Result<Value>
    where
        F: Fn(&mut C, Call) -> Outcome,
    {
        let (args, lambda) = if self.legacy { (legacy_arguments(args)?, None) } else { (Cow::Borrowed(args), lambda) };
        let outcome = self.overloads.iter().find_map(|overload| (overload.run)(context, Call::new(&args, lambda)));
        outcome.unwrap_or_else(|| Err(self.mismatch(&args, lambda)))
    }

    #[cold]
    fn mismatch(&self, args: &[Value], lambda: Option<Size>) -> Error {
        if args.iter().any(|arg| matches!(arg, Value::Bytes(bytes) if !bytes.is_ascii())) {
            return text::not_text();
        }
        let signatures = self.overloads.iter().map(|overload| (overload.declare)(Signature::new()));
        let (fitting, others): (Vec<_>, Vec<_>) = signatures.partition(|signature| signature.accepts_arguments(args));
        // Blame the arguments or the lambda, not both.
        Error::failed(if fitting.is_empty() {
            let signatures: Vec<_> = others.into_iter().map(Signature::without_block).collect();
            Signature::describe_call(self.name, &signatures, args, None)
        } else {
            let block = lambda.map(|count| Type::callable(Vec::new(), count));
            Signature::describe_call(self.name, &fitting, args, block.as_ref())
        })
    }
}
