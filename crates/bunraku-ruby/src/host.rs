//! What Ruby code needs from the evaluator.

use bunraku_value::{EcoString, Level, Location, Map, Result, Value};
use bunraku_world::World;

/// The evaluator, positioned at one call: it knows the calling scope, the call's place and its lambda.
pub trait Host {
    fn world(&self) -> &dyn World;

    /// Reads `x`, `::x` or `a::b::x`; `None`, without warning or error, when it is not defined.
    fn variable(&mut self, scope: Scope, name: &str) -> Option<Value>;

    /// Every variable visible by its short name, outermost first, without those that are `undef`.
    fn variables(&mut self, scope: Scope) -> Map;

    /// Fails when the variable is reserved or already set in that scope.
    fn set_variable(&mut self, scope: Scope, name: &str, value: Value) -> Result<()>;

    /// Ruby code changed arrays or hashes in place. For each pair, variables that hold the very allocation of the
    /// first, at any depth, now hold the second, whose own parts are already the new ones.
    fn mutated(&mut self, changes: &[(Value, Value)]);

    /// Makes a new object of a value whose arrays and hashes other calls have returned too.
    fn detach(&mut self, value: Value) -> Value;

    /// Whether it takes such a value as it is, counting a part that the value holds twice as one new object.
    fn share_linked(&mut self, value: &Value) -> bool;

    /// Ruby code has acted on two arrays or hashes being one object. `values` are those that its call was given more
    /// than once; `None` when it may have others from earlier calls.
    fn identity_seen(&mut self, values: Option<&[Value]>);

    /// A template changed the string in the variable `name` in place.
    fn rewrite_variable(&mut self, scope: Scope, name: &str, new: Value) -> Result<()>;

    /// Calls any function as the language would, from `scope`; `None` when there is no such function.
    fn call_function(
        &mut self,
        scope: Scope,
        name: &str,
        arguments: Vec<Value>,
        block: Option<RubyBlock>,
    ) -> Result<Option<Value>>;

    /// False when the call is a statement whose value nothing looks at.
    fn uses_result(&self) -> bool;

    /// The arity of the call's lambda, if it has one.
    fn block(&self) -> Option<Arity>;

    fn call_block(&mut self, arguments: Vec<Value>) -> Result<Value>;

    /// Evaluates the source of a type. Each of `local_types` reads `Name = Type`, and only this source sees it.
    fn parse_type(&mut self, source: &str, local_types: &[EcoString]) -> Result<Value>;

    /// Finds a declared resource, virtual or not, by title or alias. Names come in any letter case.
    fn resource(&mut self, type_name: &str, title: &str) -> Option<Resource>;

    fn resource_tags(&mut self, type_name: &str, title: &str) -> Vec<EcoString>;

    /// The type and title of every resource declared so far, in order.
    fn resources(&mut self) -> Vec<(EcoString, EcoString)>;

    /// The type and title of the resource whose body the scope belongs to: `Class[main]` for the top scope.
    fn scope_resource(&mut self, scope: Scope) -> (EcoString, EcoString);

    /// The classes evaluated so far.
    fn classes(&mut self) -> Vec<EcoString>;

    /// The catalog's tags so far.
    fn tags(&mut self) -> Vec<EcoString>;

    /// The absolute path of a module; `None` when there is no such module.
    fn module_folder(&mut self, name: &str) -> Option<EcoString>;

    /// The node's name.
    fn node_name(&self) -> EcoString;

    /// With `once`, the message is dropped if one with that key was already logged for this node.
    fn log(&mut self, level: Level, message: String, once: Option<&str>);

    /// Ruby code has made this text `Sensitive`.
    fn secret(&mut self, text: &str);

    /// The places of the Puppet function calls in progress, this call first.
    fn call_stack(&self) -> Vec<Location>;

    /// Hiera's interpolation, for a backend's context.
    fn interpolate(&mut self, value: &Value) -> Result<Value>;

    /// The keys that are likely to be looked up along with this one, which is among them unless there are none.
    fn keys_beside(&self, key: &str) -> Vec<EcoString>;

    /// Whether a lookup is being explained.
    fn is_explaining(&self) -> bool;

    /// Adds a backend's text to the explanation.
    fn explain(&mut self, text: &str);
}

/// One of the scopes that Ruby code can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Where the call stands, lambdas' variables included.
    Caller,
    /// The node's scope if the caller is within it, or else the top scope.
    Global,
    Top,
}

/// How many arguments a lambda or block takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arity {
    pub min: usize,
    /// `None` when the last parameter captures the rest.
    pub max: Option<usize>,
}

/// A block that Ruby code passed to a function. Run it with [`Session::call_block`](crate::Session::call_block).
#[derive(Clone, Copy, Debug)]
pub struct RubyBlock {
    pub id: i64,
    pub arity: Arity,
}

/// A resource as it stands now.
#[derive(Clone, Debug, Default)]
pub struct Resource {
    /// Capitalised, as in `Apache::Vhost`.
    pub type_name: EcoString,
    pub title: EcoString,
    /// The attributes that the title sets.
    pub from_title: Map,
    pub parameters: Map,
    pub is_virtual: bool,
    pub is_exported: bool,
}
