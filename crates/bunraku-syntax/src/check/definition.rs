//! Rules for definitions: their names, their parameters, and where they may stand.

use super::constant::Constant;
use super::effect::has_effect;
use super::label::label;
use super::{Checker, is_local_name, is_type_reference, starts_lowercase};
use crate::Dialect;
use crate::ast::{Definition, Expr, ExprKind, Parameter, Span};

const BUILT_IN_TYPES: &str = "any array boolean collection enum float hash init integer numeric object optional pattern \
    regexp runtime scalar semver semverrange sensitive string struct timespan timestamp tuple type typeset unit variant";

/// What a parameter list belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Class,
    Define,
    Function,
    Lambda,
    Template,
}

impl Owner {
    fn label(self) -> &'static str {
        match self {
            Self::Class => "Host Class Definition",
            Self::Define => "'define' expression",
            Self::Function => "Function Definition",
            Self::Lambda => "Lambda",
            Self::Template => "Epp Template",
        }
    }
}

pub struct Unplaced {
    span: Span,
    allowed_in_class: bool,
    allowed_in_module: bool,
}

impl Unplaced {
    pub fn error(&self) -> (Span, String) {
        let message = if self.allowed_in_class {
            "Classes, definitions, and nodes may only appear at toplevel or inside other classes"
        } else {
            "A Function Definition or Type Alias may only appear at toplevel"
        };
        (self.span, message.to_owned())
    }
}

/// What the names defined in a module's file must start with; `None` in a folder that is not for code.
fn namespace_of(module_file: &str) -> Option<String> {
    let path = module_file.to_lowercase();
    let (module, path) = path.strip_suffix(".pp")?.split_once('/')?;
    match path.split_once('/')? {
        ("manifests" | "functions" | "types" | "plans", "init") => Some(module.to_owned()),
        ("manifests" | "functions" | "types" | "plans", path) => Some(format!("{module}::{}", path.replace('/', "::"))),
        _ => None,
    }
}

/// `[/pattern/, 'replacement']`
fn is_substitution(expr: &Expr) -> bool {
    let ExprKind::Array(parts) = &expr.kind else { return false };
    matches!(**parts, [Expr { kind: ExprKind::Regex(_), .. }, Expr { kind: ExprKind::Str(_), .. }])
}

