//! Puppet's built-in functions that need no scope, catalog or files, and the means to declare more.
//!
//! A function's Rust signature is its argument check and its error message. Overloads share a name, and are tried in
//! the order of their table:
//!
//! ```text
//! #[builtin(name = "tag")]
//! fn add_tags(evaluator: &mut Evaluator, #[ty("String")] tags: &[Value]) -> Result<()> { ... }
//!
//! static TABLE: LazyLock<Table<fn(&mut Evaluator, Call) -> Outcome>> = LazyLock::new(|| Table::new([ADD_TAGS]));
//! ```

// Lets `#[builtin]` name this crate from inside it too.
extern crate self as bunraku_functions;

mod builtins;
mod dispatch;
mod host;
mod legacy;
mod parameter;
mod ruby;

pub use builtins::{Annotations, Run, find, names, navigate};
pub use bunraku_macros::builtin;
pub use dispatch::{Builtin, Outcome, Overload, Table};
pub use host::Host;
pub use legacy::legacy_arguments;
pub use parameter::{AnyLambda, Argument, Call, Iterable, Lambda, LazyType, Nullable, Parameter, Visitor};
