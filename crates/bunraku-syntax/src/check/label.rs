//! What messages call each kind of expression.

use crate::ast::{Expr, ExprKind};

pub fn label(expr: &Expr) -> String {
    use ExprKind::*;
    let fixed = match &expr.kind {
        Binary(operator, ..) => return format!("'{}' expression", operator.symbol()),
        Undef => "'undef' expression",
        Default => "'default' expression",
        Bool(_) => "Boolean",
        Int(_) => "Literal Integer",
        Float(_) => "Literal Float",
        Str(_) => "String",
        Interpolated(_) => "Double Quoted String",
        TaggedHeredoc { .. } => "Heredoc",
        Regex(_) => "Regular Expression",
        Name(_) => "Name",
        TypeName(_) => "Type-Name",
        Variable(_) | MatchVariable(_) => "Variable",
        Array(_) => "Array Expression",
        Hash(_) => "Hash Expression",
        Parenthesized(_) => "Parenthesized Expression",
        Not(_) => "'not' expression",
        Negate(_) => "Unary Minus",
        Splat(_) => "Unfold",
        Arrow(..) => "Relationship",
        Assign(..) => "'=' expression",
        Access(..) => "'[]' expression",
        Call(_) => "Function Call",
        If(_) => "'if' statement",
        Unless(_) => "'unless' Statement",
        Case(..) => "'case' statement",
        Selector(..) => "Selector Expression",
        Resource(_) => "Resource Statement",
        ResourceDefaults(..) => "Resource Defaults Expression",
        ResourceOverride(..) => "Resource Override",
        Collect(collect) if collect.exported => "Exported Query",
        Collect(_) => "Virtual Query",
        Definition => "Definition",
        RenderText(_) => "Epp Text",
        RenderExpr(_) => "Epp Interpolated Expression",
    };
    fixed.to_owned()
}

/// The label with its article.
pub fn a_label(expr: &Expr) -> String {
    let label = label(expr);
    let has_vowel = label.trim_start_matches('\'').starts_with(|c: char| "aeiou".contains(c.to_ascii_lowercase()));
    format!("{} {label}", if has_vowel { "An" } else { "A" })
}