impl Checker<'_> {
    pub fn program(&mut self, statements: &[Expr]) {
        for statement in statements {
            let is_definition = matches!(statement.kind, ExprKind::Definition);
            let placed = is_definition.then(|| self.unplaced.remove(&statement.span.start)).flatten();
            if self.options.module_file.is_some() && !placed.is_some_and(|placed| placed.allowed_in_module) {
                let what = if is_definition { "Node Definition".to_owned() } else { label(statement) };
                self.error(
                    statement.span,
                    format!("This {what} is unacceptable as a top level construct in this location"),
                );
            }
        }
    }

    pub fn definition(&mut self, definition: &Definition) {
        let (span, allowed_in_class) = match definition {
            Definition::Class(class) => {
                self.definition_name(&class.name, class.span, Owner::Class);
                self.ends_with_effect(&class.body, Owner::Class.label());
                self.place_in_class(&class.body);
                (class.span, true)
            }
            Definition::Define(define) => {
                self.definition_name(&define.name, define.span, Owner::Define);
                self.ends_with_effect(&define.body, Owner::Define.label());
                (define.span, true)
            }
            Definition::Node(node) => {
                node.matches.iter().for_each(|host| self.host(host));
                self.ends_with_effect(&node.body, "Node Definition");
                (node.span, true)
            }
            Definition::Function(function) => {
                self.definition_name(&function.name, function.code.span, Owner::Function);
                (function.code.span, false)
            }
            Definition::TypeAlias(alias) => {
                if alias.name.starts_with(':') {
                    self.unacceptable_name(&alias.name, alias.span, "Type Alias");
                }
                if !is_type_reference(&alias.definition) {
                    self.unacceptable(&alias.definition, "a type reference in a Type Alias");
                }
                (alias.span, false)
            }
        };
        let allowed_in_module = !matches!(definition, Definition::Node(_));
        self.unplaced.insert(span.start, Unplaced { span, allowed_in_class, allowed_in_module });
    }

    fn place_in_class(&mut self, body: &[Expr]) {
        for statement in body.iter().filter(|statement| matches!(statement.kind, ExprKind::Definition)) {
            if self.unplaced.get(&statement.span.start).is_some_and(|unplaced| unplaced.allowed_in_class) {
                self.unplaced.remove(&statement.span.start);
            }
        }
    }

    pub fn type_mapping(&mut self, runtime: &Expr, mapped: &Expr) {
        let span = runtime.span;
        self.unplaced.insert(span.start, Unplaced { span, allowed_in_class: true, allowed_in_module: true });
        let ExprKind::Access(base, keys) = &runtime.kind else { return };
        if !matches!(&base.kind, ExprKind::TypeName(name) if name == "Runtime") {
            self.error(span, "Expressions of type Type Mapping are not supported in this version of Puppet");
        } else if matches!(&**keys, [_, name] if is_substitution(name)) {
            if !is_substitution(mapped) {
                self.error(span, "Illegal type mapping. Expected a Tuple[Regexp,String] on both sides");
            }
        } else if !is_type_reference(mapped) {
            self.error(span, "Illegal type mapping. Expected a Type");
        }
    }

    fn unacceptable_name(&mut self, name: &str, span: Span, construct: &str) {
        self.error(span, format!("Unacceptable name. The name '{name}' is unacceptable as the name of a {construct}"));
    }

    fn definition_name(&mut self, name: &str, span: Span, owner: Owner) {
        if !name.split("::").all(|segment| starts_lowercase(segment) && is_local_name(segment)) {
            self.unacceptable_name(name, span, owner.label());
        }
        if let Some(file) = self.options.module_file
            && !namespace_of(file).is_some_and(|namespace| name.to_lowercase().starts_with(&namespace))
        {
            self.error(span, format!("Unacceptable location. The name '{name}' is unacceptable in file '{file}'"));
        }
        if BUILT_IN_TYPES.split(' ').any(|reserved| reserved == name) {
            let label = owner.label();
            self.error(
                span,
                format!(
                    "The name: '{name}' is already defined by Puppet and can not be used as the name of a {label}."
                ),
            );
        }
        if name == "plan" {
            self.warn(span, "Use of future reserved word: 'plan'".to_owned());
        }
    }

    fn ends_with_effect(&mut self, body: &[Expr], construct: &str) {
        if let Some(idle) = body.last().filter(|last| !has_effect(last)) {
            let message = format!(
                "This {} has no effect. A {construct} can not end with a value-producing expression without other effect",
                label(idle)
            );
            self.error(idle.span, message);
        }
    }

    fn host(&mut self, host: &Expr) {
        match &host.kind {
            ExprKind::Regex(_) | ExprKind::Default => {}
            ExprKind::Str(name) => {
                if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)) {
                    let allowed = "only letters, digits, '_', '-', and '.' are allowed";
                    self.error(host.span, format!("The hostname '{name}' contains illegal characters ({allowed})"));
                }
            }
            ExprKind::Interpolated(parts) => {
                let code = parts.iter().find(|part| !matches!(part.kind, ExprKind::Str(_))).unwrap_or(host);
                self.error(code.span, "An interpolated expression is not allowed in a hostname of a node");
            }
            _ => self.unacceptable(host, "hostname in a Node Definition"),
        }
    }

    pub fn parameters(&mut self, parameters: &[Parameter], owner: Owner) {
        let mut seen = rustc_hash::FxHashSet::default();
        for (index, parameter) in parameters.iter().enumerate() {
            let Parameter { name, span, captures_rest, .. } = parameter;
            let (label, is_last) = (owner.label(), index + 1 == parameters.len());
            let message = match owner {
                _ if !is_local_name(name) => {
                    format!(
                        "Illegal parameter name. The given name '{name}' does not conform to the naming rule /^[a-z_]\\w*$/"
                    )
                }
                Owner::Lambda if *captures_rest && !is_last => {
                    format!("Parameter ${name} is not last, and has 'captures rest'")
                }
                Owner::Lambda => continue,
                _ if !seen.insert(name) => {
                    format!("The parameter '{name}' is declared more than once in the parameter list")
                }
                Owner::Function => continue,
                _ if *captures_rest => format!("Parameter ${name} has 'captures rest' - not supported in a {label}"),
                Owner::Class | Owner::Define if name == "name" || name == "title" => {
                    format!("The parameter ${name} redefines a built in parameter in the {label}")
                }
                _ => continue,
            };
            self.error(*span, message);
        }
        if owner == Owner::Class && self.options.dialect == Dialect::Puppet8 {
            parameters.iter().for_each(|parameter| self.literal_type(parameter));
        }
    }

    fn literal_type(&mut self, Parameter { name, type_expr, span, .. }: &Parameter) {
        if type_expr.as_ref().is_some_and(|type_expr| Constant::of(type_expr, Dialect::Puppet8).is_none()) {
            self.warn(*span, format!("The parameter '${name}' must be a literal type"));
        }
    }
}
