//! Parameters given by name, to a class, a defined type or a template.

use crate::loader::Function;
use crate::suggest::near_name;
use crate::vm::Vm;
use bunraku_syntax::Name;
use bunraku_syntax::ast::{Expr, Parameter};
use bunraku_value::{Error, Result, Type, Value};
use std::fmt::Display;

/// What is wrong with the parameters that something was given.
#[derive(Default)]
pub struct Mismatches {
    faults: Vec<String>,
    hint: Option<String>,
}

impl Mismatches {
    pub fn unknown(&mut self, name: &str, known: &[Parameter]) {
        self.faults.push(format!("has no parameter named '{name}'"));
        self.hint = self.hint.take().or_else(|| near_name(name, known.iter().map(|parameter| &parameter.name)));
    }

    pub fn into_result(self, subject: impl Display) -> Result<()> {
        let message = match self.faults.as_slice() {
            [] => return Ok(()),
            [only] => format!("{subject}: {only}"),
            several => format!("{subject}:\n  {}", several.join("\n  ")),
        };
        Err(Error::failed(message).with_hint(self.hint))
    }
}

impl Vm<'_> {
    pub fn eval_parameter_types(&mut self, parameters: &[Parameter]) -> Result<Vec<Option<Type>>> {
        parameters
            .iter()
            .map(|parameter| parameter.type_expr.as_ref().map(|expr| self.eval_type(expr)).transpose())
            .collect()
    }

    pub(super) fn eval_default(&mut self, default: &Expr) -> Result<Value> {
        self.in_block(|vm| vm.eval(default))
    }

    /// Each parameter that was bound by name, and is missing or `undef`, takes its default by way of `adopt`.
    pub fn bind_defaults(
        &mut self,
        parameters: &[Parameter],
        mut adopt: impl FnMut(&mut Self, &Name, Value) -> Result<Value>,
    ) -> Result<()> {
        for (index, parameter) in parameters.iter().enumerate() {
            if let (Some(default), None | Some(Value::Undef)) =
                (&parameter.default, &self.temporaries().block_locals()[index].value)
            {
                let value = self.eval_default(default)?;
                self.temporaries().block_locals()[index].value = Some(adopt(self, &parameter.name, value)?);
            }
        }
        Ok(())
    }

    /// `values` has, for each parameter, its value if it has one.
    pub fn check_by_name<'v>(
        &mut self,
        parameters: &[Parameter],
        types: &[Option<Type>],
        values: impl Iterator<Item = Option<&'v Value>>,
        mismatches: &mut Mismatches,
    ) -> Result<()> {
        for ((parameter, expected), value) in parameters.iter().zip(types).zip(values) {
            let name = &parameter.name;
            let fault = match (value, expected) {
                (None, _) if parameter.default.is_none() => Some(format!("expects a value for parameter '{name}'")),
                (Some(Value::Object(object)), expected) if let Some((function, arguments)) = object.as_deferred() => {
                    let (expected, returns) =
                        (expected.clone().unwrap_or_else(Type::any), self.return_type(function, arguments)?);
                    let is_wrong = |returns: &Type| !expected.generalize().is_assignable_from(&returns.generalize());
                    returns
                        .filter(is_wrong)
                        .map(|returns| format!("parameter '{name}' expects a {expected} value, got {returns}"))
                }
                (Some(value), Some(expected)) => expected.parameter_mismatch(name, value),
                _ => None,
            };
            mismatches.faults.extend(fault);
        }
        Ok(())
    }

    /// A deferred call stands for whatever its function says that it returns.
    fn return_type(&mut self, function: &str, arguments: &[Value]) -> Result<Option<Type>> {
        let returns = match self.function(function)? {
            Function::Puppet(function) => self.function_shape(&function)?.returns.clone(),
            Function::Ruby(function) => function.return_type(arguments).cloned(),
            Function::Scoped(_) if function.ends_with("epp") => {
                Some(Type::parse("Variant[String, Sensitive[String]]")?)
            }
            _ => None,
        };
        if returns.is_none() {
            let message = format!(
                "Deferred function {function} has no return_type, unable to guarantee value type during compilation."
            );
            self.warn(None, message);
        }
        Ok(returns)
    }
}
