//! What the built-in functions need of the evaluator.

use crate::Annotations;
use bunraku_value::{Level, PuppetVersion, Result, Type, TypeHost, Value};

/// The evaluator, at one call of a function.
pub trait Host: TypeHost {
    /// A type that is not built in.
    fn find_type(&mut self, name: &str) -> Result<Option<Type>>;

    /// Runs the lambda of this call. A `next()` in it ends here; `break()` and `return()` come back as errors.
    fn call_lambda(&mut self, args: &[Value]) -> Result<Value>;

    fn log(&mut self, level: Level, message: String);

    /// Warns of a deprecated use, unless this compile already has under the same `key`.
    fn warn_once(&mut self, key: &str, message: &str);

    /// `$facts`.
    fn facts(&mut self) -> Value;

    /// Kept for the whole compile.
    fn annotations(&mut self) -> &mut Annotations;

    fn puppet_version(&self) -> &PuppetVersion;
}
