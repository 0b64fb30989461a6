//! Which statements do anything besides producing a value.

use crate::ast::{BinaryOp, Expr, ExprKind};
use crate::with_stack;

/// As Puppet judges it: it looks into conditionals, but not at the operands of an operator or inside a selector.
pub fn has_effect(expr: &Expr) -> bool {
    use ExprKind::*;
    let any = |block: &[Expr]| with_stack(|| block.iter().any(has_effect));
    match &expr.kind {
        Assign(..) | Arrow(..) | Call(_) | Definition | RenderText(_) | RenderExpr(_) => true,
        Resource(_) | ResourceDefaults(..) | ResourceOverride(..) | Collect(_) => true,
        // A match sets `$0`.
        Binary(operator, ..) => matches!(operator, BinaryOp::Match | BinaryOp::NotMatch),
        Parenthesized(inner) => any(std::slice::from_ref(inner)),
        If(branches) | Unless(branches) => {
            any(&branches.then) || any(&branches.otherwise) || any(std::slice::from_ref(&branches.test))
        }
        Case(test, branches) => {
            branches.iter().any(|branch| any(&branch.body) || any(&branch.options)) || any(std::slice::from_ref(test))
        }
        Undef | Default | Bool(_) | Int(_) | Float(_) | Str(_) | Interpolated(_) | TaggedHeredoc { .. } => false,
        Regex(_) | Name(_) | TypeName(_) | Variable(_) | MatchVariable(_) | Array(_) | Hash(_) => false,
        Not(_) | Negate(_) | Splat(_) | Access(..) | Selector(..) => false,
    }
}
