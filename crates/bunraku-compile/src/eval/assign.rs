//! Assignment, to one variable or to several.

use super::Use;
use crate::vm::Vm;
use bunraku_syntax::ast::{Expr, ExprKind};
use bunraku_value::{Kind, Result, Value, bail};

impl Vm<'_> {
    pub(super) fn eval_assignment(&mut self, target: &Expr, value: &Expr, usage: Use) -> Result<Value> {
        let value = self.eval(value)?;
        let result = if usage == Use::Kept { value.clone() } else { Value::Undef };
        self.assign(target, value).map(|()| result)
    }

    fn assign(&mut self, target: &Expr, value: Value) -> Result<()> {
        match &target.kind {
            ExprKind::Variable(name) if name.is_qualified() => {
                bail!("Illegal attempt to assign to '${name}'. Cannot assign to variables in other namespaces")
            }
            ExprKind::Variable(name) => self.scopes[self.scope].assign(name.clone(), value),
            ExprKind::Array(targets) => {
                let values = self.destructure(targets, value)?;
                targets.iter().zip(values).try_for_each(|(target, value)| self.assign(target, value))
            }
            _ => bail!("Illegal attempt to assign to this expression. Not an assignable reference"),
        }
    }

    /// One value for each target: a hash's entries or a class's variables by name, or an array's items in order.
    fn destructure(&mut self, targets: &[Expr], value: Value) -> Result<Vec<Value>> {
        let names = targets.iter().map(target_key);
        match &value {
            Value::Hash(entries) => names
                .map(|name| match entries.get(&name) {
                    Some(value) => Ok(value.clone()),
                    None => bail!("No value for required key '{name}' in assignment to variables from hash"),
                })
                .collect(),
            Value::Type(of) if let Kind::Class(Some(class)) = of.kind() => {
                if self.find_resource("Class", class)?.is_none() {
                    bail!("Resource not found: Class['{class}']");
                }
                names
                    .map(|name| match self.variable(self.scope, &format!("{class}::{name}"))? {
                        Some(value) => Ok(value),
                        None => bail!("No value for required variable '${class}::{name}' in assignment to variables from class reference"),
                    })
                    .collect()
            }
            _ => {
                let values = value.as_array().unwrap_or(std::slice::from_ref(&value));
                if values.len() != targets.len() {
                    bail!(
                        "Mismatched number of assignable entries and values, expected {}, got {}",
                        targets.len(),
                        values.len()
                    );
                }
                Ok(values.to_vec())
            }
        }
    }
}

fn target_key(target: &Expr) -> Value {
    match &target.kind {
        ExprKind::Variable(name) => name.text().clone().into(),
        ExprKind::Array(targets) => targets.iter().map(target_key).collect::<Vec<_>>().into(),
        _ => Value::Undef,
    }
}
