//! The rest of the public interface; each body moves to its own file as it is written.
#![allow(unused_variables)]

use super::{Signature, Type};
use crate::{EcoString, Error, Map, Result, Value};
use std::borrow::Cow;
use std::fmt;

fn pending<T>() -> Result<T> {
    Err(Error::unsupported("This part of the type system"))
}

#[derive(Clone, PartialEq)]
pub struct ObjectType;
#[derive(Clone, PartialEq)]
pub struct TypeSet;
/// A `Deferred`, an `Error`, or an instance of a module's `Object` type.
#[derive(Clone, Debug, PartialEq)]
pub struct Object;
/// The value of `reverse_each`, `step` or `tree_each` without a block.
#[derive(Clone, Debug, PartialEq)]
pub struct Sequence(Vec<Value>);

/// Finds a type that is not built in by its name as written.
pub type Resolver<'a> = dyn FnMut(&str) -> Result<Option<Type>> + 'a;

/// What `new` may need from the evaluator.
pub trait TypeHost {
    /// A type that is not built in, for `Type('...')`.
    fn find_type(&mut self, name: &str) -> Result<Option<Type>>;
    /// The clock, for `Timestamp()`.
    fn current_time(&mut self) -> std::time::SystemTime;
}

/// Why a type test on this thread could not be decided, if one could not. The evaluator asks after each compile.
pub fn take_undecided() -> Option<Error> {
    None
}

impl Type {
    /// A built-in type by name, in any case. Resource types are not among them.
    pub fn builtin(name: &str) -> Option<Type> {
        None
    }
    /// Reads a type expression that names only built-in types.
    pub fn parse(text: &str) -> Result<Type> {
        pending()
    }
    /// Reads a type expression. A name that `resolve` does not know becomes `Kind::Unknown`.
    pub fn parse_with(text: &str, resolve: &mut Resolver) -> Result<Type> {
        pending()
    }
    /// The `[]` operator.
    pub fn parameterize(&self, args: &[Value]) -> Result<Type> {
        pending()
    }
    pub fn is_instance(&self, value: &Value) -> bool {
        false
    }
    pub fn is_assignable_from(&self, other: &Type) -> bool {
        false
    }
    /// The language's `==`.
    pub fn is_equivalent(&self, other: &Type) -> bool {
        false
    }
    /// `type($value, detailed)`
    pub fn of(value: &Value) -> Type {
        Type::any()
    }
    /// `type($value, reduced)`
    pub fn of_reduced(value: &Value) -> Type {
        Type::any()
    }
    /// `type($value, generalized)`
    pub fn of_generalized(value: &Value) -> Type {
        Type::any()
    }
    pub fn generalize(&self) -> Type {
        Type::any()
    }
    /// The name without parameters.
    pub fn name(&self) -> &str {
        ""
    }
    /// Ruby's `to_s`, which spells out an alias or an object type; `Display` gives only their names.
    pub fn to_ruby_string(&self) -> String {
        String::new()
    }
    /// "{subject} expects a String value, got Integer", for a value that is no instance.
    pub fn describe_mismatch(&self, subject: &str, value: &Value) -> String {
        String::new()
    }
    /// Fails with "{subject} has wrong type, expects ..." unless the value is an instance.
    pub fn assert_instance(&self, subject: impl fmt::Display, value: &Value) -> Result<()> {
        pending()
    }
    /// The `new` function, without its block.
    pub fn instantiate(&self, args: &[Value], host: &mut dyn TypeHost) -> Result<Value> {
        pending()
    }
    /// Gives an alias its meaning.
    pub fn define_alias(&self, target: Type) -> Result<()> {
        pending()
    }
    /// For `type Name = Object[{...}]`; [`Type::define_object`] follows.
    pub fn object(name: impl Into<EcoString>) -> Type {
        Type::any()
    }
    pub fn define_object(&self, definition: &Map) -> Result<()> {
        pending()
    }
    /// For `type Name = TypeSet[{...}]`, whose `types` the caller has made as `Name::Member`.
    pub fn type_set(name: &str, definition: &Map) -> Result<Type> {
        pending()
    }
    /// A type of a `TypeSet`, by its short name in any case.
    pub fn type_set_member(&self, name: &str) -> Option<Type> {
        None
    }
}

impl Signature {
    /// Puppet's message for a call of `function` that none of the signatures accepts.
    pub fn describe_call<'a>(
        function: &str,
        signatures: impl IntoIterator<Item = &'a Signature>,
        args: &[Value],
        block: Option<&Type>,
    ) -> String {
        String::new()
    }
}

impl Object {
    pub fn type_name(&self) -> &str {
        ""
    }
    /// The attributes that differ from their defaults.
    pub fn init_hash(&self) -> Map {
        Map::default()
    }
    /// The function's name and arguments, if this is a `Deferred`.
    pub fn as_deferred(&self) -> Option<(&str, &[Value])> {
        None
    }
}

impl Sequence {
    /// `items`, which were taken from `source`; that decides the element type.
    pub fn new(source: Value, items: Vec<Value>) -> Sequence {
        Sequence(items)
    }
    pub fn items(&self) -> &[Value] {
        &self.0
    }
}

impl Value {
    /// What `each` visits, a hash's entries as pairs. Fails on a value that is not `Iterable`.
    pub fn items(&self) -> Result<Cow<'_, [Value]>> {
        pending()
    }
    /// `$value.name`, where the value has such a member; it goes before a function of that name.
    pub fn member(&self, name: &str) -> Option<Result<Value>> {
        None
    }
    /// The value as a catalog holds it: plain data, with `__ptype` hashes for the rest.
    pub fn to_rich_data(&self) -> Result<Value> {
        pending()
    }
    pub fn from_rich_data(data: &Value, resolve: &mut Resolver) -> Result<Value> {
        pending()
    }
}

macro_rules! pending_display {
    ($($name:ident),*) => {$(impl fmt::Display for $name {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result { f.write_str(stringify!($name)) }
    })*};
}
pending_display!(Type, Object, Sequence);

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
