//! `if`, `unless`, `case` and selectors.

use super::{Use, unparenthesized};
use crate::vm::Vm;
use bunraku_syntax::ast::{CaseBranch, Conditional, Expr, ExprKind};
use bunraku_value::{Result, Value, ops};

impl Vm<'_> {
    pub(super) fn eval_conditional(&mut self, conditional: &Conditional, wanted: bool, usage: Use) -> Result<Value> {
        self.with_own_captures(|vm| {
            let holds = vm.eval(&conditional.test)?.is_truthy() == wanted;
            vm.eval_block(if holds { &conditional.then } else { &conditional.otherwise }, usage)
        })
    }

    pub(super) fn eval_case(&mut self, test: &Expr, branches: &[CaseBranch], usage: Use) -> Result<Value> {
        self.with_own_captures(|vm| {
            let value = vm.eval(test)?;
            let options = branches.iter().flat_map(|branch| branch.options.iter().map(|option| (option, &branch.body)));
            match vm.choose(&value, options)? {
                Some(body) => vm.eval_block(body, usage),
                None => Ok(Value::Undef),
            }
        })
    }

    pub(super) fn eval_selector(&mut self, test: &Expr, options: &[(Expr, Expr)]) -> Result<Value> {
        self.with_own_captures(|vm| {
            let value = vm.eval(test)?;
            match vm.choose(&value, options.iter().map(|(option, result)| (option, result)))? {
                Some(result) => vm.eval(result),
                None => vm.fail(test.span, format!("No matching entry for selector expression with value '{value}'")),
            }
        })
    }

    /// What goes with the first option that matches, or else with `default`.
    fn choose<'e, T>(&mut self, value: &Value, options: impl Iterator<Item = (&'e Expr, T)>) -> Result<Option<T>> {
        let mut fallback = None;
        for (option, outcome) in options {
            let matched = match &unparenthesized(option).kind {
                ExprKind::Default => {
                    fallback = Some(outcome);
                    continue;
                }
                ExprKind::Splat(list) => {
                    let candidates = self.eval_splat(list)?;
                    self.matches_any(value, &candidates)?
                }
                ExprKind::Str(text) if let Value::Str(value) = value => value.eq_ignore_ascii_case(text),
                ExprKind::Bool(flag) => *value == Value::Bool(*flag),
                _ => {
                    let candidate = self.eval(option)?;
                    self.matches_any(value, &[candidate])?
                }
            };
            if matched {
                return Ok(Some(outcome));
            }
        }
        Ok(fallback)
    }

    fn matches_any(&mut self, value: &Value, candidates: &[Value]) -> Result<bool> {
        for candidate in candidates {
            if self.capturing(|captures| ops::case_matches(value, candidate, captures))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn with_own_captures(&mut self, run: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let outer = self.temporaries().matches.len();
        let result = run(self);
        self.temporaries().matches.truncate(outer);
        result
    }
}
