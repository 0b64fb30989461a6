//! A tree as one line of text, with every grouping in parentheses.

use bunraku_syntax::ast::{Attribute, Expr, ExprKind};
use bunraku_syntax::{Options, parse_program, parse_template};

pub fn of_program(source: &str) -> String {
    list(&parse_program(source, Options::default()).unwrap_or_else(|error| panic!("{source:?}: {error}")).body)
}

pub fn of_template(source: &str) -> String {
    list(&parse_template(source, Options::default()).unwrap_or_else(|error| panic!("{source:?}: {error}")).body)
}

fn joined<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(" ")
}

fn list(exprs: &[Expr]) -> String {
    joined(exprs, outline)
}

fn pairs(pairs: &[(Expr, Expr)]) -> String {
    joined(pairs, |(key, value)| format!("{}: {}", outline(key), outline(value)))
}

fn attributes(attributes: &[Attribute]) -> String {
    joined(attributes, |attribute| {
        format!("{}: {}", attribute.name.as_deref().unwrap_or("*"), outline(&attribute.value))
    })
}

pub fn outline(expr: &Expr) -> String {
    use ExprKind::*;
    match &expr.kind {
        Name(name) | TypeName(name) => name.to_string(),
        Variable(name) => format!("${name}"),
        MatchVariable(index) => format!("${index}"),
        Int(value) => value.to_string(),
        Float(value) => format!("{value:?}"),
        Str(text) | RenderText(text) => format!("{text:?}"),
        Regex(pattern) => format!("/{pattern}/"),
        Interpolated(parts) => format!("(text {})", list(parts)),
        Array(elements) => format!("[{}]", list(elements)),
        Hash(entries) => format!("{{{}}}", pairs(entries)),
        Parenthesized(inner) => outline(inner),
        Not(operand) => format!("(! {})", outline(operand)),
        Negate(operand) => format!("(- {})", outline(operand)),
        Binary(operator, left, right) => format!("({} {} {})", outline(left), operator.symbol(), outline(right)),
        Arrow(arrow, left, right) => format!("({} {arrow:?} {})", outline(left), outline(right)),
        Assign(target, value) => format!("({} = {})", outline(target), outline(value)),
        Access(target, keys) => format!("{}[{}]", outline(target), list(keys)),
        Call(call) => {
            let lambda = call.lambda.as_ref().map(|lambda| format!("{{{}}}", list(&lambda.body)));
            format!("{}({}){}", outline(&call.callee), list(&call.arguments), lambda.unwrap_or_default())
        }
        If(branches) => {
            format!("(if {} {{{}}} {{{}}})", outline(&branches.test), list(&branches.then), list(&branches.otherwise))
        }
        Case(test, branches) => {
            format!(
                "(case {} {})",
                outline(test),
                joined(branches, |b| format!("{} {{{}}}", list(&b.options), list(&b.body)))
            )
        }
        Selector(test, entries) => format!("({} ? {})", outline(test), pairs(entries)),
        Resource(resource) => {
            let bodies = joined(&resource.bodies, |body| {
                format!("{} {{{}}}", outline(&body.title), attributes(&body.attributes))
            });
            format!("({:?} {} {bodies})", resource.form, outline(&resource.type_name))
        }
        ResourceDefaults(target, values) => format!("(defaults {} {})", outline(target), attributes(values)),
        ResourceOverride(target, values) => format!("(override {} {})", outline(target), attributes(values)),
        Collect(collect) => {
            format!(
                "({} <|{}|> {})",
                collect.type_name,
                list(collect.query.as_slice()),
                attributes(&collect.attributes)
            )
        }
        RenderExpr(body) => format!("<{}>", list(body)),
        other => format!("{other:?}"),
    }
}
