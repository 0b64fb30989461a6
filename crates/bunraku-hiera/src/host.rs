//! What Hiera needs from the evaluator.

use bunraku_value::{EcoString, Hash, Level, Map, Result, Value};
use bunraku_world::{Digest, World};
use std::cell::RefCell;
use std::rc::Rc;

/// The evaluator, positioned in the scope that asked for the lookup.
pub trait Host {
    fn world(&self) -> &dyn World;

    /// The variable `name` (`x`, `::x` or `a::b::x`); `None`, without warning or error, when it is not defined.
    fn variable(&mut self, name: &str) -> Result<Option<Value>>;

    /// The nearest class around the scope, for Hiera 3's `%{calling_class}`.
    fn calling_class(&self) -> Option<EcoString>;

    /// The absolute path of a module; `None` when there is no such module.
    fn module_folder(&mut self, name: &str) -> Option<EcoString>;

    fn log(&mut self, level: Level, message: String);

    /// Reports decrypted text, which reports must mask.
    fn secret(&mut self, text: &str);

    /// Evaluates the source of a type, such as `Array[String]`.
    fn parse_type(&mut self, source: &str) -> Result<Value>;

    /// Calls the function `new`; the first argument is the type.
    fn new_value(&mut self, arguments: Vec<Value>) -> Result<Value>;

    fn has_function(&mut self, name: &str) -> Result<bool>;

    /// Calls `backend.function`; `None` when it called `not_found`. While it runs, its context's `interpolate` and
    /// `explain` are [`Session::interpolate`](crate::Session::interpolate) and [`Session::note`](crate::Session::note).
    fn call_backend(&mut self, backend: &Rc<Backend>, query: Query<'_>) -> Result<Option<Value>>;
}

/// A backend function at one location of one hierarchy level: what stands behind a `Puppet::LookupContext`.
#[derive(Debug)]
pub struct Backend {
    /// Counts up from 0 within a session. A new number means that the context's cache starts empty.
    pub id: u32,
    /// Of the function's name, the options and the module's name: equal wherever those are, on any node.
    pub digest: Digest,
    pub function: EcoString,
    /// Interpolated, with `path` or `uri` added.
    pub options: Hash,
    pub module_name: Option<EcoString>,
    /// The context's cache, for a function in the Puppet language.
    pub cache: RefCell<Map>,
}

/// The kind of a backend function, which decides its arguments.
#[derive(Clone, Copy, Debug)]
pub enum Query<'a> {
    /// `data_hash`: `(options, context)`.
    Hash,
    /// `lookup_key`: `(key, options, context)`.
    Key(&'a EcoString),
    /// `data_dig`: `(segments, options, context)`.
    Dig(&'a [Value]),
    /// Hiera 4's `MODULE::data`, which takes no arguments.
    Legacy,
}
